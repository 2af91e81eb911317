"""A view that has a history: the rules play it, and all else in the view must agree."""

from okey_env.core.calls import call_apply, call_fault
from okey_env.core.faults import Fault
from okey_env.core.moves import DISCARD, DRAW, move_kind
from okey_env.core.state import (
    CLASSIC,
    HIGH,
    LOW,
    MAX_MELDS,
    PLAYING,
    Public,
    Table,
    known_of,
    next_seat,
    rack_of,
    set_rack,
)
from okey_env.core.tiles import TILES, Tiles, size
from okey_env.formats.trace import Trace, add_hidden, new_trace, put_deal, trace_moves, unaccounted
from okey_env.formats.view_input.checks import check_scores
from okey_env.formats.view_input.faults import Flaw, Key, ViewFault, need_of, note, tile_word
from okey_env.formats.view_input.partial import (
    ABSENT,
    PartialTurn,
    PartialView,
    TileCounts,
    TileList,
    given_or,
    heap_of,
    new_counts,
    push,
    tally,
)
from okey_env.jit import clear_struct, kernel, shared
from okey_env.jit.addresses import Address
from okey_env.jit.structs import Ints, Scratch


@kernel
def _check_order(public: Public, seats: Ints, moves: Ints, flaw: Flaw) -> None:
    mover = int(public.starter)
    for place in range(len(moves)):
        if seats[place] != mover:
            note(flaw, ViewFault.OUT_OF_TURN, (place + 1, mover, seats[place], 0))
        mover = next_seat(public, mover) if move_kind(moves[place]) == DISCARD else mover


@kernel
def _add_own_rack(view: PartialView, trace: Trace, flaw: Flaw) -> None:
    held, known = new_counts(), trace.seats[view.seat].known
    expected = unaccounted(trace, view.seat)
    clear_struct(held)
    tally(view.rack, held, 1)
    for tile in range(TILES):
        expected += known.of[tile]
    if expected != view.rack.count:
        note(flaw, ViewFault.HISTORY_SIZE, (view.seat, expected, view.rack.count, 0))
    for tile in range(TILES):
        if held.of[tile] < known.of[tile]:
            note(flaw, ViewFault.HISTORY_LACKS, (view.seat, tile_word(tile, view.indicator), 0, 0))
    add_hidden(trace, view.seat, held)


@kernel
def _next_spare(placed: TileCounts) -> int:
    tile = 0
    while placed.of[tile] == 2:
        tile += 1
    placed.of[tile] += 1
    return tile


@kernel
def _deal_stand_ins(view: PartialView, trace: Trace, table: Table, flaw: Flaw) -> None:
    """Any tiles will do for those that the seat has never seen."""
    placed, public = new_counts(), table.public
    clear_struct(placed)
    placed.of[view.indicator] = 1
    for seat in range(public.rules.players):
        tally(trace.seats[seat].came, placed, 1)
    for tile in range(TILES):
        if placed.of[tile] > 2:
            word = tile_word(tile, view.indicator)
            note(flaw, ViewFault.HISTORY_COPIES, (word, placed.of[tile], 0, 0))
    if flaw.fault:
        return
    for place in range(int(public.rules.indicator_drawable), public.stock - trace.drawers.count):
        table.stock[place] = _next_spare(placed)
    for seat in range(public.rules.players):
        for _ in range(unaccounted(trace, seat)):
            push(trace.seats[seat].came, _next_spare(placed))
    need_of(flaw, put_deal(trace, table, view.seat, view.draws), ViewFault.DRAWS, view.seat)
    for seat in range(public.rules.players):
        set_rack(table, seat, Tiles(table.dealt_once[seat], table.dealt_twice[seat]))


@kernel
def _is_unknowable(public: Public, fault: int) -> bool:
    """These turn on tiles that another seat has not shown, for which there are only stand-ins."""
    if public.rules.game == CLASSIC:
        return fault == Fault.RACK_INCOMPLETE
    is_short = fault == Fault.TAKE_UNUSABLE or fault == Fault.OPENING_OUT_OF_REACH
    return is_short or fault == Fault.TAKEN_TILE_STRANDED


@kernel
def _play(
    fault: Address,
    apply: Address,
    view: PartialView,
    moves: Ints,
    table: Table,
    flaw: Flaw,
    scratch: Scratch,
) -> None:
    public, draws, drawn = table.public, view.draws, 0
    for place in range(len(moves)):
        found = call_fault(fault, public, rack_of(table, public.seat), moves[place], scratch)
        if found and (public.seat == view.seat or not _is_unknowable(public, found)):
            note(flaw, ViewFault.ILLEGAL_MOVE, (place + 1, public.seat, found, 0))
            return
        if moves[place] == DRAW and public.seat == view.seat and draws.count != ABSENT:
            agrees = drawn < draws.count and draws.tiles[drawn] == table.stock[public.stock - 1]
            need_of(flaw, agrees, ViewFault.DRAWS, view.seat)
            drawn += 1
        call_apply(apply, table, moves[place])
    need_of(flaw, given_or(draws.count, 0) == drawn, ViewFault.DRAWS, view.seat)


@kernel
def _agree(flaw: Flaw, key: int, given: int, true: int) -> None:
    need_of(flaw, given_or(given, true) == true, ViewFault.DISAGREES, key)


@kernel
def _compare_known(known: TileList, true: Tiles, flaw: Flaw) -> None:
    if known.count != ABSENT:
        agrees = known.count == size(true) and heap_of(known) == true
        need_of(flaw, agrees, ViewFault.DISAGREES, Key.KNOWN)


@kernel
def _compare_seat(view: PartialView, public: Public, seat: int, flaw: Flaw) -> None:
    pile = view.piles[seat]
    _agree(flaw, Key.PILES, pile.count, public.pile_sizes[seat])
    for place in range(min(pile.count, public.pile_sizes[seat])):
        _agree(flaw, Key.PILES, pile.tiles[place], public.piles[seat, place])
    _agree(flaw, Key.RACK_SIZES, view.rack_sizes[seat], public.rack_sizes[seat])
    _compare_known(view.known[seat], known_of(public, seat), flaw)
    _agree(flaw, Key.OPENED, view.opened[seat], public.opened[seat])
    _agree(flaw, Key.OPENING_WORTH, view.opening_worth[seat], public.opening_worth[seat])


@kernel
def _compare_melds(given: Public, public: Public, flaw: Flaw) -> None:
    _agree(flaw, Key.MELDS, given.meld_count, public.meld_count)
    for index in range(min(given.meld_count, public.meld_count)):
        one, true = given.melds[index], public.melds[index]
        is_alike = (one.kind, one.seat, one.base) == (true.kind, true.seat, true.base)
        agrees = is_alike and one.size == true.size and one.real == true.real
        need_of(flaw, agrees, ViewFault.DISAGREES, Key.MELDS)


@kernel
def _compare_turn(turn: PartialTurn, public: Public, flaw: Flaw) -> None:
    _agree(flaw, Key.TURN, turn.seat, public.seat)
    _agree(flaw, Key.TURN, turn.number, public.number)
    _agree(flaw, Key.TURN, turn.drawn, public.drawn)
    _agree(flaw, Key.TURN, turn.must_use, public.must_use)
    _agree(flaw, Key.TURN, turn.opening, public.opening)
    _agree(flaw, Key.TURN, turn.opened_now, public.opened_now)
    _agree(flaw, Key.TURN, turn.adds, public.adds)
    _agree(flaw, Key.TURN, turn.melds, public.new_melds)
    for index in range(MAX_MELDS):
        _agree(flaw, Key.TURN, turn.grown_low[index], public.grown[index, LOW])
        _agree(flaw, Key.TURN, turn.grown_high[index], public.grown[index, HIGH])


@kernel
def _compare(view: PartialView, given: Public, public: Public, flaw: Flaw) -> None:
    check_scores(view, public.rules.players, public.end != PLAYING, flaw)
    _agree(flaw, Key.STOCK, view.stock, public.stock)
    _agree(flaw, Key.STARTER, view.starter, public.starter)
    for seat in range(public.rules.players):
        _compare_seat(view, public, seat, flaw)
    if view.meld_count != ABSENT:
        _compare_melds(given, public, flaw)
    _agree(flaw, Key.SHOWN_BY, view.shown_by, public.shown_by)
    _agree(flaw, Key.END, view.end, public.end)
    _agree(flaw, Key.FINISHER, view.finisher, public.finisher)
    if public.end == PLAYING:
        _compare_turn(view.turn, public, flaw)


@kernel
def _take_as_given(view: PartialView, public: Public) -> None:
    """No history tells the match's standing or the others' scores, and tables differ on fines."""
    public.hand = given_or(view.hand, 0)
    for seat in range(public.rules.players):
        public.totals[seat] = given_or(view.totals[seat], public.totals[seat])
        public.scores[seat] = given_or(view.scores[seat], public.scores[seat])
        public.penalties[seat] = given_or(view.penalties[seat], public.penalties[seat])


@shared
def replay_view(
    fault: Address,
    apply: Address,
    view: PartialView,
    given: Public,
    history: tuple[Ints, Ints],
    table: Table,
    flaw: Flaw,
    scratch: Scratch,
) -> None:
    """Bring a newly laid table to the view's position. `given` has the melds that the view lists.

    The history is the seat of each atomic move, and the move.
    """
    (seats, moves), trace, public = history, new_trace(), table.public
    _check_order(public, seats, moves, flaw)
    trace_moves(trace, public, moves)
    for seat in range(public.rules.players):
        need_of(flaw, unaccounted(trace, seat) >= 0, ViewFault.OVERSPENT, seat)
    _add_own_rack(view, trace, flaw)
    if not flaw.fault:
        _deal_stand_ins(view, trace, table, flaw)
    if not flaw.fault:
        _play(fault, apply, view, moves, table, flaw, scratch)
        _compare(view, given, public, flaw)
        _take_as_given(view, public)
