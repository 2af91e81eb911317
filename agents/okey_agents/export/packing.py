"""From the kernels' rules, moves and tables to the numbers that a caller reads."""

from okey_agents.export.unpacking import DEFAULTS, PLACES, RULE_BYTES
from okey_agents.export.wire import Hand, Options, Record, bytes_at, ints_at, moves_at
from okey_env.core.deal import full_stock, places_drawn, stock_size
from okey_env.core.groups import Groups
from okey_env.core.moves import DISCARD, move_kind
from okey_env.core.state import (
    HIGH,
    LOW,
    MAX_MELDS,
    NO_SEAT,
    PLAYING,
    Knowledge,
    Public,
    RuleSet,
    Table,
    known_of,
    next_seat,
    own_rack,
    tracks_turn,
)
from okey_env.core.tiles import Tiles, minus
from okey_env.core.unpacked_moves import UnpackedMove, spell_meld, spell_move
from okey_env.formats.view_input.faults import tile_word
from okey_env.formats.view_input.partial import ABSENT, PartialTurn, PartialView, TileList, push
from okey_env.jit import clear_struct, kernel, lowest
from okey_env.jit.addresses import Address
from okey_env.jit.intrinsics import address_of
from okey_env.jit.structs import Ints
from okey_env.options import OPTIONS

_GAME = list(OPTIONS).index("game")


@kernel
def write_rules(rules: RuleSet, options: Options) -> None:
    """The game, and the options that differ from its defaults."""
    values = ints_at(address_of(options), (len(PLACES),))
    held = bytes_at(address_of(rules), (RULE_BYTES,))
    for option in range(len(values)):
        offset, size = PLACES[option]
        value = held[offset + size - 1] + 0
        for byte in range(size - 2, -1, -1):
            value = value << 8 | held[offset + byte] & 255
        is_default = value == DEFAULTS[rules.game, option] and option != _GAME
        values[option] = ABSENT if is_default else value


@kernel
def _name_tiles(move: UnpackedMove, seat: int, indicator: int) -> None:
    move.seat = seat
    for place in range(move.count):
        move.tiles[place] = tile_word(move.tiles[place], indicator)


@kernel
def write_move(packed: int, seat: int, indicator: int, move: UnpackedMove) -> None:
    spell_move(packed, move)
    _name_tiles(move, seat, indicator)


@kernel
def write_history(hand: Hand, history: Address) -> None:
    public, moves = hand.table.public, moves_at(history, (hand.move_count,))
    seat = public.starter + 0
    for place in range(hand.move_count):
        write_move(hand.moves[place], seat, public.indicator, moves[place])
        if move_kind(hand.moves[place]) == DISCARD:
            seat = next_seat(public, seat)


@kernel
def name_groups(groups: Groups, indicator: int) -> None:
    for index in range(groups.count):
        group = groups.groups[index]
        for place in range(group.count):
            group.tiles[place] = tile_word(group.tiles[place], indicator)


@kernel
def _write_heap(heap: Tiles, indicator: int, tiles: TileList) -> None:
    tiles.count = 0
    while heap.once:
        push(tiles, tile_word(lowest(heap.once), indicator))
        heap = minus(heap, heap.once & -heap.once)


@kernel
def _write_seat(public: Public, seat: int, view: PartialView) -> None:
    view.piles[seat].count = 0
    for place in range(public.pile_sizes[seat]):
        push(view.piles[seat], tile_word(public.piles[seat, place], public.indicator))
    _write_heap(known_of(public, seat), public.indicator, view.known[seat])
    view.rack_sizes[seat], view.opened[seat] = public.rack_sizes[seat], public.opened[seat]
    view.opening_worth[seat] = public.opening_worth[seat]
    view.penalties[seat], view.totals[seat] = public.penalties[seat], public.totals[seat]
    view.scores[seat] = ABSENT if public.end == PLAYING else public.scores[seat]


@kernel
def _write_turn(public: Public, turn: PartialTurn) -> None:
    turn.seat, turn.number, turn.drawn = public.seat, public.number, public.drawn
    turn.opening, turn.opened_now, turn.adds = public.opening, public.opened_now, public.adds
    turn.must_use = tile_word(public.must_use, public.indicator)
    turn.melds = public.new_melds if tracks_turn(public.rules) else ABSENT
    for meld in range(MAX_MELDS):
        turn.grown_low[meld] = public.grown[meld, LOW]
        turn.grown_high[meld] = public.grown[meld, HIGH]


@kernel
def write_view(knowledge: Knowledge, view: PartialView) -> None:
    """All but its draws. It gets no table, and so can tell nothing that is hidden."""
    public, indicator = knowledge.public, knowledge.public.indicator
    clear_struct(view)
    view.seat, view.indicator, view.stock = knowledge.seat, indicator, public.stock
    view.starter, view.shown_by, view.hand = public.starter, public.shown_by, public.hand
    view.end, view.finisher = public.end, ABSENT if public.finisher == NO_SEAT else public.finisher
    view.meld_count, view.draws.count = public.meld_count, ABSENT
    _write_heap(own_rack(knowledge), indicator, view.rack)
    _write_turn(public, view.turn)
    for seat in range(public.rules.players):
        _write_seat(public, seat, view)
    for index in range(public.meld_count):
        meld = public.melds[index]
        spell_meld(meld.kind, meld.base, meld.size, meld.real, view.melds[index])
        _name_tiles(view.melds[index], meld.seat, indicator)


@kernel
def write_draws(table: Table, seat: int, moves: Ints, draws: TileList) -> None:
    """The tiles that the seat has drawn. It overwrites `moves` as it works."""
    public, rules = table.public, table.public.rules
    stock, turns = full_stock(rules), seat - public.starter
    draws.count = 0
    for index in range(places_drawn(moves, stock, rules.players, turns % rules.players, moves)):
        push(draws, tile_word(table.stock[moves[index]], public.indicator))


@kernel
def _write_standing(hand: Hand, record: Record) -> None:
    """Only in a match, or where it is not that of a first hand."""
    public = hand.table.public
    is_told = hand.in_match or public.hand != 0
    for seat in range(public.rules.players):
        is_told |= public.totals[seat] != public.rules.start_points
    record.hand = public.hand if is_told else ABSENT
    for seat in range(public.rules.players):
        record.totals[seat] = public.totals[seat] if is_told else ABSENT
        record.seating[seat] = public.seating[seat] if is_told else ABSENT


@kernel
def write_record(hand: Hand, record: Record) -> None:
    table, public, rules, deal = hand.table, hand.table.public, hand.table.public.rules, record.deal
    clear_struct(record)
    write_rules(rules, record.rules)
    deal.starter, deal.indicator = public.starter, public.indicator
    for place in range(stock_size(rules) - 1, -1, -1):
        push(deal.stock, tile_word(table.stock[place + rules.indicator_drawable], deal.indicator))
    for seat in range(rules.players):
        dealt = Tiles(table.dealt_once[seat], table.dealt_twice[seat])
        _write_heap(dealt, deal.indicator, deal.racks[seat])
        record.scores[seat] = ABSENT if public.end == PLAYING else public.scores[seat]
    record.move_count, record.end = hand.move_count, public.end
    record.finisher = ABSENT if public.finisher == NO_SEAT else public.finisher
    _write_standing(hand, record)
