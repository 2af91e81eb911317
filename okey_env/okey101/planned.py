"""The planned actions of 101: a turn's table moves are one of a few named plans."""

from typing import Annotated

import numpy as np

from okey_env.core.actions import (
    ACTIONS_101,
    FIRST_DISCARD,
    FIRST_FINISH,
    FIRST_PLAN,
    KEEP_OKEYS,
    LAY_ALL,
    OPEN_PAIRS,
    PLANS,
    allow_tiles,
    clear_mask,
    parts_of_partial_lay,
    single_move,
)
from okey_env.core.faults import Fault
from okey_env.core.moves import TAKE, Plan, append
from okey_env.core.state import PLAYING, UNOPENED, WITH_PAIRS, WITH_RUNS, Public
from okey_env.core.tiles import NO_TILE, OKEY, OKEY_BIT, Tiles, has, joined, minus, size, without
from okey_env.core.turns import blind_start
from okey_env.jit import copy_struct, entry, kernel, on_stack, shared
from okey_env.jit.structs import Array, Flags, Rows, Scratch, Struct
from okey_env.okey101.branch_and_bound import (
    LEAST_HELD,
    LEAST_HELD_BUT_OKEYS,
    LEAST_LAID,
    Planner,
    new_planner,
)
from okey_env.okey101.effects import lay_openly, tiles_laid, tiles_won
from okey_env.okey101.melds import list_swaps, new_swaps
from okey_env.okey101.opening import opening_need, owes_opening
from okey_env.okey101.planner import may_open, plan_turn
from okey_env.okey101.play import can_take, ending_fault
from okey_env.okey101.value import Memo, is_worth

_GOALS = np.array([LEAST_HELD, LEAST_HELD_BUT_OKEYS, LEAST_LAID, LEAST_HELD])


class Offers(Struct):
    """Each named plan, empty if it is not offered; and the rack and the table that it leaves."""

    plans: Annotated[Rows[Plan], Plan, PLANS]
    once: Annotated[Array, np.int64, PLANS]
    twice: Annotated[Array, np.int64, PLANS]
    after: Annotated[Rows[Public], Public, PLANS]


new_offers = on_stack(Offers)


@kernel
def make_plan(public: Public, rack: Tiles, name: int, planner: Planner, plan: Plan) -> None:
    """An empty plan if this one cannot be made."""
    opened = public.opened[public.seat]
    kind = WITH_PAIRS if name == OPEN_PAIRS else WITH_RUNS if opened == UNOPENED else opened
    plan.length = 0
    if name != OPEN_PAIRS or opened == UNOPENED:
        plan_turn(public, rack, kind, _GOALS[name], planner, plan)


@kernel
def try_plan(public: Public, rack: Tiles, plan: Plan, after: Public) -> Tiles:
    """The rack that the plan leaves. `after` becomes the table, but for rack sizes and `known`."""
    copy_struct(after, public)
    for index in range(plan.length):
        move = plan.moves[index]
        rack = joined(without(rack, tiles_laid(move)), tiles_won(after, move))
        lay_openly(after, move)
    return rack


@kernel
def _is_worth_making(public: Public, rack: Tiles, name: int, memo: Memo, offers: Offers) -> bool:
    """False for a plan that is surely empty, or surely the same as an earlier one."""
    unopened = public.opened[public.seat] == UNOPENED
    if name == OPEN_PAIRS:
        return unopened and may_open(public, rack, WITH_PAIRS, memo)
    if name == LAY_ALL:
        return not unopened or may_open(public, rack, WITH_RUNS, memo)
    if name == KEEP_OKEYS:
        swaps = new_swaps()
        list_swaps(public, rack, swaps)
        if offers.plans[LAY_ALL].length == 0:
            return not unopened and swaps.count > 0
        # With no okey in reach the two goals differ only in that the first prefers a finish.
        finishes = size(Tiles(offers.once[LAY_ALL], offers.twice[LAY_ALL])) == 1
        if unopened and has(rack.once, OKEY) and swaps.count == 0 and not finishes:
            # They do not differ either if every opening needs all the okeys.
            need = opening_need(public, public.seat, WITH_RUNS)
            return is_worth(minus(rack, OKEY_BIT), need, memo)
        return swaps.count > 0 or has(rack.once, OKEY) or (finishes and has(public.seen_once, OKEY))
    has_duty = public.must_use != NO_TILE or owes_opening(public, size(rack))
    return has_duty and offers.plans[LAY_ALL].length > 0


@shared
def offer_plans(public: Public, rack: Tiles, planner: Planner, offers: Offers) -> None:
    """For a seat that has drawn or taken."""
    for name in range(PLANS):
        plan = offers.plans[name]
        plan.length = 0
        if _is_worth_making(public, rack, name, planner.memo, offers):
            make_plan(public, rack, name, planner, plan)
        if plan.length == 0:
            continue
        once, twice = try_plan(public, rack, plan, offers.after[name])
        offers.once[name], offers.twice[name] = once, twice
        # Opening with pairs is no repeat, even where it leaves the same tiles.
        for earlier in range(name if name != OPEN_PAIRS else 0):
            same_rack = offers.once[earlier] == once and offers.twice[earlier] == twice
            if offers.plans[earlier].length and same_rack:
                plan.length = 0


@kernel
def fill_mask(public: Public, rack: Tiles, planner: Planner, offers: Offers, mask: Flags) -> None:
    """The mask. Once the seat has drawn, `offers` is filled too, for a caller that wants both."""
    clear_mask(mask)
    if public.end != PLAYING:
        return
    if not public.drawn:
        mask[blind_start(public)] = 1
        mask[TAKE] = can_take(public, rack, planner)
        return
    if ending_fault(public, rack) == Fault.NONE:
        allow_tiles(mask, FIRST_FINISH if size(rack) == 1 else FIRST_DISCARD, rack.once)
    offer_plans(public, rack, planner, offers)
    for name in range(PLANS):
        mask[FIRST_PLAN + name] = offers.plans[name].length > 0


@shared
def action_mask(public: Public, rack: Tiles, mask: Flags, scratch: Scratch) -> None:
    fill_mask(public, rack, new_planner(scratch), new_offers(), mask)


@entry
def plan_of(public: Public, rack: Tiles, action: int, plan: Plan, scratch: Scratch) -> None:
    """The atomic moves of a legal action, or of a partial lay."""
    if action >= ACTIONS_101:
        name, held, last = parts_of_partial_lay(action)
        make_plan(public, minus(rack, held), name, new_planner(scratch), plan)
        append(plan, single_move(FIRST_DISCARD + last))
    elif action >= FIRST_PLAN:
        make_plan(public, rack, action - FIRST_PLAN, new_planner(scratch), plan)
    else:
        plan.length = 0
        append(plan, single_move(action))
