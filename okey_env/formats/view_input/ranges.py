"""Whether each number of a view is within its range. The other checks index arrays by them."""

from okey_env.core.deal import rack_size
from okey_env.core.moves import LAY_PAIR, LAY_RUN
from okey_env.core.state import (
    END_TURN_LIMIT,
    MAX_LAID,
    MAX_MELDS,
    MAX_STOCK,
    NO_SEAT,
    OTHER,
    RACK_101,
    WITH_PAIRS,
    Public,
    RuleSet,
    tracks_turn,
)
from okey_env.core.tiles import NUMBERS
from okey_env.core.unpacked_moves import LAID_OTHER, UnpackedMove, read_meld
from okey_env.formats.fields import MAX_POINTS
from okey_env.formats.view_input.faults import Flaw, Key, ViewFault, need_of, note
from okey_env.formats.view_input.partial import ABSENT, PartialTurn, PartialView
from okey_env.jit import kernel
from okey_env.okey101.penalties import BONUS
from okey_env.options import LARGEST

MOST_WORTH = RACK_101 * NUMBERS


@kernel
def within(flaw: Flaw, key: int, value: int, low: int, high: int) -> None:
    if value != ABSENT and not low <= value <= high:
        note(flaw, ViewFault.OUT_OF_RANGE, (key, low, high, value))


@kernel
def _check_turn(turn: PartialTurn, rules: RuleSet, flaw: Flaw) -> None:
    within(flaw, Key.TURN_SEAT, turn.seat, 0, rules.players - 1)
    within(flaw, Key.TURN_NUMBER, turn.number, 0, LARGEST)
    within(flaw, Key.TURN_DRAWN, turn.drawn, 0, 1)
    within(flaw, Key.TURN_OPENING, turn.opening, 0, 1)
    within(flaw, Key.TURN_OPENED_NOW, turn.opened_now, 0, 1)
    within(flaw, Key.TURN_ADDS, turn.adds, 0, rack_size(rules))
    if not tracks_turn(rules):
        turn.melds = ABSENT
    within(flaw, Key.TURN_MELDS, turn.melds, 0, MAX_MELDS)
    for meld in range(MAX_MELDS):
        if not tracks_turn(rules):
            turn.grown_low[meld] = turn.grown_high[meld] = ABSENT
        within(flaw, Key.TURN_GROWN, turn.grown_low[meld], 0, NUMBERS)
        within(flaw, Key.TURN_GROWN, turn.grown_high[meld], 0, NUMBERS)


@kernel
def _check_seat(view: PartialView, rules: RuleSet, seat: int, flaw: Flaw) -> None:
    least_penalties = BONUS if rules.bonus_points or rules.bonus_pairs else 0
    need_of(flaw, view.piles[seat].count != ABSENT, ViewFault.MISSING, Key.PILES)
    within(flaw, Key.RACK_SIZES, view.rack_sizes[seat], 0, rack_size(rules) + 1)
    within(flaw, Key.OPENED, view.opened[seat], 0, WITH_PAIRS)
    within(flaw, Key.OPENING_WORTH, view.opening_worth[seat], 0, MOST_WORTH)
    within(flaw, Key.PENALTIES, view.penalties[seat], least_penalties, MAX_POINTS)
    within(flaw, Key.TOTALS, view.totals[seat], -MAX_POINTS, MAX_POINTS)
    within(flaw, Key.SCORES, view.scores[seat], -MAX_POINTS, MAX_POINTS)


@kernel
def _read_other(given: UnpackedMove, index: int, first: int, public: Public, flaw: Flaw) -> int:
    """Keep the tiles from `first` on, and return the place after them."""
    # With single tiles the table could come to hold more melds than there is room for.
    if given.count < 2:
        note(flaw, ViewFault.NO_MELD, (index, OTHER, 0, 0))
    need_of(flaw, first + given.count <= MAX_LAID, ViewFault.LAID_TOO_MUCH, given.seat)
    if flaw.fault:
        return first
    meld = public.melds[index]
    meld.kind, meld.seat, meld.base, meld.size, meld.real = OTHER, given.seat, first, given.count, 0
    for place in range(given.count):
        public.other_tiles[first + place] = given.tiles[place]
    return first + given.count


@kernel
def check_ranges(view: PartialView, public: Public, flaw: Flaw) -> None:
    """The view's tiles, and the lengths of its lists, are the caller's to check.

    `public` has the rules, and gets the melds.
    """
    rules, last_seat = public.rules, public.rules.players - 1
    need_of(flaw, view.seat != ABSENT, ViewFault.MISSING, Key.SEAT)
    need_of(flaw, view.stock != ABSENT, ViewFault.MISSING, Key.STOCK)
    need_of(flaw, view.rack.count != ABSENT, ViewFault.MISSING, Key.RACK)
    within(flaw, Key.SEAT, view.seat, 0, last_seat)
    within(flaw, Key.STOCK, view.stock, 0, MAX_STOCK)
    within(flaw, Key.STARTER, view.starter, 0, last_seat)
    within(flaw, Key.SHOWN_BY, view.shown_by, NO_SEAT, last_seat)
    within(flaw, Key.HAND, view.hand, 0, LARGEST)
    within(flaw, Key.END, view.end, 0, END_TURN_LIMIT)
    within(flaw, Key.FINISHER, view.finisher, 0, last_seat)
    for seat in range(rules.players):
        _check_seat(view, rules, seat, flaw)
    _check_turn(view.turn, rules, flaw)
    public.meld_count, others = max(view.meld_count, 0), 0
    for index in range(public.meld_count):
        meld = view.melds[index]
        within(flaw, Key.MELDS, meld.seat, 0, last_seat)
        if meld.kind == LAID_OTHER:
            others = _read_other(meld, index, others, public, flaw)
            continue
        within(flaw, Key.MELDS, meld.kind, LAY_RUN, LAY_PAIR)
        if not flaw.fault and not read_meld(meld, public.melds[index]):
            note(flaw, ViewFault.NO_MELD, (index, meld.kind - LAY_RUN, 0, 0))
