"""The best few turns from one view, and what the solvers say of its rack."""

from collections.abc import Hashable
from dataclasses import dataclass

from okey_agents.search.agent import Appraisal, master
from okey_app.coach.judging import gap_between, plain_turn
from okey_env.core.knowledge import unseen
from okey_env.core.tiles import NO_TILE
from okey_env.errors import OkeyError
from okey_env.game import rack
from okey_env.game.game import Game
from okey_env.game.rack import view_after
from okey_env.game.view import View
from okey_env.jit.structs import row_bytes
from okey_env.notation.tiles import tile_names, tiles_text
from okey_eval.mistakes.turns import effect_of

MOST_CHOICES = 5


@dataclass(frozen=True)
class Choice:
    """A turn to its end or its draw, and the edge that the hand is then worth, in points.

    `behind` is how much less that is than the best choice's, and `margin` its 95% margin.
    """

    moves: list[str]
    value: float
    behind: float
    margin: float


@dataclass(frozen=True)
class Advice:
    """`distance` is Classic's, and the four after it are 101's; the needs end with the opening.

    `useful` counts the unseen copies of each tile that would help once the best choice is played.
    """

    move: str
    choices: list[Choice]
    rack: str
    groups: list[str]
    loose: str
    distance: int | None
    value: int | None
    value_needed: int | None
    pairs: int | None
    pairs_needed: int | None
    useful: dict[str, int]


def advise(view: View, seed: int = 0) -> Advice:
    """Advice for the seat to move. The same view and seed always give the same advice."""
    if not isinstance(view, View):
        raise OkeyError("advice needs a View, from game.view(seat) or View.from_dict(d)")
    choices = [] if _offer_is_unknown(view) else _choices(view, seed)
    best = choices[0].moves if choices else ["draw"]
    after = view_after(view, best)
    groups, loose = rack.arrangement(view, after)
    # `after` has made-up tiles where a typed position has discards face down.
    useful = {} if after.over else rack.useful_tiles(after, unseen(view.knowledge[0]))
    value_needed, pairs_needed = rack.needs_of(view)
    is_classic, names = view.rules.game == "classic", tile_names(view.indicator_face)
    return Advice(
        move=best[0],
        choices=choices,
        rack=" ".join(view.rack),
        groups=[tiles_text(group, view.indicator_face) for group in groups],
        loose=tiles_text(loose, view.indicator_face),
        distance=rack.distance_of(view) if is_classic else None,
        value=None if is_classic else rack.value_of(view),
        value_needed=value_needed,
        pairs=None if is_classic else rack.pairs_of(view),
        pairs_needed=pairs_needed,
        useful={names[tile]: copies for tile, copies in useful.items()},
    )


def _offer_is_unknown(view: View) -> bool:
    """A typed position may leave out the tile on the left. Then there is nothing to weigh."""
    return view.to_move and not view.public.drawn and rack.offered(view) == NO_TILE


def _choices(view: View, seed: int) -> list[Choice]:
    plain, table = plain_turn(view), row_bytes(Game.from_view(view, seed=0).rows[0])
    turns: dict[Hashable, Appraisal] = {}
    for appraisal in master(view.rules, seed).appraise(view, [plain]):
        turns.setdefault(effect_of(view.rules, table, appraisal.moves), appraisal)
    # A player wants to know what the obvious move is worth, however little that is.
    obvious = turns.get(effect_of(view.rules, table, plain))
    others = [each for each in turns.values() if each is not obvious]
    shown = [each for each in turns.values() if each not in others[MOST_CHOICES - 1 :]]
    return [
        Choice([move.text for move in each.moves], each.value, *gap_between(shown[0], each))
        for each in shown
    ]
