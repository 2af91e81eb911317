"""The positions that a draw could have led to, each with its weight in the draw's luck."""

from typing import Annotated

import numpy as np

from okey_env.core.state import MAX_SEATS, MAX_STOCK, Public, Table, rack_of
from okey_env.core.tiles import Tiles, copies, minus, plus, size
from okey_env.jit import entry, kernel, lowest
from okey_env.jit.structs import Array, Int32, Ints, Rows, Struct

FEATURES = 20
# A look-up is much quicker than a division.
_PERCENT_OF_ONE = 100 / np.arange(MAX_STOCK + 1).clip(min=1)


class Position(Struct):
    """A table at which the seat to move has just drawn `tile`.

    Its rack and the stock are read from here and never from the table: that the features know
    nothing of the true tile is what keeps the luck's mean at zero.
    """

    table: Int32
    tile: Int32
    rack_once: int
    rack_twice: int
    stock_once: int
    stock_twice: int
    weight: float
    features: Annotated[Array, np.int16, MAX_SEATS, FEATURES]


@kernel
def mover_rack(position: Position) -> Tiles:
    return Tiles(position.rack_once, position.rack_twice)


@kernel
def stock_left(position: Position) -> Tiles:
    return Tiles(position.stock_once, position.stock_twice)


@kernel
def percent(part: int, whole: int) -> int:
    return int(part * _PERCENT_OF_ONE[whole])


@kernel
def seats_to_wait(public: Public, seat: int) -> int:
    """The seats that play between the mover and this one."""
    return seat - public.seat - 1 + (0 if seat > public.seat else public.rules.players)


@kernel
def _shuffled_stock(table: Table) -> Tiles:
    """A drawable indicator is left out, since its place is no matter of chance."""
    stock = Tiles(0, 0)
    for place in range(int(table.public.rules.indicator_drawable), table.public.stock):
        stock = plus(stock, 1 << table.stock[place])
    return stock


@kernel
def _fill(position: Position, table: int, tile: int, rack: Tiles, stock: Tiles) -> None:
    position.table, position.tile = table, tile
    position.rack_once, position.rack_twice = rack
    position.stock_once, position.stock_twice = stock


@entry
def list_as_they_stand(tables: Rows[Table], which: Ints, positions: Rows[Position]) -> int:
    """One position for each table, whose mover has its extra tile. Returns their number."""
    for row in range(len(which)):
        table = tables[which[row]]
        rack = rack_of(table, table.public.seat)
        _fill(positions[row], which[row], lowest(rack.once), rack, _shuffled_stock(table))
        positions[row].weight = 1.0
    return len(which)


@entry
def list_draws(tables: Rows[Table], which: Ints, positions: Rows[Position]) -> int:
    """For tables that have just drawn: every tile that could have come. Returns their number.

    Nobody knows the stock's order, so each of its tiles was as likely, whatever the agents did.
    The weights give the value of the tile that came, less the mean value of them all.
    """
    listed = 0
    for row in range(len(which)):
        table = tables[which[row]]
        if table.public.stock < table.public.rules.indicator_drawable:
            continue
        drawn = table.stock[table.public.stock]
        rack = minus(rack_of(table, table.public.seat), 1 << drawn)
        stock = plus(_shuffled_stock(table), 1 << drawn)
        tiles = stock.once
        while tiles:
            tile, position = lowest(tiles), positions[listed]
            _fill(position, which[row], tile, plus(rack, 1 << tile), minus(stock, 1 << tile))
            position.weight = (tile == drawn) - copies(stock, tile) / size(stock)
            listed += 1
            tiles &= tiles - 1
    return listed
