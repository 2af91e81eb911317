"""A turn's table moves, planned as a whole.

Any turn can be reordered as: the opening if one is owed, then swaps, then all the rest. Only two
okeys exist, so the planner tries each choice of swaps, and searches the pieces of what it leaves.
"""

from typing import Annotated

import numpy as np

from okey_env.core.compiler import entry, kernel
from okey_env.core.machine import count, highest, lowest, on_stack
from okey_env.core.moves import (
    HIGH_END,
    LOW_END,
    NO_END,
    Plan,
    add_move,
    append,
    colours_of,
    lay_move,
    new_plan,
    swap_move,
)
from okey_env.core.records import Array, Record
from okey_env.core.state import PAIR, RUN, SET, UNOPENED, WITH_PAIRS, WITH_RUNS, Public
from okey_env.core.tiles import (
    COLOURS,
    NO_TILE,
    NUMBER,
    NUMBERS,
    OKEY,
    Tiles,
    has,
    in_some_meld,
    joined,
    minus,
    okeys,
    only,
    points,
    size,
    with_okeys,
)
from okey_env.okey101.melds import okeys_freed, swap_price
from okey_env.okey101.opening import adds_left, lone_pair_tile, opening_need, owes_opening
from okey_env.okey101.pieces import NEW, Piece, list_pieces
from okey_env.okey101.search import (
    ANY_WAY,
    IMPOSSIBLE,
    LEAST_HELD_BUT_OKEYS,
    LEAST_LAID,
    Search,
    choose_pieces,
)
from okey_env.okey101.value import best_value, clear_memo, most_pairs

# Above any rack's points, and below the cost of laying an okey that could be kept.
_SWAP_BONUS = 300


class Swaps(Record):
    """The swaps that a rack can pay for: their melds, and the faces that each puts down."""

    count: int
    melds: Annotated[Array, np.int64, 2]
    prices: Annotated[Array, np.int64, 2]
    # A face of the price that is first laid off on the seat's own set, to count in its opening.
    openers: Annotated[Array, np.int64, 2]


_new_search = on_stack(Search)
new_swaps = on_stack(Swaps)


@kernel
def list_swaps(public: Public, rack: Tiles, swaps: Swaps) -> None:
    swaps.count = 0
    if not public.rules.okey_swap or not has(public.seen_once, OKEY):
        return
    for index in range(public.meld_count):
        meld = public.melds[index]
        prices = swap_price(meld)
        while prices:
            price = prices & -prices if meld.kind == RUN else prices
            prices ^= price
            if price & ~rack.once == 0:
                swaps.melds[swaps.count], swaps.prices[swaps.count] = index, price
                swaps.count += 1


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
def _write_plan(public: Public, search: Search, swaps: Swaps, made: int, plan: Plan) -> None:
    plan.length = 0
    for choice in range(swaps.count):
        if has(made, choice) and swaps.openers[choice]:
            append(plan, add_move(lowest(swaps.openers[choice]), swaps.melds[choice], NO_END))
    melds = public.meld_count
    for early in (True, False):
        for place in range(search.best_count):
            piece = search.found.pieces[search.best[place]]
            if piece.core_size > 0 if early else piece.core_size < piece.size:
                if piece.meld == NEW and (early or piece.core_size == 0):
                    search.chosen[place] = melds
                    melds += 1
                meld = search.chosen[place] if piece.meld == NEW else piece.meld
                _write_piece(public, piece, early, meld, plan)
        for choice in range(swaps.count if early else 0):
            if has(made, choice):
                price = swaps.prices[choice] & ~swaps.openers[choice]
                append(plan, swap_move(price, swaps.melds[choice]))


@kernel
def _try_swaps(public: Public, rack: Tiles, search: Search, swaps: Swaps, made: int) -> None:
    found, seat, must_use = search.found, public.seat, public.must_use
    lacking = opening_need(public, seat, found.opens_with) - public.opening_worth[seat]
    search.need = lacking if found.owes_opening else 0
    search.whole_rack = size(rack) - 1 if found.opens_with == WITH_RUNS else -1
    found.early_okeys, swapped = okeys(rack), 0
    for choice in range(swaps.count):
        if not has(made, choice):
            continue
        meld, price = public.melds[swaps.melds[choice]], swaps.prices[choice]
        if price & ~rack.once:
            return
        rack = joined(minus(rack, price), with_okeys(0, okeys_freed(meld)))
        swapped |= 1 << swaps.melds[choice]
        used = price if not found.owes_opening else 0
        swaps.openers[choice] = 0
        if found.owes_opening and meld.seat == seat and meld.kind == SET and meld.size < COLOURS:
            taken = must_use != NO_TILE and has(price, must_use)
            used = swaps.openers[choice] = 1 << must_use if taken else price & -price
            search.need -= NUMBER[meld.base]
            search.whole_rack -= 1
        if must_use != NO_TILE and has(used, must_use):
            must_use = NO_TILE
    found.once, found.twice = rack
    won = okeys(rack) - found.early_okeys
    search.bonus = _SWAP_BONUS * won if search.goal == LEAST_HELD_BUT_OKEYS else 0
    list_pieces(found, public, swapped)
    choose_pieces(search, must_use, adds_left(public, found.opens_with))


@kernel
def plan_turn(public: Public, rack: Tiles, kind: int, goal: int, plan: Plan) -> bool:
    """The best table moves for the goal, for a seat that opens or has opened with `kind`.

    False if no turn meets the duties. A seat that has not opened is made to open.
    """
    search, swaps = _new_search(), new_swaps()
    search.goal, search.best_cost = goal, IMPOSSIBLE
    search.found.opens_with = kind
    search.found.owes_opening = owes_opening(public, size(rack))
    # These goals are met by the opening itself.
    search.found.opening_only = search.found.owes_opening and goal in (ANY_WAY, LEAST_LAID)
    search.twin = lone_pair_tile(public)
    search.has_melds = public.opened[public.seat] != UNOPENED
    if search.found.owes_opening:
        clear_memo(search.memo)
    list_swaps(public, Tiles(0, 0) if search.found.opening_only else rack, swaps)
    plan.length = 0
    for choice in range(1 << swaps.count):
        # The first plan found wins a tie, so those with more swaps go first.
        made, cost = (1 << swaps.count) - 1 - choice, search.best_cost
        _try_swaps(public, rack, search, swaps, made)
        if search.best_cost < cost:
            _write_plan(public, search, swaps, made, plan)
    return search.best_cost < IMPOSSIBLE


@kernel
def value_may_open(public: Public, rack: Tiles, value: int) -> bool:
    """False if an unopened rack of this best value cannot open with runs and sets."""
    need = opening_need(public, public.seat, WITH_RUNS)
    return value >= min(need, points(rack) - NUMBERS)


@kernel
def may_open(public: Public, rack: Tiles, kind: int) -> bool:
    """A quick test that most unopened racks fail. Passing it proves nothing."""
    if kind == WITH_PAIRS:
        need = opening_need(public, public.seat, WITH_PAIRS)
        return most_pairs(rack, lone_pair_tile(public)) >= need
    live = in_some_meld(rack)
    if public.must_use != NO_TILE and not has(live | 1 << OKEY, public.must_use):
        return False
    bound = points(only(rack, live)) + NUMBERS * okeys(rack)
    return value_may_open(public, rack, bound) and value_may_open(public, rack, best_value(rack)[0])


@entry
def can_complete(public: Public, rack: Tiles) -> bool:
    """Whether the seat to move, having drawn or taken, has some legal way to end its turn."""
    opened = public.opened[public.seat]
    if public.must_use == NO_TILE and (opened == UNOPENED or not owes_opening(public, size(rack))):
        return True
    plan = new_plan()
    for kind in (WITH_PAIRS, WITH_RUNS):
        possible = may_open(public, rack, kind) if opened == UNOPENED else opened == kind
        if possible and plan_turn(public, rack, kind, ANY_WAY, plan):
            return True
    return False
