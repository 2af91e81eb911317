"""Naming a mistake that the values have found. A name never decides whether it is one."""

from collections.abc import Sequence

from okey_app.coach import rack
from okey_app.coach.decisions import Decision
from okey_app.coach.weighing import view_after
from okey_env.core.moves import DISCARD, FINISH
from okey_env.core.state import UNOPENED
from okey_env.game.view import View
from okey_env.notation.moves import Move
from okey_env.okey101.penalties import discard_penalty

# Each kind's code, which is stable across releases, and what it tells the player.
SENTENCES = {
    "missed_finish": "You missed a finish with {tile}",
    "missed_show": "You did not show the indicator's twin, {tile}",
    "passed_tile": "You passed over {tile}, which you could use",
    "needless_penalty": "Discarding {tile} cost you a penalty that you could have avoided",
    "missed_opening": "You missed an opening",
    "fed_finish": "Discarding {tile} let the next seat finish",
    "setback": "Discarding {tile} set your hand back",
    "weaker_move": "You had a stronger move",
}
KINDS = tuple(SENTENCES)


def kind_of(decision: Decision, better: Sequence[Move]) -> tuple[str, int | None]:
    """The first kind that fits, and the tile that it is about."""
    view, played = decision.view, decision.moves
    if better[-1].kind == FINISH and played[-1].kind != FINISH:
        return "missed_finish", better[-1].tile
    if "show" in better and "show" not in played:
        return "missed_show", view.indicator
    if "take" in better and "take" not in played:
        left = (view.seat - 1) % view.rules.players
        return "passed_tile", int(view.public.piles[left, view.public.pile_sizes[left] - 1])
    if played[-1].kind != DISCARD:
        return "weaker_move", None
    after, instead = view_after(view, played), view_after(view, better)
    if _penalty_for(view, played) > _penalty_for(view, better):
        return "needless_penalty", played[-1].tile
    if after.public.opened[view.seat] == UNOPENED != instead.public.opened[view.seat]:
        return "missed_opening", None
    if decision.fed and better[-1] != played[-1]:
        return "fed_finish", played[-1].tile
    if _is_further_back(after, instead):
        return "setback", played[-1].tile
    return "weaker_move", None


def _penalty_for(view: View, turn: Sequence[Move]) -> int:
    if view.rules.game == "classic" or turn[-1].kind != DISCARD:
        return 0
    return discard_penalty(view_after(view, turn[:-1]).public, turn[-1].tile)


def _is_further_back(after: View, instead: View) -> bool:
    if after.rules.game == "classic":
        return rack.distance_of(after) > rack.distance_of(instead)
    # Racks that have laid different tiles cannot be compared by what they still hold.
    if len(after.rack) != len(instead.rack):
        return False
    fewer_points = rack.value_of(after) < rack.value_of(instead)
    return fewer_points or rack.pairs_of(after) < rack.pairs_of(instead)
