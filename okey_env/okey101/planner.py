"""A turn's table moves, planned as a whole.

Any turn can be reordered as: the opening if one is owed, then swaps, then all the rest. Only two
okeys exist, so the planner tries each choice of swaps, and searches the pieces of what it leaves.
"""

from okey_env.core.moves import Plan, new_plan
from okey_env.core.state import UNOPENED, WITH_PAIRS, WITH_RUNS, Public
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
from okey_env.jit import count, entry, kernel, shared
from okey_env.jit.structs import Scratch
from okey_env.okey101.branch_and_bound import (
    ANY_WAY,
    IMPOSSIBLE,
    LEAST_HELD,
    LEAST_HELD_BUT_OKEYS,
    LEAST_LAID,
    Planner,
    choose_pieces,
    new_planner,
)
from okey_env.okey101.melds import (
    Swaps,
    faces_paid,
    list_swaps,
    new_swaps,
    okeys_freed,
    okeys_in,
    swaps_whole,
)
from okey_env.okey101.opening import (
    adds_left,
    lone_pair_tile,
    must_wait,
    opening_need,
    owes_opening,
    pairs_left,
)
from okey_env.okey101.pieces import list_pieces
from okey_env.okey101.plan_moves import write_plan
from okey_env.okey101.value import Memo, is_worth, most_pairs

# Above any rack's points, and below the cost of laying an okey that could be kept.
_SWAP_BONUS = 300

NO_FINISH, PLAIN_FINISH, OKEY_FINISH = range(3)


@kernel
def _try_swaps(public: Public, rack: Tiles, planner: Planner, swaps: Swaps, made: int) -> None:
    found, seat, must_use = planner.found, public.seat, public.must_use
    lacking = opening_need(public, seat, found.opens_with) - public.opening_worth[seat]
    planner.need = lacking if found.owes_opening else 0
    planner.whole_rack = size(rack) - 1 if found.opens_with == WITH_RUNS else -1
    found.early_okeys = okeys(rack)
    for choice in range(swaps.count):
        if not has(made, choice):
            continue
        meld, price = public.melds[swaps.melds[choice]], swaps.prices[choice]
        is_whole, paid = swaps_whole(public, meld), faces_paid(swaps, made, swaps.melds[choice])
        if price & ~rack.once or (not is_whole and count(paid) > okeys_in(meld)):
            return
        rack = joined(minus(rack, price), with_okeys(0, okeys_freed(public, meld)))
        used = price if not found.owes_opening else 0
        swaps.openers[choice] = 0
        if found.owes_opening and meld.seat == seat and is_whole and meld.size < COLOURS:
            taken = must_use != NO_TILE and has(price, must_use)
            used = swaps.openers[choice] = 1 << must_use if taken else price & -price
            planner.need -= NUMBER[meld.base]
            planner.whole_rack -= 1
        if must_use != NO_TILE and has(used, must_use):
            must_use = NO_TILE
    found.once, found.twice = rack
    won = okeys(rack) - found.early_okeys
    planner.bonus = _SWAP_BONUS * won if planner.goal == LEAST_HELD_BUT_OKEYS else 0
    found.early_okeys -= planner.swaps_back and found.owes_opening
    list_pieces(found, public, swaps, made)
    allowance = min(adds_left(public, found.opens_with), pairs_left(public, found.opens_with))
    choose_pieces(public, planner, must_use, allowance)


@shared
def _improve(public: Public, rack: Tiles, kind: int, planner: Planner, plan: Plan) -> None:
    """Look for a turn that meets the search's goal at less than its best cost."""
    swaps, goal = new_swaps(), planner.goal
    planner.found.opens_with = kind
    planner.found.owes_opening = owes_opening(public, size(rack)) or must_wait(public)
    lays_little = goal in (ANY_WAY, LEAST_LAID)
    planner.found.opening_only = planner.found.owes_opening and (lays_little or must_wait(public))
    planner.twin = lone_pair_tile(public)
    planner.has_melds = public.opened[public.seat] != UNOPENED
    list_swaps(public, Tiles(0, 0) if planner.found.opening_only else rack, swaps)
    plan.length = 0
    may_swap = public.rules.okey_swap and not (lays_little or must_wait(public))
    may_swap_back = may_swap and public.must_use == OKEY
    for swaps_back in range(1 + may_swap_back):
        planner.swaps_back = swaps_back == 1
        # The first plan found wins a tie, so those with more swaps go first.
        for made in range((1 << swaps.count) - 1, -1, -1):
            cost = planner.best_cost
            _try_swaps(public, rack, planner, swaps, made)
            if planner.best_cost < cost:
                write_plan(public, planner, swaps, made, plan)


@kernel
def plan_turn(
    public: Public, rack: Tiles, kind: int, goal: int, planner: Planner, plan: Plan
) -> bool:
    """The best table moves for the goal, for a seat that opens or has opened with `kind`.

    False if no turn meets the duties. A seat that has not opened is made to open.
    """
    planner.goal, planner.best_cost = goal, IMPOSSIBLE
    _improve(public, rack, kind, planner, plan)
    return planner.best_cost < IMPOSSIBLE


@kernel
def reachable_finish(public: Public, rack: Tiles, kind: int, planner: Planner) -> int:
    """NO_FINISH, PLAIN_FINISH or OKEY_FINISH."""
    planner.goal, planner.best_cost = LEAST_HELD, 0
    _improve(public, rack, kind, planner, new_plan())
    return int(planner.best_cost < 0) + int(planner.best_cost == -IMPOSSIBLE)


@kernel
def _least_value(public: Public, rack: Tiles) -> int:
    """The least that runs and sets can open with. If they leave one tile, it may be small."""
    return min(opening_need(public, public.seat, WITH_RUNS), points(rack) - NUMBERS)


@kernel
def value_may_open(public: Public, rack: Tiles, value: int) -> bool:
    """False if an unopened rack of this best value cannot open with runs and sets."""
    return value >= _least_value(public, rack)


@kernel
def may_open(public: Public, rack: Tiles, kind: int, memo: Memo) -> bool:
    """A quick test that most unopened racks fail. Passing it proves nothing."""
    if kind == WITH_PAIRS:
        need = opening_need(public, public.seat, WITH_PAIRS)
        return most_pairs(rack, lone_pair_tile(public)) >= need
    live, least = in_some_meld(rack), _least_value(public, rack)
    if public.must_use != NO_TILE and not has(live | 1 << OKEY, public.must_use):
        return False
    bound = points(only(rack, live)) + NUMBERS * okeys(rack)
    return bound >= least and is_worth(rack, least, memo)


@kernel
def can_complete(public: Public, rack: Tiles, planner: Planner) -> bool:
    """Whether the seat to move, having drawn or taken, has some legal way to end its turn."""
    opened = public.opened[public.seat]
    if public.must_use == NO_TILE and (opened == UNOPENED or not owes_opening(public, size(rack))):
        return True
    plan = new_plan()
    for kind in (WITH_PAIRS, WITH_RUNS):
        possible = (
            may_open(public, rack, kind, planner.memo) if opened == UNOPENED else opened == kind
        )
        if possible and plan_turn(public, rack, kind, ANY_WAY, planner, plan):
            return True
    return False


@entry
def has_way_out(public: Public, rack: Tiles, scratch: Scratch) -> bool:
    """`can_complete` for a single position."""
    return can_complete(public, rack, new_planner(scratch))
