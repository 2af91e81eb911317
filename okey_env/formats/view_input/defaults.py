"""What a view with no history leaves out: the least that must have happened.

`public` has the view's rules and melds.
"""

from typing import Annotated

import numpy as np

from okey_env.core.deal import full_stock, rack_size
from okey_env.core.state import (
    END_FINISH,
    MAX_MELDS,
    MAX_SEATS,
    NO_SEAT,
    OTHER,
    PAIR,
    PLAYING,
    SEE_ALL,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Public,
    RuleSet,
    tracks_turn,
)
from okey_env.core.tiles import NO_TILE, points
from okey_env.formats.view_input.partial import ABSENT, PartialView, given_or, holds, piled, push
from okey_env.jit import kernel, on_stack, shared
from okey_env.jit.structs import Array, Struct
from okey_env.okey101.melds import meld_tiles, worth_of
from okey_env.okey101.opening import opening_need


class _Sizes(Struct):
    of: Annotated[Array, np.int64, MAX_SEATS]


_new_sizes = on_stack(_Sizes)


@kernel
def has_other(public: Public, seat: int) -> bool:
    """Whether the seat laid a meld that these rules do not know, and so cannot value."""
    for index in range(public.meld_count):
        if public.melds[index].seat == seat and public.melds[index].kind == OTHER:
            return True
    return False


@kernel
def opened_with(view: PartialView, public: Public, seat: int) -> int:
    for index in range(public.meld_count):
        meld = public.melds[index]
        if meld.seat == seat:
            is_said = meld.kind == OTHER and view.opened[seat] == WITH_PAIRS
            return WITH_PAIRS if meld.kind == PAIR or is_said else WITH_RUNS
    return UNOPENED


@kernel
def worth_laid(view: PartialView, public: Public, seat: int) -> int:
    """The worth of a seat's melds, if they were all its opening."""
    worth, with_pairs = 0, opened_with(view, public, seat) == WITH_PAIRS
    for index in range(public.meld_count):
        meld = public.melds[index]
        if meld.seat == seat and with_pairs:
            worth += 1
        elif meld.seat == seat and meld.kind == OTHER:
            worth += points(meld_tiles(public, meld))
        elif meld.seat == seat and meld.kind != PAIR:
            worth += worth_of(meld.kind, meld.base, meld.size)
    return worth


@kernel
def _laid(public: Public, seat: int, most_each: int) -> int:
    tiles = 0
    for index in range(public.meld_count):
        tiles += min(public.melds[index].size, most_each) if public.melds[index].seat == seat else 0
    return tiles


@kernel
def _full_rack(view: PartialView, rules: RuleSet, seat: int) -> int:
    has_extra = view.turn.drawn != 0 and view.end != END_FINISH and seat == view.turn.seat
    return rack_size(rules) + has_extra


@kernel
def largest_rack(view: PartialView, public: Public, seat: int) -> int:
    """Each of a seat's melds took up to three tiles from it before anybody could lay off."""
    return _full_rack(view, public.rules, seat) - _laid(public, seat, 3)


@kernel
def _close_the_turn(view: PartialView) -> None:
    """The turn of a hand that is over is not specified, so what it says is set aside."""
    turn = view.turn
    turn.must_use, turn.opening, turn.drawn = NO_TILE, 0, view.end == END_FINISH
    if not turn.drawn:
        turn.opened_now = turn.adds = turn.melds = 0
        for meld in range(MAX_MELDS):
            turn.grown_low[meld] = turn.grown_high[meld] = 0
    elif view.finisher != NO_SEAT:
        turn.seat = view.finisher


@kernel
def _has_drawn(view: PartialView, rules: RuleSet) -> bool:
    if view.turn.seat == view.seat and view.opened[view.seat] == UNOPENED:
        return view.rack.count > rack_size(rules)
    # Between turns the stock and the piles together hold one tile more than the stock was dealt.
    return view.stock + piled(view, rules.players) <= full_stock(rules)


@kernel
def _falls_short(view: PartialView, public: Public) -> bool:
    """Whether the seat to move has melds, but too few for a whole opening."""
    mover, opened_last = view.turn.seat, True
    for index in range(1, public.meld_count):
        opened_last &= public.melds[index - 1].seat != mover or public.melds[index].seat == mover
    # Lay-offs make melds worth more than their opening was, so only a stated worth raises the need.
    for seat in range(public.rules.players):
        public.opened[seat] = opened_with(view, public, seat)
        public.opening_worth[seat] = given_or(view.opening_worth[seat], 0) if opened_last else 0
    worth = max(worth_laid(view, public, mover), given_or(view.opening_worth[mover], 0))
    need = 0 if has_other(public, mover) else opening_need(public, mover, public.opened[mover])
    return 0 < worth < need


@kernel
def _fill_turn(view: PartialView, public: Public, falls_short: bool) -> None:
    turn, rules, added = view.turn, public.rules, 0
    for meld in range(MAX_MELDS):
        turn.grown_low[meld] = given_or(turn.grown_low[meld], 0)
        turn.grown_high[meld] = given_or(turn.grown_high[meld], 0)
        added += turn.grown_low[meld] + turn.grown_high[meld]
    turn.drawn = given_or(turn.drawn, _has_drawn(view, rules))
    # Under `wait_after_opening` nothing but the turn's end can end an opening.
    must_wait = rules.wait_after_opening and turn.opened_now == 1
    is_unfinished = falls_short and turn.drawn == 1 and turn.opened_now != 0
    turn.opening = given_or(turn.opening, must_wait or is_unfinished)
    turn.opened_now = given_or(turn.opened_now, turn.opening)
    turn.adds = given_or(turn.adds, added)
    are_all_new = tracks_turn(rules) and turn.opened_now == 1
    turn.melds = given_or(turn.melds, _laid(public, turn.seat, 1) if are_all_new else 0)


@kernel
def _fill_rack_sizes(view: PartialView, public: Public) -> None:
    """Each meld is taken to have come from its own seat's rack, as far as the total allows."""
    sizes, players = _new_sizes(), public.rules.players
    for seat in range(players):
        sizes.of[seat] = _full_rack(view, public.rules, seat) - _laid(public, seat, MAX_MELDS)
    surplus, sizes.of[view.seat] = view.rack.count - sizes.of[view.seat], view.rack.count
    for gives_way in (0, 1):
        for seat in range(players):
            if seat != view.seat and view.opened[seat] != UNOPENED:
                fitted = min(largest_rack(view, public, seat), sizes.of[seat] - gives_way * surplus)
                fitted = 0 if seat == view.finisher else max(fitted, 1)
                surplus, sizes.of[seat] = surplus + fitted - sizes.of[seat], fitted
    for seat in range(players):
        view.rack_sizes[seat] = given_or(view.rack_sizes[seat], sizes.of[seat])


@kernel
def _discards(view: PartialView, rules: RuleSet) -> int:
    """The fewest turns that leave these piles, with the seat to move where it is."""
    players, mover, fewest = rules.players, view.turn.seat, 0
    for back in range(1, players + 1):
        was_taken = back == 1 and view.turn.must_use != NO_TILE
        made = view.piles[(mover - back) % players].count + was_taken
        if made:
            fewest = max(fewest, (made - 1) * players + back)
    if view.starter != ABSENT:
        fewest += (mover - view.starter - fewest) % players
    return max(piled(view, players), min(fewest, rules.max_turns - (view.end == PLAYING)))


@shared
def fill_in(view: PartialView, public: Public) -> None:
    """Only the scores and the draws may stay absent."""
    rules, turn = public.rules, view.turn
    view.hand, view.end = given_or(view.hand, 0), given_or(view.end, PLAYING)
    view.shown_by = given_or(view.shown_by, NO_SEAT)
    view.finisher = given_or(view.finisher, NO_SEAT)
    turn.seat, turn.must_use = given_or(turn.seat, view.seat), given_or(turn.must_use, NO_TILE)
    if view.end != PLAYING:
        _close_the_turn(view)
    falls_short = _falls_short(view, public)
    for seat in range(rules.players):
        known = view.known[seat]
        known.count = given_or(known.count, 0) if rules.visible_discards == SEE_ALL else 0
        view.penalties[seat] = given_or(view.penalties[seat], 0)
        view.totals[seat] = given_or(view.totals[seat], rules.start_points)
        view.opened[seat] = given_or(view.opened[seat], opened_with(view, public, seat))
        view.opening_worth[seat] = given_or(
            view.opening_worth[seat], worth_laid(view, public, seat)
        )
    # All saw this tile taken. Where the rules hide `known`, the seat's knowledge drops it again.
    if turn.must_use != NO_TILE and not holds(view.known[turn.seat], turn.must_use):
        push(view.known[turn.seat], turn.must_use)
    _fill_turn(view, public, falls_short)
    _fill_rack_sizes(view, public)
    turn.number = given_or(turn.number, _discards(view, rules))
    view.starter = given_or(view.starter, (turn.seat - turn.number) % rules.players)
