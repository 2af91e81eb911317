"""The pieces that a search chose, written out as atomic moves in a legal order."""

from okey_env.core.moves import (
    HIGH_END,
    LOW_END,
    NO_END,
    Plan,
    add_move,
    append,
    colours_of,
    lay_move,
    swap_move,
)
from okey_env.core.state import PAIR, RUN, SET, Public
from okey_env.core.tiles import NUMBER, OKEY, has
from okey_env.jit import count, highest, kernel, lowest
from okey_env.okey101.branch_and_bound import Planner, stand_in_face
from okey_env.okey101.melds import Swaps
from okey_env.okey101.pieces import NEW, Piece


@kernel
def _write_run(piece: Piece, places: int, laid: int, meld: int, plan: Plan) -> None:
    """Lay these places: on a run that covers `laid`, or as a new run if that is empty."""
    if laid == 0:
        laid = 0b111 << lowest(places)
        append(plan, lay_move(RUN, lowest(laid), 3, (piece.faces & laid) >> lowest(laid)))
    places &= ~laid
    while places:
        under = places & ((1 << lowest(laid)) - 1)
        place = highest(under) if under else lowest(places)
        if has(piece.faces, place):
            append(plan, add_move(place, meld, NO_END))
        else:
            append(plan, add_move(OKEY, meld, LOW_END if under else HIGH_END))
        places ^= 1 << place


@kernel
def _write_set(faces: int, wild: int, is_new: bool, meld: int, plan: Plan) -> None:
    if is_new:
        first = faces & ~(1 << highest(faces)) if count(faces) > 3 else faces
        append(plan, lay_move(SET, NUMBER[lowest(faces)] - 1, 3, colours_of(first)))
        wild -= 3 - count(first)
        faces ^= first
    if faces or wild:
        append(plan, add_move(lowest(faces) if faces else OKEY, meld, NO_END))


@kernel
def _write_piece(public: Public, piece: Piece, early: bool, meld: int, plan: Plan) -> None:
    """The moves of the piece's core, or those of the rest of it."""
    is_new = piece.meld == NEW and (early or piece.core_size == 0)
    core = piece.core if early else ~piece.core
    if piece.kind == PAIR:
        real = int(piece.faces != 0) | int(piece.doubled) << 1
        append(plan, lay_move(PAIR, lowest(piece.faces | 1 << OKEY), piece.size, real))
    elif piece.kind == SET:
        wild = piece.core_okeys if early else piece.okeys - piece.core_okeys
        _write_set(piece.faces & core, wild, is_new, meld, plan)
    else:
        laid = 0 if is_new else piece.core if piece.meld == NEW else 1 << public.melds[meld].base
        _write_run(piece, piece.places & core, laid, meld, plan)


@kernel
def _stand_in(public: Public, planner: Planner) -> int:
    """Put the taken okey in place of a face of the first piece, and return that face."""
    piece = planner.found.pieces[planner.best[0]]
    face = stand_in_face(public, planner.found, piece)
    piece.faces ^= 0 if piece.doubled else face
    piece.doubled = False
    piece.okeys += 1
    piece.core_okeys += planner.found.owes_opening
    return face


@kernel
def _write_swaps(swaps: Swaps, made: int, plan: Plan) -> None:
    for choice in range(swaps.count):
        if has(made, choice):
            price = swaps.prices[choice] & ~swaps.openers[choice]
            append(plan, swap_move(price, swaps.melds[choice]))


@kernel
def write_plan(public: Public, planner: Planner, swaps: Swaps, made: int, plan: Plan) -> None:
    """The opening, then the swaps marked in `made`, then the rest."""
    plan.length = 0
    for choice in range(swaps.count):
        if has(made, choice) and swaps.openers[choice]:
            append(plan, add_move(lowest(swaps.openers[choice]), swaps.melds[choice], NO_END))
    stood_for = _stand_in(public, planner) if planner.swaps_back else 0
    # The search is over, so `chosen` is free to hold each piece's meld.
    melds, next_meld = planner.chosen, public.meld_count
    for early in (True, False):
        for place in range(planner.best_count):
            piece = planner.found.pieces[planner.best[place]]
            if early == (piece.core_size > 0):
                melds[place] = next_meld if piece.meld == NEW else piece.meld
                next_meld += piece.meld == NEW
            if piece.core_size > 0 if early else piece.core_size < piece.size:
                _write_piece(public, piece, early, melds[place], plan)
            if stood_for and place == 0 and not planner.found.owes_opening and not early:
                append(plan, swap_move(stood_for, melds[0]))
        if early:
            _write_swaps(swaps, made, plan)
            if stood_for and planner.found.owes_opening:
                append(plan, swap_move(stood_for, melds[0]))
