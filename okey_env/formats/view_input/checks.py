"""Whether a position without a history could arise, and so is safe to hand to the rules.

The view is filled in, and `public` has its rules and melds.
"""

from okey_env.core.deal import full_stock
from okey_env.core.state import (
    CAP_PER_MELD,
    CLASSIC,
    END_FINISH,
    MAX_MELDS,
    NO_SEAT,
    PAIR,
    PLAYING,
    RUN,
    SEE_ALL,
    SEE_NEIGHBOURS,
    SET,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Public,
    left_seat,
    tracks_turn,
)
from okey_env.core.tiles import NO_TILE, TILES
from okey_env.formats.view_input.defaults import has_other, largest_rack, opened_with, worth_laid
from okey_env.formats.view_input.faults import Flaw, ViewFault, need, need_of, note, tile_word
from okey_env.formats.view_input.partial import (
    ABSENT,
    TILE_COUNT,
    PartialView,
    new_counts,
    piled,
    tally,
)
from okey_env.jit import clear_struct, kernel, shared


@kernel
def _seats_opened(view: PartialView, public: Public, kind: int) -> int:
    seats = 0
    for seat in range(public.rules.players):
        seats += view.opened[seat] == kind
    return seats


@kernel
def _check_game(view: PartialView, public: Public, flaw: Flaw) -> None:
    if public.rules.game != CLASSIC:
        need(flaw, view.shown_by == NO_SEAT, ViewFault.SHOWN_IN_101)
        return
    need(flaw, public.rules.show_points > 0 or view.shown_by == NO_SEAT, ViewFault.SHOWS_OFF)
    need(flaw, public.meld_count == 0, ViewFault.MELDS_IN_CLASSIC)
    for seat in range(public.rules.players):
        need(flaw, view.penalties[seat] == 0, ViewFault.PENALTIES_IN_CLASSIC)
    need(flaw, view.turn.must_use == NO_TILE, ViewFault.DUTY_IN_CLASSIC)


@kernel
def check_scores(view: PartialView, players: int, is_over: bool, flaw: Flaw) -> None:
    for seat in range(players):
        score = view.scores[seat]
        need(flaw, not is_over or score != ABSENT, ViewFault.NO_SCORES)
        need(flaw, is_over or score == ABSENT or score == 0, ViewFault.EARLY_SCORES)


@kernel
def _check_melds(view: PartialView, public: Public, flaw: Flaw) -> None:
    for seat in range(public.rules.players):
        opened, by_melds = view.opened[seat], opened_with(view, public, seat)
        if opened != by_melds:
            note(flaw, ViewFault.OPENED_OTHERWISE, (seat, opened, by_melds, 0))
        may_be_worth = opened != UNOPENED or view.opening_worth[seat] == 0
        need_of(flaw, may_be_worth, ViewFault.WORTH_UNOPENED, seat)
    allows_pairs = _seats_opened(view, public, WITH_PAIRS) > 0
    for index in range(public.meld_count):
        meld = public.melds[index]
        if meld.kind in (RUN, SET) and view.opened[meld.seat] == WITH_PAIRS:
            note(flaw, ViewFault.PAIRS_ONLY, (index, meld.seat, 0, 0))
        need_of(flaw, meld.kind != PAIR or allows_pairs, ViewFault.NO_PAIRS_YET, index)
        is_twin = public.rules.indicator_pair and meld.base == view.indicator
        need_of(flaw, meld.size > 1 or is_twin, ViewFault.LONE_PAIR, index)


@kernel
def _check_rack(view: PartialView, public: Public, seat: int, flaw: Flaw) -> None:
    """This bounds the melds that the table can come to hold."""
    size, most = view.rack_sizes[seat], largest_rack(view, public, seat)
    is_101 = public.rules.game != CLASSIC
    least = most if view.opened[seat] == UNOPENED else 1
    if seat == view.finisher and is_101:
        least, most = 0, min(most, 0)
    need_of(flaw, least <= most, ViewFault.LAID_TOO_MUCH, seat)
    if not least <= size <= most:
        when = 1 + view.turn.drawn if seat == view.turn.seat and view.end == PLAYING else 0
        exact = ViewFault.UNOPENED_SIZE if is_101 and most > 1 else ViewFault.RACK_SIZE
        note(flaw, exact if least == most else ViewFault.OPENED_SIZE, (seat, size, most, when))


@kernel
def _check_total(view: PartialView, public: Public, flaw: Flaw) -> None:
    rules, turn, on_piles, held = public.rules, view.turn, piled(view, public.rules.players), 0
    for seat in range(rules.players):
        held += view.rack_sizes[seat]
    total = view.stock + held + on_piles + (not rules.indicator_drawable) + (view.end == END_FINISH)
    for index in range(public.meld_count):
        total += public.melds[index].size
    if total != TILE_COUNT:
        note(flaw, ViewFault.TOTAL, (total, view.stock, held, on_piles))
    # This bounds the piles: a tile leaves them or the stock at the start of every turn.
    loose = full_stock(rules) + 1 - turn.drawn
    if view.stock + on_piles != loose:
        note(flaw, ViewFault.LOOSE, (turn.seat, view.stock + on_piles, loose, 1 + turn.drawn))


@kernel
def _check_piles(view: PartialView, public: Public, flaw: Flaw) -> None:
    visible, left = public.rules.visible_discards, left_seat(public, view.seat)
    for seat in range(public.rules.players):
        pile = view.piles[seat]
        is_open = visible == SEE_ALL or (visible == SEE_NEIGHBOURS and seat in (view.seat, left))
        for place in range(0 if is_open else max(pile.count - 1, 0), pile.count):
            need_of(flaw, pile.tiles[place] != NO_TILE, ViewFault.NOT_HIDDEN, seat)


@kernel
def _check_copies(view: PartialView, public: Public, flaw: Flaw) -> None:
    counts = new_counts()
    clear_struct(counts)
    tally(view.rack, counts, 1)
    tally(view.known[view.seat], counts, -1)
    for tile in range(TILES):
        need_of(flaw, counts.of[tile] >= 0, ViewFault.NOT_HELD, tile_word(tile, view.indicator))
    for seat in range(public.rules.players):
        fits = view.known[seat].count <= view.rack_sizes[seat]
        need_of(flaw, fits, ViewFault.TOO_MANY_KNOWN, seat)
        tally(view.known[seat], counts, 1)
        tally(view.piles[seat], counts, 1)
    for index in range(public.meld_count):
        for place in range(view.melds[index].count):
            counts.of[view.melds[index].tiles[place]] += 1
    counts.of[view.indicator] += not (public.rules.indicator_drawable and view.stock == 0)
    for tile in range(TILES):
        if counts.of[tile] > 2:
            note(flaw, ViewFault.COPIES, (tile_word(tile, view.indicator), counts.of[tile], 0, 0))


@kernel
def _check_turn(view: PartialView, public: Public, flaw: Flaw) -> None:
    rules, turn, on_piles = public.rules, view.turn, piled(view, public.rules.players)
    need_of(flaw, turn.number >= on_piles, ViewFault.FEW_TURNS, on_piles)
    if view.end != PLAYING:
        return
    need(flaw, turn.number < rules.max_turns, ViewFault.PAST_MAX_TURNS)
    if turn.drawn:
        need(flaw, not rules.free_take or turn.must_use == NO_TILE, ViewFault.DUTY_WITH_FREE_TAKE)
        return
    left = left_seat(public, turn.seat)
    if view.piles[left].count == 0:
        note(flaw, ViewFault.NOTHING_OFFERED, (turn.seat, left, 0, 0))
    need(flaw, view.stock > 0 or rules.last_discard, ViewFault.STOCK_OUT)
    need(flaw, _seats_opened(view, public, WITH_PAIRS) < rules.players, ViewFault.ALL_PAIRS)
    done = turn.opening + turn.opened_now + turn.adds + turn.melds
    need_of(flaw, turn.must_use == NO_TILE and done == 0, ViewFault.BEFORE_DRAW, turn.seat)


@kernel
def _pairs_from(public: Public, seat: int, first: int) -> int:
    pairs = 0
    for index in range(first, public.meld_count):
        pairs += public.melds[index].seat == seat and public.melds[index].kind == PAIR
    return pairs


@kernel
def _check_opening(view: PartialView, public: Public, flaw: Flaw) -> None:
    turn, mover, limit = view.turn, view.turn.seat, public.rules.layoff_limit
    if view.opened[mover] == WITH_PAIRS and limit:
        need_of(flaw, turn.adds <= limit, ViewFault.LAYOFF_LIMIT, limit)
    if view.opened[mover] == UNOPENED:
        done = turn.opening + turn.opened_now + turn.adds
        need_of(flaw, done == 0, ViewFault.LAID_UNOPENED, mover)
    elif turn.opening:
        need(flaw, turn.opened_now == 1, ViewFault.OLD_OPENING)
        worth = worth_laid(view, public, mover)
        if view.opening_worth[mover] != worth and not has_other(public, mover):
            note(flaw, ViewFault.OPENING_WORTH, (mover, worth, 0, 0))
        is_unmixed = view.opened[mover] != WITH_RUNS or _pairs_from(public, mover, 0) == 0
        need_of(flaw, is_unmixed, ViewFault.PAIR_IN_OPENING, mover)
    elif turn.opened_now:
        need(flaw, turn.must_use == NO_TILE, ViewFault.DUTY_AFTER_OPENING)
        need(flaw, not public.rules.wait_after_opening or view.end != PLAYING, ViewFault.MUST_WAIT)


@kernel
def _check_new_melds(view: PartialView, public: Public, flaw: Flaw) -> None:
    turn, mover, old = view.turn, view.turn.seat, public.meld_count - view.turn.melds
    need_of(flaw, old >= 0, ViewFault.OTHERS_MELDS, mover)
    for index in range(public.meld_count):
        is_own = public.melds[index].seat == mover
        need_of(flaw, index < old or is_own, ViewFault.OTHERS_MELDS, mover)
        need_of(flaw, index >= old or not (is_own and turn.opened_now), ViewFault.OLD_MELDS, mover)
    if view.opened[mover] == WITH_RUNS and public.rules.extra_pairs >= 0:
        pairs = _pairs_from(public, mover, max(old, 0))
        need(flaw, pairs <= public.rules.extra_pairs, ViewFault.EXTRA_PAIRS)


@kernel
def _check_grown(view: PartialView, public: Public, flaw: Flaw) -> None:
    rules, turn, added = public.rules, view.turn, 0
    for index in range(MAX_MELDS):
        meld, low, high = public.melds[index], turn.grown_low[index], turn.grown_high[index]
        if low + high:
            need_of(flaw, index < public.meld_count - turn.melds, ViewFault.GROWN_NEW, index)
            fits = meld.size - low - high >= 3 and (meld.kind != SET or low == 0)
            need_of(flaw, fits, ViewFault.GROWN_TOO_MUCH, index)
            made = low + high if rules.layoff_cap_per == CAP_PER_MELD else max(low, high)
            need_of(flaw, made <= (rules.layoff_cap or made), ViewFault.LAYOFF_CAP, index)
            added += low + high
    need(flaw, added <= turn.adds, ViewFault.GROWN_UNCOUNTED)
    need(flaw, added == 0 or turn.opening == 0, ViewFault.GROWN_IN_OPENING)


@shared
def check_position(view: PartialView, public: Public, flaw: Flaw) -> None:
    _check_game(view, public, flaw)
    need(flaw, (view.end == END_FINISH) == (view.finisher != NO_SEAT), ViewFault.FINISHER)
    check_scores(view, public.rules.players, view.end != PLAYING, flaw)
    _check_melds(view, public, flaw)
    if view.rack_sizes[view.seat] != view.rack.count:
        note(flaw, ViewFault.OWN_SIZE, (view.seat, view.rack.count, view.rack_sizes[view.seat], 0))
    for seat in range(public.rules.players):
        _check_rack(view, public, seat, flaw)
    _check_total(view, public, flaw)
    _check_piles(view, public, flaw)
    _check_copies(view, public, flaw)
    _check_turn(view, public, flaw)
    _check_opening(view, public, flaw)
    if tracks_turn(public.rules):
        _check_new_melds(view, public, flaw)
        _check_grown(view, public, flaw)
