"""From a partial view to the seat's knowledge, or to the reason why no hand could lead there."""

from okey_env.core.calls import call_has_way_out
from okey_env.core.deal import lay_table
from okey_env.core.knowledge import determinize, know
from okey_env.core.state import (
    HIGH,
    LOW,
    SEE_ALL,
    Knowledge,
    Public,
    RuleSet,
    Table,
    own_rack,
    seen,
    set_known,
    set_seen,
)
from okey_env.core.tiles import NO_TILE, OKEY_BIT, joined
from okey_env.formats.view_input.checks import check_position
from okey_env.formats.view_input.defaults import fill_in, has_other
from okey_env.formats.view_input.faults import Flaw, Key, ViewFault, need, need_of, tile_word
from okey_env.formats.view_input.from_history import replay_view
from okey_env.formats.view_input.partial import PartialView, given_or, heap_of
from okey_env.formats.view_input.ranges import check_ranges, within
from okey_env.jit import clear_struct, copy_struct, kernel
from okey_env.jit.addresses import Address
from okey_env.jit.structs import Ints, Scratch, Struct
from okey_env.okey101.melds import meld_tiles


class Referee(Struct):
    """A game's kernels. Only 101 has turns that can lack a way out."""

    fault: Address
    apply: Address
    has_way_out: Address


class Reading(Struct):
    given: PartialView
    flaw: Flaw
    rules: RuleSet
    knowledge: Knowledge
    table: Table  # with a history: where it led, with stand-ins for the hidden tiles


@kernel
def _write_seat(view: PartialView, seat: int, public: Public) -> None:
    pile, known = view.piles[seat], heap_of(view.known[seat])
    public.seating[seat], public.pile_sizes[seat] = seat, pile.count
    for place in range(pile.count):
        public.piles[seat, place] = pile.tiles[place]
    set_seen(public, joined(seen(public), heap_of(pile)))
    set_known(public, seat, known)
    # Any other known tile can only have been taken. Without a history no more can be told.
    public.taken[seat] = known.once & ~(OKEY_BIT | 1 << view.indicator)
    public.rack_sizes[seat], public.opened[seat] = view.rack_sizes[seat], view.opened[seat]
    public.opening_worth[seat] = view.opening_worth[seat]
    public.penalties[seat], public.totals[seat] = view.penalties[seat], view.totals[seat]
    public.scores[seat] = given_or(view.scores[seat], 0)


@kernel
def _write(view: PartialView, knowledge: Knowledge) -> None:
    public, turn = knowledge.public, view.turn
    knowledge.seat, (knowledge.rack_once, knowledge.rack_twice) = view.seat, heap_of(view.rack)
    public.indicator, public.stock, public.starter = view.indicator, view.stock, view.starter
    public.shown_by, public.hand = view.shown_by, view.hand
    public.end, public.finisher = view.end, view.finisher
    public.seat, public.number, public.drawn = turn.seat, turn.number, turn.drawn == 1
    public.opening, public.opened_now = turn.opening == 1, turn.opened_now == 1
    public.must_use, public.adds, public.new_melds = turn.must_use, turn.adds, turn.melds
    for seat in range(public.rules.players):
        _write_seat(view, seat, public)
    for index in range(public.meld_count):
        set_seen(public, joined(seen(public), meld_tiles(public, public.melds[index])))
        public.grown[index, LOW] = turn.grown_low[index]
        public.grown[index, HIGH] = turn.grown_high[index]


@kernel
def _without_history(referee: Referee, reading: Reading, scratch: Scratch) -> None:
    view, flaw, knowledge = reading.given, reading.flaw, reading.knowledge
    public = knowledge.public
    fill_in(view, public)
    check_position(view, public, flaw)
    if flaw.fault:
        return
    _write(view, knowledge)
    if (public.must_use != NO_TILE or public.opening) and public.seat == view.seat:
        goes_on = call_has_way_out(referee.has_way_out, public, own_rack(knowledge), scratch)
        need(flaw, goes_on or public.must_use != NO_TILE, ViewFault.OPENING_DEAD_END)
        need_of(flaw, goes_on, ViewFault.TAKE_DEAD_END, tile_word(public.must_use, view.indicator))
    if public.rules.visible_discards != SEE_ALL:
        # A server may send piles whole. The seat is told no more than the rules let it see.
        determinize(knowledge, 0, reading.table)
        know(reading.table, view.seat, knowledge)


@kernel
def know_view(
    referee: Referee, reading: Reading, seats: Ints, moves: Ints, scratch: Scratch
) -> None:
    """Given the view, the rules and a flaw that is clear. The history may be empty."""
    view, flaw, public = reading.given, reading.flaw, reading.knowledge.public
    clear_struct(reading.knowledge)
    copy_struct(public.rules, reading.rules)
    check_ranges(view, public, flaw)
    if len(moves):
        within(flaw, Key.HISTORY, seats[0], 0, public.rules.players - 1)
        for seat in range(public.rules.players):
            need(flaw, not has_other(public, seat), ViewFault.OTHER_WITH_HISTORY)
    if flaw.fault:
        return
    if len(moves):
        table = reading.table
        lay_table(table, reading.rules, seats[0], view.indicator)
        replay_view(
            referee.fault, referee.apply, view, public, (seats, moves), table, flaw, scratch
        )
        know(table, view.seat, reading.knowledge)
    else:
        _without_history(referee, reading, scratch)
