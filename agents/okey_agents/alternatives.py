"""Several turns for one view, so that a game with a rule that we lack can pick one that fits."""

from okey_agents.features.v1.heuristics import least_worth_keeping, safe_discards
from okey_agents.protocol import BatchAgent, Choice
from okey_env.core.moves import DISCARD, DRAW, FINISH, PASS
from okey_env.core.state import Knowledge, own_rack
from okey_env.game.view import View
from okey_env.jit import entry, lowest
from okey_env.jit.structs import Rows, Scratch, scratch
from okey_env.notation.moves import Move
from okey_env.okey101.branch_and_bound import new_planner
from okey_env.okey101.value import value_and_spare


def alternatives(agent: BatchAgent, view: View, most: int) -> list[Choice]:
    """Up to so many different turns, best first. If the view allows a turn without a table move,
    the list ends with one, which may then be one more.
    """
    distinct: dict[tuple[str, ...], Choice] = {}
    for choice in agent.ranked_turns(view):
        distinct.setdefault(tuple(choice.moves), choice)
    ranked = list(distinct.values())
    plain = [place for place, choice in enumerate(ranked) if not _has_table_move(choice)]
    if not plain:
        return ranked[:most] + [Choice([move], None) for move in _plain_move(view)]
    if plain[0] >= most:
        return [*ranked[:most], ranked[plain[0]]]
    return ranked[: max(place for place in plain if place < most) + 1]


def _has_table_move(choice: Choice) -> bool:
    return any(move.split()[0] in ("run", "set", "pair", "add", "swap") for move in choice.moves)


@entry
def _cheapest_discard(knowledge: Rows[Knowledge], scratch: Scratch) -> int:
    """Of 101, where alone a turn can have table moves."""
    seat, rack = knowledge[0], own_rack(knowledge[0])
    tiles, spare = (
        safe_discards(seat.public, rack),
        value_and_spare(rack, new_planner(scratch).memo)[1],
    )
    return lowest(least_worth_keeping(seat, tiles & spare if tiles & spare else tiles, spare))


def _plain_move(view: View) -> list[Move]:
    """The draw, or else the cheapest discard, for an agent that weighed neither."""
    endings = [move for move in view.legal if move.kind in (DRAW, PASS, DISCARD, FINISH)]
    if len(endings) > 1:
        tile = _cheapest_discard(view.knowledge, scratch())
        return [move for move in endings if move.tile == tile]
    return endings
