"""An atomic move packed into one integer, and a short list of them.

From the lowest bit: the kind (4 bits), a tile (6), a meld's number (6), a size (2), a pattern (4).

| Kind | Fields |
| --- | --- |
| DRAW, TAKE, PASS, SHOW | none |
| DISCARD, FINISH | the tile |
| LAY_RUN, LAY_SET, LAY_PAIR | the meld's `base` as the tile, `size`, `real` as the pattern |
| ADD | the tile and the meld; the pattern is the end, for an okey on a run, else NO_END |
| SWAP | the meld; what is put down, as the red face of its number and a pattern of colours |
"""

from typing import Annotated

import numpy as np

from okey_env.core.tiles import COLOURS, NUMBER, NUMBERS
from okey_env.jit import kernel, lowest, on_stack
from okey_env.jit.structs import Array, Struct

DRAW, TAKE, PASS, SHOW, DISCARD, FINISH, LAY_RUN, LAY_SET, LAY_PAIR, ADD, SWAP = range(11)
NO_END, LOW_END, HIGH_END = range(3)
TILE_SHIFT, MELD_SHIFT, SIZE_SHIFT, PATTERN_SHIFT = 4, 10, 16, 18

# A plan lays at most 21 tiles, and the okeys that it swaps for.
MAX_PLAN = 24
# Candidates: 22 discards, 44 runs in 7 forms, 13 numbers in 14 sets, 67 pairs, 4 lay-offs on
# each of 28 melds, and 5 swaps.
MAX_LEGAL = 22 + 44 * 7 + 13 * 14 + 67 + 4 * 28 + 5

ALL_COLOURS = (1 << COLOURS) - 1
# The faces of a set of 1s, for each choice of colours.
SET_FACES = np.array(
    [
        sum(1 << (NUMBERS * colour) for colour in range(COLOURS) if colours >> colour & 1)
        for colours in range(ALL_COLOURS + 1)
    ]
)
# Multiplying by this brings bits 0, 13, 26 and 39 together as bits 36 to 39.
_GATHER = 1 << 36 | 1 << 24 | 1 << 12 | 1


class Plan(Struct):
    """The moves of one planned action, in order."""

    length: int
    moves: Annotated[Array, np.int32, MAX_PLAN]


new_plan = on_stack(Plan)


@kernel
def tile_move(kind: int, tile: int) -> int:
    return kind | tile << TILE_SHIFT


@kernel
def lay_move(meld_kind: int, base: int, size: int, real: int) -> int:
    return tile_move(LAY_RUN + meld_kind, base) | size << SIZE_SHIFT | real << PATTERN_SHIFT


@kernel
def add_move(tile: int, meld: int, end: int) -> int:
    return tile_move(ADD, tile) | meld << MELD_SHIFT | end << PATTERN_SHIFT


@kernel
def colours_of(faces: int) -> int:
    """The pattern of some faces of one number."""
    return int((faces >> (NUMBER[lowest(faces)] - 1)) * _GATHER >> 36) & 0b1111


@kernel
def swap_faces(move: int) -> int:
    return int(SET_FACES[move_pattern(move)]) << move_tile(move)


@kernel
def swap_move(faces: int, meld: int) -> int:
    base = NUMBER[lowest(faces)] - 1
    return tile_move(SWAP, base) | meld << MELD_SHIFT | colours_of(faces) << PATTERN_SHIFT


@kernel
def move_kind(move: int) -> int:
    return move & 15


@kernel
def move_tile(move: int) -> int:
    return (move >> TILE_SHIFT) & 63


@kernel
def move_meld(move: int) -> int:
    return (move >> MELD_SHIFT) & 63


@kernel
def move_size(move: int) -> int:
    return (move >> SIZE_SHIFT) & 3


@kernel
def move_pattern(move: int) -> int:
    return move >> PATTERN_SHIFT


@kernel
def append(plan: Plan, move: int) -> None:
    plan.moves[plan.length] = move
    plan.length += 1
