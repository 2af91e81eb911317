"""Which tiles of a table's stock a seat drew."""

from collections.abc import Sequence

from okey_env.core.moves import DISCARD, DRAW
from okey_env.core.state import Table
from okey_env.core.tiles import NO_TILE
from okey_env.formats.record_form import stock_size
from okey_env.notation.moves import Move
from okey_env.rules import Rules


def _places_drawn(rules: Rules, table: Table, moves: Sequence[Move], seat: int) -> list[int]:
    """Where in the table's stock this seat's draws lay."""
    mover, place, places = int(table.public.starter), stock_size(rules), []
    for kind in [move.kind for move in moves]:
        if kind == DISCARD:
            mover = (mover + 1) % rules.players
        elif kind == DRAW:
            place -= 1
            if mover == seat:
                places.append(place + rules.indicator_drawable)
    return places


def draws_of(rules: Rules, table: Table, moves: Sequence[Move], seat: int) -> list[int] | None:
    """The tiles that a seat drew from the stock, in order, if the table knows them."""
    stock = table.stock.tolist()
    tiles = [stock[place] for place in _places_drawn(rules, table, moves, seat)]
    return None if NO_TILE in tiles else tiles


def put_draws(
    rules: Rules, table: Table, moves: Sequence[Move], seat: int, tiles: Sequence[int] | None
) -> None:
    """Make these the only draws that the table knows."""
    table.stock[table.public.stock :] = NO_TILE
    if tiles:
        table.stock[_places_drawn(rules, table, moves, seat)] = tiles
