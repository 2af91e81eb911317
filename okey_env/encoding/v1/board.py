"""The planes that both games share, from a seat's knowledge; and the state's hidden tiles."""

import numpy as np

from okey_env.core.state import (
    CLASSIC,
    MAX_PILE,
    MAX_SEATS,
    PLAYING,
    Knowledge,
    Public,
    RuleSet,
    Table,
    same_side,
)
from okey_env.core.tiles import NO_TILE, has
from okey_env.encoding.layout import Bytes
from okey_env.encoding.shared import row_of
from okey_env.encoding.v1.planes import Board, Hidden, RulesRow, SeatRow
from okey_env.jit import clear_struct, kernel, lowest
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import bytes_in

LARGEST_RACK = 22
# By the number of tiles on top of it.
NEARNESS_TO_TOP = (1 / np.arange(1, MAX_PILE + 1)).astype(np.float32)

_HIDDEN_BYTES = bytes_in(Hidden)
_board_in, _hidden_in = inside(Board), inside(Hidden)


@kernel
def squash(value: int, half: int) -> float:
    """Any number into (-1, 1), keeping its order, with `half` at 0.5."""
    return value / (abs(value) + half)


@kernel
def halves(twice: int, tile: int) -> float:
    """The copies of a tile that is there, over two."""
    return 1.0 if has(twice, tile) else 0.5


@kernel
def _total(rules: RuleSet, points: int) -> float:
    return squash(points, 20 if rules.game == CLASSIC else 500)


@kernel
def _write_rules(rules: RuleSet, row: RulesRow) -> None:
    row.players = rules.players / MAX_SEATS
    row.teams = rules.teams
    row.last_discard = rules.last_discard
    row.indicator_drawable = rules.indicator_drawable
    row.indicator_pair = rules.indicator_pair
    row.visible_discards = rules.visible_discards / 2
    row.max_turns = squash(rules.max_turns, 32)
    row.ace_high = rules.ace_high
    row.show_after_draw = rules.show_after_draw
    row.one_colour = rules.one_colour / 2
    row.counted = rules.counted
    row.threshold = squash(rules.threshold, 101)
    row.min_pairs = rules.min_pairs / 10
    row.raising = rules.raising / 2
    row.free_take = rules.free_take
    row.okey_swap = rules.okey_swap
    row.layoff_limit = squash(rules.layoff_limit, 4)
    row.playable_penalty = squash(rules.playable_penalty, 101)
    row.okey_penalty = squash(rules.okey_penalty, 101)
    row.unopened_penalty = squash(rules.unopened_penalty, 101)
    row.finisher_doubles = rules.finisher_doubles
    row.start_points = _total(rules, rules.start_points)
    row.limit = _total(rules, rules.limit)
    row.at_limit = rules.at_limit
    row.hands = squash(rules.hands, 8)


@kernel
def _write_seat(public: Public, observer: int, seat: int, row: SeatRow) -> None:
    row.present = 1
    row.to_move = seat == public.seat and public.end == PLAYING
    row.starter = seat == public.starter
    row.ally = same_side(public, observer, seat)
    row.showed = seat == public.shown_by
    row.rack_size = public.rack_sizes[seat] / LARGEST_RACK
    row.pile_size = squash(public.pile_sizes[seat], 8)
    row.total = _total(public.rules, public.totals[seat])


@kernel
def _write_tiles_of(public: Public, seat: int, row: int, board: Board) -> None:
    met, height = 0, public.pile_sizes[seat]
    for depth in range(height):
        tile = public.piles[seat, height - 1 - depth]
        if tile == NO_TILE:
            continue
        if has(met, tile):
            board.pile_twins[tile] = NEARNESS_TO_TOP[depth]
        else:
            board.piles[row, tile] = NEARNESS_TO_TOP[depth]
        met |= 1 << tile
    tiles = public.taken[seat] | public.known_once[seat]
    while tiles:
        tile = lowest(tiles)
        tiles &= tiles - 1
        board.taken[row, tile] = has(public.taken[seat], tile)
        held = has(public.known_once[seat], tile)
        board.known[row, tile] = held * halves(public.known_twice[seat], tile)


@kernel
def write_board(knowledge: Knowledge, observation: Bytes) -> None:
    public, board = knowledge.public, _board_in(observation)
    clear_struct(board)
    tiles = knowledge.rack_once
    while tiles:
        board.rack[lowest(tiles)] = halves(knowledge.rack_twice, lowest(tiles))
        tiles &= tiles - 1
    board.indicator[public.indicator] = 1
    for seat in range(public.rules.players):
        row = row_of(public, knowledge.seat, seat)
        _write_seat(public, knowledge.seat, seat, board.seats[row])
        _write_tiles_of(public, seat, row, board)
    turn = board.turn
    turn.drawn = public.drawn
    turn.over = public.end != PLAYING
    turn.stock = squash(public.stock, 16)
    turn.number = squash(public.number, 32)
    turn.hand = squash(public.hand, 8)
    _write_rules(public.rules, board.rules)


@kernel
def write_nearness(row: int, potential: float, state: Bytes) -> None:
    _hidden_in(state).nearness[row] = potential


@kernel
def write_hidden(table: Table, state: Bytes) -> int:
    public, hidden = table.public, _hidden_in(state)
    clear_struct(hidden)
    hidden.mover[public.seat] = 1
    for seat in range(public.rules.players):
        row, tiles = row_of(public, public.seat, seat), table.rack_once[seat]
        while tiles:
            hidden.racks[row, lowest(tiles)] = halves(table.rack_twice[seat], lowest(tiles))
            tiles &= tiles - 1
    met = 0
    for depth in range(public.stock):
        tile = table.stock[public.stock - 1 - depth]
        hidden.stock[int(has(met, tile)), tile] = NEARNESS_TO_TOP[depth]
        met |= 1 << tile
    return _HIDDEN_BYTES
