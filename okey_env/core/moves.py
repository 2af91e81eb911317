"""An atomic move packed into one integer, and a short list of them.

From the lowest bit: the kind (4 bits), a tile (6), a meld's number (6), a size (2), a pattern (4).

| Kind | Fields |
| --- | --- |
| DRAW, TAKE, PASS, SHOW | none |
| DISCARD, FINISH | the tile |
| LAY_RUN, LAY_SET, LAY_PAIR | the new meld's `base` as the tile, its `size`, `real` as the pattern |
| ADD | the tile and the meld; the pattern is the end, for an okey on a run, else NO_END |
| SWAP | the meld, which decides the tiles |
"""

from typing import Annotated

import numpy as np

from okey_env.core.compiler import kernel
from okey_env.core.records import Array, Record

DRAW, TAKE, PASS, SHOW, DISCARD, FINISH, LAY_RUN, LAY_SET, LAY_PAIR, ADD, SWAP = range(11)
NO_END, LOW_END, HIGH_END = range(3)
TILE_SHIFT, MELD_SHIFT, SIZE_SHIFT, PATTERN_SHIFT = 4, 10, 16, 18

# A plan lays at most 21 tiles, and two more for the okeys that it swaps for.
MAX_PLAN = 24
# Legal at once: 22 discards, 44 runs in 7 forms, 13 numbers in 14 sets, 48 pairs, 4 lay-offs on
# each of 28 melds, and 2 swaps.
MAX_LEGAL = 22 + 44 * 7 + 13 * 14 + 48 + 4 * 28 + 2


class Plan(Record):
    """The moves of one planned action, in order."""

    length: int
    moves: Annotated[Array, np.int32, MAX_PLAN]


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
def swap_move(meld: int) -> int:
    return SWAP | meld << MELD_SHIFT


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
