"""The planes that both games share, from a seat's knowledge; and the state's hidden tiles."""

import numpy as np

from okey_env.core.state import (
    MAX_SEATS,
    PLAYING,
    Knowledge,
    Public,
    RuleSet,
    Table,
    known_of,
    left_seat,
    next_seat,
    own_rack,
    rack_of,
    same_side,
)
from okey_env.core.tiles import NO_TILE, TILES, Tiles, copies
from okey_env.encoding.layout import Bytes
from okey_env.encoding.shared import row_of
from okey_env.encoding.v2.planes import (
    HIDDEN_TILE,
    MIDDLE,
    NEAREST,
    WIDE,
    Board,
    Hidden,
    RulesRow,
    SeatRow,
)
from okey_env.jit import clear_struct, kernel, lowest
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import bytes_in

# The digits of `placed`: one for each seat's row, and then the melds'.
DIGITS = 3 ** np.arange(MAX_SEATS + 1)

_HIDDEN_BYTES = bytes_in(Hidden)
_hidden_in = inside(Hidden)


@kernel
def byte(number: int) -> int:
    return min(max(number, 0), 255)


@kernel
def wide(number: int) -> tuple[int, int]:
    number = min(max(number, 0), 256 * WIDE - 1)
    return number // WIDE, number % WIDE


@kernel
def signed(number: int) -> tuple[int, int]:
    return wide(number + MIDDLE * WIDE)


@kernel
def place_tiles(tiles: Tiles, digit: int, board: Board) -> None:
    rest = tiles.once
    while rest:
        board.placed[lowest(rest)] += DIGITS[digit] * copies(tiles, lowest(rest))
        rest &= rest - 1


@kernel
def _write_rules(rules: RuleSet, row: RulesRow) -> None:
    row.players, row.teams = rules.players, rules.teams
    row.last_discard, row.visible_discards = rules.last_discard, rules.visible_discards
    row.indicator_drawable, row.indicator_pair = rules.indicator_drawable, rules.indicator_pair
    row.max_turns, row.max_turns_rest = wide(rules.max_turns)
    row.start_points, row.start_points_rest = signed(rules.start_points)
    row.limit, row.limit_rest = signed(rules.limit)
    row.at_limit = rules.at_limit
    row.hands, row.hands_rest = wide(rules.hands)
    row.ace_high, row.show_after_draw = rules.ace_high, rules.show_after_draw
    row.one_colour, row.counted = rules.one_colour, rules.counted
    row.show_points, row.red_black_doubles = byte(rules.show_points), rules.red_black_doubles


@kernel
def _write_rules_101(rules: RuleSet, row: RulesRow) -> None:
    row.threshold, row.threshold_rest = wide(rules.threshold)
    row.min_pairs, row.raising = rules.min_pairs, rules.raising
    row.free_take, row.okey_swap = rules.free_take, rules.okey_swap
    row.layoff_limit, row.extra_pairs = byte(rules.layoff_limit), byte(rules.extra_pairs + 1)
    row.layoff_cap, row.layoff_cap_per = byte(rules.layoff_cap), rules.layoff_cap_per
    row.wait_after_opening, row.take_fine = rules.wait_after_opening, rules.take_fine
    row.playable_penalty, row.playable_penalty_rest = wide(rules.playable_penalty)
    row.okey_penalty, row.okey_penalty_rest = wide(rules.okey_penalty)
    row.unopened_penalty, row.unopened_penalty_rest = wide(rules.unopened_penalty)
    row.swap_fine, row.swap_fine_rest = wide(rules.swap_fine)
    row.bonus_points, row.bonus_points_rest = wide(rules.bonus_points)
    row.bonus_pairs, row.playable_swap = byte(rules.bonus_pairs), rules.playable_swap
    row.held_okey, row.in_one_go = rules.held_okey, rules.in_one_go
    row.finisher_doubles, row.stock_out = rules.finisher_doubles, rules.stock_out
    row.pairs_finish_doubles, row.max_multiplier = rules.pairs_finish_doubles, rules.max_multiplier


@kernel
def _write_seat(public: Public, observer: int, seat: int, row: SeatRow) -> None:
    row.present = 1
    row.to_move = seat == public.seat and public.end == PLAYING
    row.starter = seat == public.starter
    row.ally = same_side(public, observer, seat)
    row.showed = seat == public.shown_by
    row.rack_size, row.pile_size = public.rack_sizes[seat], public.pile_sizes[seat]
    row.total, row.total_rest = signed(public.totals[seat])


@kernel
def write_piles(knowledge: Knowledge, piles: Bytes) -> None:
    public, seat, filled = knowledge.public, knowledge.seat, np.uint64(0)
    for place in range(len(piles)):
        piles[place] = 0
    for _ in range(public.rules.players):
        size = min(np.uint64(public.pile_sizes[seat]), np.uint64(len(piles)) - filled)
        for height in range(size):
            tile = public.piles[seat, height]
            piles[filled + height] = HIDDEN_TILE if tile == NO_TILE else tile + 1
        filled += size
        seat = next_seat(public, seat)


@kernel
def write_board(knowledge: Knowledge, board: Board) -> None:
    public, observer, rack = knowledge.public, knowledge.seat, own_rack(knowledge)
    clear_struct(board)
    for tile in range(TILES):
        board.rack[tile] = copies(rack, tile)
    for seat in range(public.rules.players):
        row = row_of(public, observer, seat)
        _write_seat(public, observer, seat, board.seats[row])
        place_tiles(known_of(public, seat), row, board)
    turn, shown, left = board.turn, board.shown, left_seat(public, observer)
    turn.drawn, turn.over, turn.stock = public.drawn, public.end != PLAYING, public.stock
    turn.mover = public.seat - observer + (public.rules.players if public.seat < observer else 0)
    turn.number, turn.hand = byte(public.number), byte(public.hand)
    shown.indicator = public.indicator + 1
    shown.must_use = 0 if public.must_use == NO_TILE else public.must_use + 1
    if public.pile_sizes[left]:
        shown.offered = public.piles[left, public.pile_sizes[left] - 1] + 1
    _write_rules(public.rules, board.rules)
    _write_rules_101(public.rules, board.rules)


@kernel
def write_hidden(table: Table, state: Bytes) -> int:
    public, hidden = table.public, _hidden_in(state)
    clear_struct(hidden)
    hidden.mover[public.seat] = 1
    for seat in range(public.rules.players):
        row, rack = row_of(public, public.seat, seat), rack_of(table, seat)
        for tile in range(TILES):
            hidden.racks[row, tile] = copies(rack, tile)
    for depth in range(public.stock):
        hidden.stock[depth] = table.stock[public.stock - 1 - depth] + 1
    return _HIDDEN_BYTES


@kernel
def write_nearness(row: int, potential: float, state: Bytes) -> None:
    _hidden_in(state).nearness[row] = int(NEAREST * (1 + potential) + 0.5)
