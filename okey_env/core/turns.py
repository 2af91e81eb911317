"""The beginning and the end of a turn, which both games share."""

from okey_env.core.faults import Fault
from okey_env.core.moves import DRAW, PASS
from okey_env.core.state import (
    END_FINISH,
    END_STOCK,
    END_TURN_LIMIT,
    HIGH,
    LOW,
    PLAYING,
    Public,
    Table,
    known_of,
    left_seat,
    next_seat,
    offered_tile,
    rack_of,
    seen,
    set_known,
    set_rack,
    set_seen,
    tracks_turn,
)
from okey_env.core.tiles import NO_TILE, Tiles, joined, minus, plus, size, without
from okey_env.jit import kernel


@kernel
def start_fault(public: Public, kind: int) -> int:
    """What stands against a DRAW, a TAKE or a PASS in either game."""
    if public.drawn:
        return Fault.ALREADY_DRAWN
    if kind == DRAW and public.stock == 0:
        return Fault.STOCK_EMPTY
    if kind == PASS and public.stock > 0:
        return Fault.CANNOT_PASS
    return Fault.NONE


@kernel
def blind_start(public: Public) -> int:
    """The move of a seat that does not take."""
    return DRAW if public.stock > 0 else PASS


@kernel
def receive(table: Table, tiles: Tiles, openly: bool) -> None:
    public, seat = table.public, table.public.seat
    set_rack(table, seat, joined(rack_of(table, seat), tiles))
    public.rack_sizes[seat] += size(tiles)
    if openly:
        set_known(public, seat, joined(known_of(public, seat), tiles))


@kernel
def part_with(table: Table, tiles: Tiles) -> None:
    public, seat = table.public, table.public.seat
    set_rack(table, seat, without(rack_of(table, seat), tiles))
    set_known(public, seat, without(known_of(public, seat), tiles))
    public.rack_sizes[seat] -= size(tiles)


@kernel
def draw(table: Table) -> None:
    public = table.public
    public.stock -= 1
    public.drawn = True
    is_indicator = public.rules.indicator_drawable and public.stock == 0
    receive(table, Tiles(1 << table.stock[public.stock], 0), is_indicator)


@kernel
def take(table: Table) -> None:
    public = table.public
    bit = 1 << offered_tile(public)
    public.pile_sizes[left_seat(public, public.seat)] -= 1
    set_seen(public, minus(seen(public), bit))
    public.taken[public.seat] |= bit
    public.drawn = True
    receive(table, Tiles(bit, 0), True)


@kernel
def forget_turn(public: Public) -> None:
    """Clear what the seat to move has laid in this turn, as far as it limits later moves."""
    public.opening = public.opened_now = False
    public.must_use, public.adds, public.new_melds = NO_TILE, 0, 0
    for index in range(public.meld_count if tracks_turn(public.rules) else 0):
        public.grown[index, LOW] = public.grown[index, HIGH] = 0


@kernel
def discard(table: Table, tile: int) -> None:
    """Put the tile on the pile and pass the turn on, ending the hand if that was its last."""
    public, seat = table.public, table.public.seat
    part_with(table, Tiles(1 << tile, 0))
    public.piles[seat, public.pile_sizes[seat]] = tile
    public.pile_sizes[seat] += 1
    set_seen(public, plus(seen(public), 1 << tile))
    public.number += 1
    public.seat = next_seat(public, seat)
    public.drawn = False
    forget_turn(public)
    if public.end != PLAYING:
        return
    if public.stock == 0 and not public.rules.last_discard:
        public.end = END_STOCK
    elif public.number >= public.rules.max_turns:
        public.end = END_TURN_LIMIT


@kernel
def finish(table: Table, tile: int) -> None:
    part_with(table, Tiles(1 << tile, 0))
    table.public.opening = False
    table.public.finisher = table.public.seat
    table.public.end = END_FINISH
