"""Who plays, under which name, and in which seat."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from okey_agents.arena import other_seats
from okey_agents.spec import AgentLike, Kind, Spec, parse, parse_all
from okey_env.errors import OkeyError
from okey_env.rules import Rules
from okey_eval.play.schedule import Schedule

# For each seat, in the order of play from A's: the place of its agent in a list of specs.
Lineup = tuple[int, ...]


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
