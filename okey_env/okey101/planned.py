"""The planned actions of 101: a turn's table moves are one of a few named plans."""

from typing import Annotated

import numpy as np

from okey_env.core.actions import (
    FIRST_DISCARD,
    FIRST_FINISH,
    FIRST_PLAN,
    KEEP_OKEYS,
    LAY_ALL,
    OPEN_PAIRS,
    PLANS,
    allow_tiles,
    single_move,
)
from okey_env.core.compiler import entry, kernel
from okey_env.core.faults import Fault
from okey_env.core.machine import copy_record, on_stack
from okey_env.core.moves import TAKE, Plan, append
from okey_env.core.records import Array, Flags, Record, Rows
from okey_env.core.state import PLAYING, UNOPENED, WITH_PAIRS, WITH_RUNS, Public
from okey_env.core.tiles import NO_TILE, OKEY, Tiles, has, joined, size, without
from okey_env.core.turns import blind_start
from okey_env.okey101.effects import lay_openly, tiles_laid, tiles_won
from okey_env.okey101.opening import owes_opening
from okey_env.okey101.planner import may_open_by, new_search, search_turn
from okey_env.okey101.play import can_use_offered_by, ending_fault
from okey_env.okey101.search import LEAST_HELD, LEAST_HELD_BUT_OKEYS, LEAST_LAID, Search
from okey_env.okey101.swaps import list_swaps, new_swaps
from okey_env.okey101.value import Memo, clear_memo

_GOALS = np.array([LEAST_HELD, LEAST_HELD_BUT_OKEYS, LEAST_LAID, LEAST_HELD])


class Offers(Record):
    """Each named plan, empty if it is not offered; and the rack and the table that it leaves."""

    plans: Annotated[Rows[Plan], Plan, PLANS]
    once: Annotated[Array, np.int64, PLANS]
    twice: Annotated[Array, np.int64, PLANS]
    after: Annotated[Rows[Public], Public, PLANS]


new_offers = on_stack(Offers)


@kernel
def _make_plan(public: Public, rack: Tiles, name: int, search: Search, plan: Plan) -> None:
    opened = public.opened[public.seat]
    kind = WITH_PAIRS if name == OPEN_PAIRS else WITH_RUNS if opened == UNOPENED else opened
    plan.length = 0
    if name != OPEN_PAIRS or opened == UNOPENED:
        search_turn(public, rack, kind, _GOALS[name], search, plan)


@kernel
def make_plan(public: Public, rack: Tiles, name: int, plan: Plan) -> None:
    """An empty plan if this one cannot be made."""
    search = new_search()
    clear_memo(search.memo)
    _make_plan(public, rack, name, search, plan)


@kernel
def try_plan(public: Public, rack: Tiles, plan: Plan, after: Public) -> Tiles:
    """The rack that the plan leaves. `after` becomes the table, but for rack sizes and `known`."""
    copy_record(after, public)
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
        return unopened and may_open_by(public, rack, WITH_PAIRS, memo)
    if name == LAY_ALL:
        return not unopened or may_open_by(public, rack, WITH_RUNS, memo)
    if name == KEEP_OKEYS:
        swaps = new_swaps()
        list_swaps(public, rack, swaps)
        if offers.plans[LAY_ALL].length == 0:
            return not unopened and swaps.count > 0
        # With no okey in reach the two goals differ only in that the first prefers a finish.
        finishes = size(Tiles(offers.once[LAY_ALL], offers.twice[LAY_ALL])) == 1
        return swaps.count > 0 or has(rack.once, OKEY) or (finishes and has(public.seen_once, OKEY))
    has_duty = public.must_use != NO_TILE or owes_opening(public, size(rack))
    return has_duty and offers.plans[LAY_ALL].length > 0


@kernel
def _offer_plans(public: Public, rack: Tiles, search: Search, offers: Offers) -> None:
    for name in range(PLANS):
        plan = offers.plans[name]
        plan.length = 0
        if _is_worth_making(public, rack, name, search.memo, offers):
            _make_plan(public, rack, name, search, plan)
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
def offer_plans(public: Public, rack: Tiles, offers: Offers) -> None:
    """For a seat that has drawn or taken."""
    search = new_search()
    clear_memo(search.memo)
    _offer_plans(public, rack, search, offers)


@kernel
def fill_mask(public: Public, rack: Tiles, search: Search, offers: Offers, mask: Flags) -> None:
    """The mask. Once the seat has drawn, `offers` is filled too, for a caller that wants both.

    The search's memo must have been cleared at some time.
    """
    for action in range(len(mask)):
        mask[action] = 0
    if public.end != PLAYING:
        return
    if not public.drawn:
        mask[blind_start(public)] = 1
        mask[TAKE] = public.rules.free_take or can_use_offered_by(public, rack, search)
        return
    if ending_fault(public, rack) == Fault.NONE:
        allow_tiles(mask, FIRST_FINISH if size(rack) == 1 else FIRST_DISCARD, rack.once)
    _offer_plans(public, rack, search, offers)
    for name in range(PLANS):
        mask[FIRST_PLAN + name] = offers.plans[name].length > 0


@entry
def action_mask(public: Public, rack: Tiles, mask: Flags) -> None:
    search = new_search()
    clear_memo(search.memo)
    fill_mask(public, rack, search, new_offers(), mask)


@entry
def plan_of(public: Public, rack: Tiles, action: int, plan: Plan) -> None:
    """The atomic moves of a legal action."""
    if action >= FIRST_PLAN:
        make_plan(public, rack, action - FIRST_PLAN, plan)
    else:
        plan.length = 0
        append(plan, single_move(action))
