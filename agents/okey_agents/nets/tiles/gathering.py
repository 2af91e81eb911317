"""The tile net's inputs from rows of bytes, compiled: in torch they cost more than its layers."""

from typing import Annotated

import numpy as np

from okey_agents.nets.tiles.planes import (
    DERIVED,
    HELD,
    OFFERED,
    READ,
    RUN_OUTS,
    SET_OUTS,
    operations,
)
from okey_env.core.state import MAX_SEATS
from okey_env.core.tiles import ALL_TILES, TILES, Tiles, has
from okey_env.encoding.layout import ByteGrid, Bytes
from okey_env.encoding.v2.board import DIGITS
from okey_env.jit import count, entry, kernel, lowest, on_stack
from okey_env.jit.structs import Array, FloatGrid, Floats, IntGrid, Ints, Rows, Struct

# For a byte of `placed`: the copies that it places in all, and those in the next seat's rack.
PLACED = np.array([sum(byte // DIGITS % 3) for byte in range(256)])
NEXT_HOLDS = np.arange(256) // DIGITS[1] % 3
_READ, _DERIVED = len(READ), len(DERIVED)
_MOST_INPUTS = 128
_patterns, _meld_faces = operations(kernel)


class Places(Struct):
    """Where things lie in a row of bytes, and what else the reading depends on."""

    rack: int
    placed: int
    piles: int
    pile_room: int
    pile_sizes: int
    seat_width: int
    players: int
    drawn: int
    indicator: int
    offered: int
    melds: int
    meld_rows: int
    hints: int
    hint_rows: int
    hint_width: int
    run_starts: int  # the faces with which a run may begin
    with_outs: int  # ALL_TILES if the faces that would complete a meld get rows too, or else 0


class _Chosen(Struct):
    """Each input's two planes, side by side, so that counting can be vectorised."""

    planes: Annotated[Array, np.int64, 2, _MOST_INPUTS]


_new_chosen = on_stack(_Chosen)


@kernel
def _bit(byte: int) -> int:
    """Of a byte that holds a tile + 1. Any bytes may be given, so nothing is indexed by them."""
    return (1 << (byte & 63) >> 1) & ALL_TILES


@kernel
def _seen_again(seen: Tiles, bit: int) -> Tiles:
    return Tiles(seen.once | bit, seen.twice | seen.once & bit)


@kernel
def _read_row(row: Bytes, at: Places, planes: Ints) -> None:
    held = doubled = spare = next_holds = once = twice = 0
    for tile in range(TILES):
        copies, placed = row[at.rack + tile], row[at.placed + tile]
        # A taken tile is both in the rack and in its own digit of `placed`.
        known = copies + PLACED[placed] - placed % 3
        held, doubled = held | (copies > 0) << tile, doubled | (copies > 1) << tile
        once, twice = once | (known > 0) << tile, twice | (known > 1) << tile
        next_holds |= (NEXT_HOLDS[placed] > 0) << tile
    rest = held
    for rank in range(min(count(held), at.hint_rows)):
        spare |= (rest & -rest) * (row[at.hints + rank * at.hint_width] > 0)
        rest &= rest - 1
    seen, first = _seen_again(Tiles(once, twice), _bit(row[at.indicator])), 0
    own_pile = next_pile = left_pile = playable = frees_okey = 0
    for seat in range(MAX_SEATS):
        pile, end = 0, min(first + row[at.pile_sizes + seat * at.seat_width], at.pile_room)
        for place in range(at.piles + first, at.piles + end):
            pile, seen = pile | _bit(row[place]), _seen_again(seen, _bit(row[place]))
        own_pile, next_pile = own_pile | pile * (seat == 0), next_pile | pile * (seat == 1)
        left_pile, first = left_pile | pile * (seat + 1 == row[at.players]), end
    for place in range(at.melds, at.melds + 3 * at.meld_rows, 3):
        if row[place]:
            fits, frees = _meld_faces(row[place], row[place + 1], row[place + 2])
            playable, frees_okey = playable | fits, frees_okey | frees
    offered = 0 if row[at.drawn] else _bit(row[at.offered])
    held, doubled = _seen_again(Tiles(held, doubled), offered).once, doubled | held & offered
    unseen, both_unseen = ALL_TILES & ~seen.twice, ALL_TILES & ~seen.once
    planes[0], planes[1], planes[2], planes[3] = held, doubled, offered, spare
    planes[4], planes[5], planes[6], planes[7] = unseen, both_unseen, own_pile, next_pile
    planes[8], planes[9], planes[10], planes[11] = left_pile, next_holds, playable, frees_okey
    derived = _patterns(held, doubled, spare, unseen, both_unseen, at.run_starts)
    for index in range(_DERIVED):
        planes[_READ + index] = derived[index]
    planes[_READ + _DERIVED] = 0


@kernel
def _with_rows(planes: Ints, at: Places) -> int:
    return int(planes[HELD] | (planes[RUN_OUTS] | planes[SET_OUTS]) & at.with_outs)


@entry
def read_planes(observations: ByteGrid, places: Rows[Places], planes: IntGrid) -> int:
    """Return how many tiles, in all the observations, get a row of inputs."""
    rows = 0
    for index in range(len(observations)):
        _read_row(observations[index], places[0], planes[index])
        rows += count(_with_rows(planes[index], places[0]))
    return rows


@entry
def count_in_all(
    planes: IntGrid, pairs: IntGrid, around: IntGrid, gains: Floats, inputs: FloatGrid
) -> None:
    for index in range(len(planes)):
        for each in range(len(gains)):
            once, twice = planes[index, pairs[0, each]], planes[index, pairs[1, each]]
            found = count(once & around[0, each]) + count(twice & around[0, each])
            inputs[index, each] = found * gains[each]


@entry
def describe_tiles(
    observations: ByteGrid,
    places: Rows[Places],
    planes: IntGrid,
    pairs: IntGrid,
    around: IntGrid,
    gains: Floats,
    constants: FloatGrid,
    rows: IntGrid,
    inputs: FloatGrid,
) -> None:
    """Write each tile's inputs, and in `rows` its observation, its face and its role."""
    at, chosen, found = places[0], _new_chosen(), 0
    counted, width = around.shape[1], inputs.shape[1]
    for index in range(len(observations)):
        own, hint = planes[index], at.hints
        for each in range(counted):
            chosen.planes[0, each] = own[pairs[0, each]]
            chosen.planes[1, each] = own[pairs[1, each]]
        rest, last_hint = _with_rows(own, at), at.hints + at.hint_rows * at.hint_width
        while rest:
            tile, rest = lowest(rest), rest & (rest - 1)
            role = 1 if has(own[OFFERED], tile) else 0 if has(own[HELD], tile) else 2
            rows[0, found], rows[1, found], rows[2, found] = index, tile, role
            # Unsigned indices need no test for counting from the end.
            row, face = np.uint64(found), np.uint64(tile)
            for each in range(np.uint64(counted)):
                mask = around[face, each]
                near = count(chosen.planes[0, each] & mask) + count(chosen.planes[1, each] & mask)
                inputs[row, each] = np.float32(np.int32(near)) * gains[each]
            has_hints = observations[index, at.rack + tile] > 0 and hint < last_hint
            for each in range(at.hint_width):
                byte = observations[index, hint + each] if has_hints else 0
                inputs[row, counted + each] = byte * gains[counted + each]
            for each in range(constants.shape[1]):
                inputs[row, width - constants.shape[1] + each] = constants[face, each]
            hint, found = hint + has_hints * at.hint_width, found + 1
