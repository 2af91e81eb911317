"""A view as its caller gives it: in numbers, unchecked, and with any part left out."""

from typing import Annotated

import numpy as np

from okey_env.core.state import MAX_MELDS, MAX_SEATS
from okey_env.core.tiles import NO_TILE, TILES, Tiles, plus
from okey_env.core.unpacked_moves import UnpackedMove
from okey_env.jit import kernel, on_stack
from okey_env.jit.structs import Array, Rows, Struct

ABSENT = -(1 << 62)
TILE_COUNT = 2 * TILES
# Room for every tile and a few more, in whole words.
LIST_ROOM = 112
MAX_HISTORY = 10_000


class TileList(Struct):
    count: int
    tiles: Annotated[Array, np.int8, LIST_ROOM]


class PartialTurn(Struct):
    seat: int
    number: int
    drawn: int
    must_use: int
    opening: int
    opened_now: int
    adds: int
    melds: int
    grown_low: Annotated[Array, np.int64, MAX_MELDS]  # by meld
    grown_high: Annotated[Array, np.int64, MAX_MELDS]


class PartialView(Struct):
    """The keys of a view's JSON form, but for its rules and history. Any number may be ABSENT."""

    seat: int
    indicator: int
    rack: TileList
    stock: int
    piles: Annotated[Rows[TileList], TileList, MAX_SEATS]
    meld_count: int
    melds: Annotated[Rows[UnpackedMove], UnpackedMove, MAX_MELDS]
    starter: int
    rack_sizes: Annotated[Array, np.int64, MAX_SEATS]
    known: Annotated[Rows[TileList], TileList, MAX_SEATS]
    opened: Annotated[Array, np.int64, MAX_SEATS]
    opening_worth: Annotated[Array, np.int64, MAX_SEATS]
    penalties: Annotated[Array, np.int64, MAX_SEATS]
    shown_by: int
    totals: Annotated[Array, np.int64, MAX_SEATS]
    hand: int
    turn: PartialTurn
    draws: TileList
    end: int
    finisher: int
    scores: Annotated[Array, np.int64, MAX_SEATS]


class TileCounts(Struct):
    of: Annotated[Array, np.int32, TILES]


new_counts = on_stack(TileCounts)


def put_tiles(listed: TileList, tiles: list[int]) -> None:
    """Those that it has no room for are only counted."""
    listed.count, listed.tiles[: len(tiles)] = len(tiles), tiles[:LIST_ROOM]


@kernel
def given_or(value: int, default: int) -> int:
    return default if value == ABSENT else value


@kernel
def push(tiles: TileList, tile: int) -> None:
    """A full list only counts it."""
    if tiles.count < LIST_ROOM:
        tiles.tiles[tiles.count] = tile
    tiles.count += 1


@kernel
def holds(tiles: TileList, tile: int) -> bool:
    for place in range(tiles.count):
        if tiles.tiles[place] == tile:
            return True
    return False


@kernel
def tally(tiles: TileList, counts: TileCounts, each: int) -> None:
    for place in range(tiles.count):
        if tiles.tiles[place] != NO_TILE:
            counts.of[tiles.tiles[place]] += each


@kernel
def heap_of(tiles: TileList) -> Tiles:
    """Without hidden tiles and third copies."""
    heap = Tiles(0, 0)
    for place in range(tiles.count):
        heap = plus(heap, 0 if tiles.tiles[place] == NO_TILE else 1 << tiles.tiles[place])
    return heap


@kernel
def piled(view: PartialView, players: int) -> int:
    tiles = 0
    for seat in range(players):
        tiles += view.piles[seat].count
    return tiles
