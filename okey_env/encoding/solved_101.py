"""A 101 rack's best value, from the cache of its table where that will do."""

from okey_env.core.actions import FIRST_PLAN, PLANS, clear_mask
from okey_env.core.state import (
    RACK_101,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Knowledge,
    Public,
    is_to_move,
    own_rack,
)
from okey_env.core.tiles import NO_TILE, Tiles, has, size
from okey_env.encoding.solver_cache import Solved, SolverCache, only_loss
from okey_env.jit import copy_struct, kernel
from okey_env.jit.structs import Flags, Scratch
from okey_env.okey101.branch_and_bound import Planner, new_planner
from okey_env.okey101.opening import lone_pair_tile, opening_need
from okey_env.okey101.planned import Offers, fill_mask
from okey_env.okey101.value import Memo, most_pairs, value_and_spare

_WITH_SPARE, _VALUE_ONLY = range(2)  # Solved.variant


@kernel
def solve(seat: int, rack: Tiles, with_spare: bool, cache: SolverCache, memo: Memo) -> Solved:
    """A spare discard keeps the value. What is spare then is not known, nor needed."""
    solved = cache.racks[seat]
    before = Tiles(solved.once, solved.twice)
    gone = NO_TILE if with_spare else only_loss(before, rack)
    if gone != NO_TILE and has(solved.spare, gone):
        solved.spare, solved.variant = 0, _VALUE_ONLY
    elif before != rack or (with_spare and solved.variant == _VALUE_ONLY):
        solved.figure, solved.spare = value_and_spare(rack, memo)
        solved.variant = _WITH_SPARE
    solved.once, solved.twice = rack
    return solved


@kernel
def potential(
    public: Public, seat: int, rack: Tiles, cache: SolverCache, scratch: Scratch
) -> float:
    """From -1 to -0.5 on the way to an opening, and on to 0 as the rack empties."""
    if public.opened[seat] != UNOPENED:
        return -0.5 * size(rack) / (RACK_101 + 1)
    value = solve(seat, rack, False, cache, new_planner(scratch).memo).figure
    by_runs = value / opening_need(public, seat, WITH_RUNS)
    by_pairs = most_pairs(rack, lone_pair_tile(public)) / opening_need(public, seat, WITH_PAIRS)
    return 0.5 * min(max(by_runs, by_pairs), 1.0) - 1


@kernel
def offer_actions(
    knowledge: Knowledge, cache: SolverCache, planner: Planner, offers: Offers, mask: Flags
) -> None:
    """Write the mask, and keep the plans that it offers."""
    if is_to_move(knowledge):
        fill_mask(knowledge.public, own_rack(knowledge), planner, offers, mask)
        for name in range(PLANS):
            if mask[FIRST_PLAN + name]:
                copy_struct(cache.plans[name], offers.plans[name])
    else:
        clear_mask(mask)
