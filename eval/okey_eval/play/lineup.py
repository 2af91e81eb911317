"""Who plays, under which name, and in which seat."""

from collections.abc import Sequence
from typing import NamedTuple

from okey_agents.arena import other_seats
from okey_agents.spec import Entrant, Entry, as_list, entry_of
from okey_env.errors import OkeyError
from okey_env.rules import Rules

# For each seat, in the order of play from A's: the place of its agent in a list of entries.
Lineup = tuple[int, ...]


def lineup_of(rules: Rules, a: int, opponents: Sequence[int], partner: int | None = None) -> Lineup:
    """With teams A is its own partner, unless another is given or the opponents fill that seat."""
    if rules.teams and partner is None and len(opponents) < rules.players - 1:
        partner = a
    return a, *other_seats(rules, opponents, partner)


class Field(NamedTuple):
    """The agents that are measured, then their opponents and any partner; and each one's table."""

    entries: list[Entry]
    lineups: list[Lineup]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self.entries)

    @property
    def has_uneven_teams(self) -> bool:
        """Whether it matters which of a team's two seats A has."""
        return any(lineup[:2] != lineup[2:] for lineup in self.lineups)


def field_of(
    rules: Rules,
    measured: Sequence[Entrant],
    opponents: Entrant | Sequence[Entrant],
    partner: Entrant | None = None,
) -> Field:
    listed = [entry_of(entrant) for entrant in as_list(opponents)]
    distinct = [entry for place, entry in enumerate(listed) if entry not in listed[:place]]
    entries = [*map(entry_of, measured), *distinct]
    places = [len(measured) + distinct.index(entry) for entry in listed]
    partner_place = None if partner is None else len(entries)
    entries += [] if partner is None else [entry_of(partner)]
    require_own_names(entries)
    return Field(
        entries, [lineup_of(rules, a, places, partner_place) for a in range(len(measured))]
    )


def require_own_names(entries: Sequence[Entry]) -> None:
    specs = {entry.name: entry.entrant for entry in entries if entry.is_spec}
    for entry in entries:
        if entry.is_spec and specs[entry.name] != entry.entrant:
            raise OkeyError(f'two different agents are named "{entry.name}"')
