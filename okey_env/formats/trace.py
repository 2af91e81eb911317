"""Where the tiles of a hand's moves came from, and a deal that those moves could follow.

A tile that a seat reveals is put down to its earliest unseen tile not yet accounted for, which is
the choice that can never make a later move impossible. Whether the moves are legal is not asked.
"""

from typing import Annotated

import numpy as np

from okey_env.core.deal import full_stock, rack_size, stock_size
from okey_env.core.moves import ADD, DISCARD, DRAW, LAY_RUN, LAY_SET, SHOW, SWAP, TAKE
from okey_env.core.state import MAX_MELDS, MAX_SEATS, SWAP_ALL, Public, Table, next_seat, rack_of
from okey_env.core.tiles import COLOURS, NO_TILE, OKEY, TILES, Tiles, copies, plus
from okey_env.core.unpacked_moves import UnpackedMove, new_unpacked, spell_move
from okey_env.formats.view_input.partial import (
    ABSENT,
    TileCounts,
    TileList,
    new_counts,
    push,
    tally,
)
from okey_env.jit import clear_struct, entry, kernel, on_stack
from okey_env.jit.structs import Array, Ints, Rows, Struct


class _Seat(Struct):
    dealt: int
    unseen: int  # how many tiles came to it unseen
    came: TileList  # those of them that are accounted for, in order
    known: TileCounts  # the tiles that all know it holds


class Trace(Struct):
    seats: Annotated[Rows[_Seat], _Seat, MAX_SEATS]
    drawers: TileList  # the seat that drew each tile of the stock
    offered: int
    melds: int
    # Each meld's size if it is a set from which one swap can free two okeys, and else 0.
    set_sizes: Annotated[Array, np.int8, MAX_MELDS]


new_trace, _new_list = on_stack(Trace), on_stack(TileList)


@kernel
def _part_with(seat: _Seat, tile: int) -> None:
    if seat.known.of[tile]:
        seat.known.of[tile] -= 1
    else:
        push(seat.came, tile)


@kernel
def _follow_move(trace: Trace, public: Public, move: UnpackedMove, mover: int) -> None:
    seat, kind = trace.seats[mover], move.kind
    for place in range(move.count):
        _part_with(seat, move.tiles[place])
    if kind == DISCARD:
        trace.offered = move.tiles[0]
    elif kind == DRAW and trace.drawers.count < stock_size(public.rules):
        push(trace.drawers, mover)
        seat.unseen += 1
    elif kind == DRAW:
        seat.known.of[public.indicator] += 1
    elif kind == TAKE and trace.offered != NO_TILE:
        seat.known.of[trace.offered] += 1
    elif kind == SHOW:
        _part_with(seat, public.indicator)
        seat.known.of[public.indicator] += 1
    elif LAY_RUN <= kind < ADD and trace.melds < MAX_MELDS:
        is_whole = kind == LAY_SET and public.rules.set_swap == SWAP_ALL
        trace.set_sizes[trace.melds] = 3 if is_whole else 0
        trace.melds += 1
    elif kind >= ADD and move.meld < trace.melds:
        size = trace.set_sizes[move.meld]
        if kind == SWAP:
            seat.known.of[OKEY] += max(size + move.count - COLOURS, 0) if size else 1
        trace.set_sizes[move.meld] = COLOURS if size else 0


@kernel
def trace_moves(trace: Trace, public: Public, moves: Ints) -> None:
    """Of `public` only the rules, the starter and the indicator are read."""
    clear_struct(trace)
    trace.offered, mover, move = NO_TILE, int(public.starter), new_unpacked()
    for seat in range(public.rules.players):
        dealt = rack_size(public.rules) + (seat == public.starter)
        trace.seats[seat].dealt = trace.seats[seat].unseen = dealt
    for place in range(len(moves)):
        spell_move(moves[place], move)
        _follow_move(trace, public, move, mover)
        mover = next_seat(public, mover) if move.kind == DISCARD else mover


@kernel
def unaccounted(trace: Trace, seat: int) -> int:
    """How many of a seat's tiles are not yet accounted for."""
    return trace.seats[seat].unseen - trace.seats[seat].came.count


@kernel
def add_hidden(trace: Trace, seat: int, held: TileCounts) -> None:
    """Account for the tiles of this rack that nobody else has seen."""
    for tile in range(TILES):
        for _ in range(held.of[tile] - trace.seats[seat].known.of[tile]):
            push(trace.seats[seat].came, tile)


@kernel
def _put_draws_last(seat: _Seat, draws: TileList) -> bool:
    """A drawable indicator is the one draw that all see, and so is not among these."""
    counts, drawn = new_counts(), seat.unseen - seat.dealt
    clear_struct(counts)
    tally(seat.came, counts, 1)
    for place in range(drawn):
        if place >= draws.count or counts.of[draws.tiles[place]] == 0:
            return False
        counts.of[draws.tiles[place]] -= 1
    seat.came.count = 0
    for tile in range(TILES):
        for _ in range(counts.of[tile]):
            push(seat.came, tile)
    for place in range(drawn):
        push(seat.came, draws.tiles[place])
    return True


@kernel
def put_deal(trace: Trace, table: Table, viewer: int, draws: TileList) -> bool:
    """Note the racks as dealt and the tiles drawn. False if the viewer had other draws."""
    rules = table.public.rules
    if draws.count != ABSENT and not _put_draws_last(trace.seats[viewer], draws):
        return False
    for seat in range(rules.players):
        came, rack, arrived = trace.seats[seat].came, Tiles(0, 0), trace.seats[seat].dealt
        for place in range(arrived):
            rack = plus(rack, 1 << came.tiles[place])
        table.dealt_once[seat], table.dealt_twice[seat] = rack
        for draw in range(trace.drawers.count):
            if trace.drawers.tiles[draw] == seat:
                place = full_stock(rules) - 1 - draw
                table.stock[place], arrived = came.tiles[arrived], arrived + 1
    return True


@entry
def invent_deal(
    tables: Rows[Table], moves: Ints, viewer: int, draws: Ints, has_draws: bool
) -> None:
    """Write into the table a deal from which these moves lead to it."""
    table, trace, held, own = tables[0], new_trace(), new_counts(), _new_list()
    trace_moves(trace, table.public, moves)
    for seat in range(table.public.rules.players):
        for tile in range(TILES):
            held.of[tile] = copies(rack_of(table, seat), tile)
        add_hidden(trace, seat, held)
    own.count = 0 if has_draws else ABSENT
    for place in range(len(draws)):
        push(own, draws[place])
    put_deal(trace, table, viewer, own)
