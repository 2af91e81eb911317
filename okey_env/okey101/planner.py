"""A turn's table moves, planned as a whole.

Any turn can be reordered as: the opening if one is owed, then swaps, then all the rest. Only two
okeys exist, so the planner tries each choice of swaps, and searches the pieces of what it leaves.
"""

from okey_env.core.compiler import entry, kernel
from okey_env.core.machine import on_stack
from okey_env.core.moves import Plan, new_plan
from okey_env.core.state import SET, UNOPENED, WITH_PAIRS, WITH_RUNS, Public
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
from okey_env.okey101.melds import okeys_freed
from okey_env.okey101.opening import adds_left, lone_pair_tile, opening_need, owes_opening
from okey_env.okey101.pieces import list_pieces
from okey_env.okey101.search import (
    ANY_WAY,
    IMPOSSIBLE,
    LEAST_HELD,
    LEAST_HELD_BUT_OKEYS,
    LEAST_LAID,
    Search,
    choose_pieces,
)
from okey_env.okey101.swaps import Swaps, list_swaps, new_swaps
from okey_env.okey101.value import Memo, clear_memo, most_pairs, new_memo, value_of
from okey_env.okey101.writing import write_plan

# Above any rack's points, and below the cost of laying an okey that could be kept.
_SWAP_BONUS = 300

new_search = on_stack(Search)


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
    found.early_okeys -= search.swaps_back and found.owes_opening
    list_pieces(found, public, swapped)
    choose_pieces(public, search, must_use, adds_left(public, found.opens_with))


@kernel
def _improve(public: Public, rack: Tiles, kind: int, search: Search, plan: Plan) -> None:
    """Look for a turn that meets the search's goal at less than its best cost."""
    swaps, goal = new_swaps(), search.goal
    search.found.opens_with = kind
    search.found.owes_opening = owes_opening(public, size(rack))
    lays_little = goal in (ANY_WAY, LEAST_LAID)
    search.found.opening_only = search.found.owes_opening and lays_little
    search.twin = lone_pair_tile(public)
    search.has_melds = public.opened[public.seat] != UNOPENED
    list_swaps(public, Tiles(0, 0) if search.found.opening_only else rack, swaps)
    plan.length = 0
    may_swap_back = public.must_use == OKEY and public.rules.okey_swap and not lays_little
    for swaps_back in range(1 + may_swap_back):
        search.swaps_back = swaps_back == 1
        # The first plan found wins a tie, so those with more swaps go first.
        for made in range((1 << swaps.count) - 1, -1, -1):
            cost = search.best_cost
            _try_swaps(public, rack, search, swaps, made)
            if search.best_cost < cost:
                write_plan(public, search, swaps, made, plan)


@kernel
def search_turn(
    public: Public, rack: Tiles, kind: int, goal: int, search: Search, plan: Plan
) -> bool:
    """`plan_turn` in a search whose memo was cleared once. Later searches gain from its values."""
    search.goal, search.best_cost = goal, IMPOSSIBLE
    _improve(public, rack, kind, search, plan)
    return search.best_cost < IMPOSSIBLE


@kernel
def best_finish(public: Public, rack: Tiles, kind: int, search: Search) -> int:
    """The worth of the rack's best finish: 2 with an okey, else 1, or 0 if it has none."""
    search.goal, search.best_cost = LEAST_HELD, 0
    _improve(public, rack, kind, search, new_plan())
    return int(search.best_cost < 0) + int(search.best_cost == -IMPOSSIBLE)


@kernel
def plan_turn(public: Public, rack: Tiles, kind: int, goal: int, plan: Plan) -> bool:
    """The best table moves for the goal, for a seat that opens or has opened with `kind`.

    False if no turn meets the duties. A seat that has not opened is made to open.
    """
    search = new_search()
    clear_memo(search.memo)
    return search_turn(public, rack, kind, goal, search, plan)


@kernel
def value_may_open(public: Public, rack: Tiles, value: int) -> bool:
    """False if an unopened rack of this best value cannot open with runs and sets."""
    need = opening_need(public, public.seat, WITH_RUNS)
    return value >= min(need, points(rack) - NUMBERS)


@kernel
def may_open_by(public: Public, rack: Tiles, kind: int, memo: Memo) -> bool:
    """A quick test that most unopened racks fail. Passing it proves nothing."""
    if kind == WITH_PAIRS:
        need = opening_need(public, public.seat, WITH_PAIRS)
        return most_pairs(rack, lone_pair_tile(public)) >= need
    live = in_some_meld(rack)
    if public.must_use != NO_TILE and not has(live | 1 << OKEY, public.must_use):
        return False
    bound = points(only(rack, live)) + NUMBERS * okeys(rack)
    return value_may_open(public, rack, bound) and value_may_open(
        public, rack, value_of(rack, memo)
    )


@kernel
def may_open(public: Public, rack: Tiles, kind: int) -> bool:
    memo = new_memo()
    clear_memo(memo)
    return may_open_by(public, rack, kind, memo)


@kernel
def can_complete_by(public: Public, rack: Tiles, search: Search) -> bool:
    opened = public.opened[public.seat]
    if public.must_use == NO_TILE and (opened == UNOPENED or not owes_opening(public, size(rack))):
        return True
    plan = new_plan()
    for kind in (WITH_PAIRS, WITH_RUNS):
        possible = (
            may_open_by(public, rack, kind, search.memo) if opened == UNOPENED else opened == kind
        )
        if possible and search_turn(public, rack, kind, ANY_WAY, search, plan):
            return True
    return False


@entry
def can_complete(public: Public, rack: Tiles) -> bool:
    """Whether the seat to move, having drawn or taken, has some legal way to end its turn."""
    search = new_search()
    clear_memo(search.memo)
    return can_complete_by(public, rack, search)
