"""Which deals are played, and who plays them: under which name, and in which seat."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from okey_agents.arena import other_seats
from okey_agents.spec import AgentLike, Kind, Spec, parse, parse_all
from okey_env.core.chance import key_for, mix
from okey_env.core.state import MAX_SEATS
from okey_env.errors import OkeyError
from okey_env.formats.fields import whole
from okey_env.jit import entry
from okey_env.jit.structs import IntGrid, Ints
from okey_env.rules import Rules

MOST_HANDS = 10**12
_SEED_BITS = 53  # as many as every reader of JSON keeps
# For each seat, in the order of play from A's: the place of its agent in a list of specs.
Lineup = tuple[int, ...]


@entry
def _mix_all(key: int, values: Ints) -> None:
    for index in range(len(values)):
        values[index] = mix(key, values[index])


@dataclass(frozen=True)
class Schedule:
    """A deal is played at one table for each rotation: each seat, or team, that A can take.

    With `matches`, a deal is the whole series of deals of one match. With `independent`, its
    tables only take A through the seats, and each has tiles of its own.
    """

    rules: Rules
    wanted: int  # hands, or matches
    seed: int
    matches: bool = False
    independent: bool = False
    purpose: str = "eval"
    uneven_teams: bool = False  # A then takes all four seats, and not each team once
    has_drawn_seed: bool = False  # so that a stored run may go on with its own

    def __post_init__(self) -> None:
        whole("matches" if self.matches else "hands", self.wanted, 1, MOST_HANDS)
        whole("the seed", self.seed)

    @classmethod
    def of(
        cls, specs: Iterable[Spec], rules: Rules, wanted: int, seed: int | None, **options: Any
    ) -> Self:
        """No seed means 0, unless an outside agent plays, which could look those deals up."""
        if seed is None and any(spec.is_outside for spec in specs):
            return cls(rules, wanted, secrets.randbits(_SEED_BITS), has_drawn_seed=True, **options)
        return cls(rules, wanted, 0 if seed is None else seed, **options)

    def safe_from(self, specs: Iterable[Spec]) -> Self:
        """An outside agent may remember a deal, so none is repeated where one plays."""
        return replace(self, independent=True) if any(spec.is_outside for spec in specs) else self

    def apart(self, label: str) -> Self:
        """The same number of other deals."""
        return replace(self, purpose=f"{self.purpose} {label}")

    @property
    def sides(self) -> int:
        return 2 if self.rules.teams else self.rules.players

    @property
    def rotations(self) -> int:
        return self.rules.players if self.uneven_teams else self.sides

    @property
    def deals(self) -> int:
        """Rounded up, since a deal that missed a seat would favour one side."""
        return -(-int(self.wanted) // self.rotations)

    @property
    def agent_seed(self) -> int:
        """Hashed apart from the deals' key, and small enough for any library's generator."""
        return key_for(f"{self.purpose} agents", self.seed) % 2**31

    def chunks(self, size: int, first: int = 0) -> range:
        """The first deal of each chunk."""
        return range(first, self.deals, size)

    def tables(self, deals: range) -> Ints:
        """The tables' numbers: `divmod(number, rotations)` is a table's deal and rotation."""
        return np.arange(deals.start * self.rotations, deals.stop * self.rotations)

    def keys(self, tables: Ints) -> Ints:
        keys = tables.copy() if self.independent else tables // self.rotations
        _mix_all(key_for(self.purpose, self.seed), keys)
        return keys

    def starters(self, tables: Ints) -> Ints:
        return tables // self.rotations % self.rules.players

    def players_of_a(self, tables: Ints) -> Ints:
        """A and its partner, as a mask of bits."""
        return (0b101 if self.rules.teams else 0b1) << (tables % self.sides)

    def seating(self, tables: Ints, lineup: Sequence[int]) -> IntGrid:
        """The line-up at each table, turned so that A has the seat of the table's rotation."""
        after_a = np.arange(MAX_SEATS) - tables[:, None] % self.rotations
        return np.array(lineup, np.int64)[after_a % len(lineup)]


def lineup_of(rules: Rules, a: int, opponents: Sequence[int], partner: int | None = None) -> Lineup:
    """With teams A is its own partner, unless another is given or the opponents fill that seat."""
    if rules.teams and partner is None and len(opponents) < rules.players - 1:
        partner = a
    return a, *other_seats(rules, opponents, partner)


class Field(NamedTuple):
    """The agents that are measured, then their opponents and any partner; and each one's table."""

    specs: list[Spec]
    lineups: list[Lineup]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(spec.name for spec in self.specs)

    def schedule(self, rules: Rules, wanted: int, seed: int | None, **options: Any) -> Schedule:
        # It matters which of a team's two seats A has, if the two differ.
        uneven_teams = any(lineup[:2] != lineup[2:] for lineup in self.lineups)
        schedule = Schedule.of(
            self.specs, rules, wanted, seed, uneven_teams=uneven_teams, **options
        )
        return schedule.safe_from(self.specs)


def field_of(
    rules: Rules,
    measured: Sequence[AgentLike],
    opponents: AgentLike | Sequence[AgentLike],
    partner: AgentLike | None = None,
) -> Field:
    distinct = list(dict.fromkeys(listed := parse_all(opponents)))
    specs = [*parse_all(measured), *distinct]
    places = [len(measured) + distinct.index(spec) for spec in listed]
    partner_place = None if partner is None else len(specs)
    specs += [] if partner is None else [parse(partner)]
    require_own_names(specs)
    return Field(specs, [lineup_of(rules, a, places, partner_place) for a in range(len(measured))])


def require_own_names(specs: Sequence[Spec]) -> None:
    named: dict[str, Spec] = {}
    for spec in specs:
        if spec.kind is not Kind.OBJECT and named.setdefault(spec.name, spec) != spec:
            raise OkeyError(f'two different agents are named "{spec.name}"')
