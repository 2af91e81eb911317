"""What the tile net sees: sets of tiles, and how many of each set lie around a tile.

A set is a mask of 53 bits, as in the engine. The sets follow from the observation's bytes by a few
fixed steps, such as "held, with both neighbours held". No rack is solved.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from okey_env.core.tiles import (
    ALL_FACES,
    ALL_TILES,
    FACES,
    NUMBER,
    NUMBERS,
    OKEY_BIT,
    ONES,
    THIRTEENS,
    TILES,
)
from okey_env.jit.structs import Array

# These are read from the bytes, in this order. The offered tile counts as held before a draw.
READ = (
    *("held", "doubled", "offered", "spare", "unseen", "both_unseen"),
    *("own_pile", "next_pile", "left_pile", "next_holds", "playable", "frees_okey"),
)
# `patterns` gives these.
DERIVED = (
    *("in_run", "in_set", "loose", "lacking", "both_lacking"),
    *("run_outs", "both_run_outs", "set_outs", "both_set_outs"),
)
PLANES = (*READ, *DERIVED, "nothing")
HELD, OFFERED, RUN_OUTS, SET_OUTS = map(PLANES.index, ("held", "offered", "run_outs", "set_outs"))
# A count of the first of these also counts the second copies.
_SECOND_COPIES = {name: f"both_{name}" for name in ("unseen", "lacking", "run_outs", "set_outs")}


def operations(mark: Callable[[Any], Any]) -> tuple[Any, Any]:
    """Two functions of plain operators, which serve both as kernels and on tensors of integers."""

    @mark
    def up(faces: int) -> int:
        return (faces & ALL_FACES & ~THIRTEENS) << 1 | (faces & THIRTEENS) >> (NUMBERS - 1)

    @mark
    def down(faces: int) -> int:
        return (faces & ALL_FACES & ~ONES) >> 1 | (faces & ONES) << (NUMBERS - 1)

    @mark
    def next_colour(faces: int) -> int:
        return (faces & ALL_FACES >> NUMBERS) << NUMBERS | (faces & ALL_FACES) >> (FACES - NUMBERS)

    @mark
    def patterns(
        held: int, doubled: int, spare: int, unseen: int, both_unseen: int, run_starts: int
    ) -> tuple[int, int, int, int, int, int, int, int, int]:
        second, third = down(held), down(down(held))
        # The faces that make a run, or a set, with two that are held.
        runs = second & third & run_starts | up(held & third & run_starts)
        runs |= up(up(held & second & run_starts))
        one = next_colour(held)
        two, three = next_colour(one), next_colour(next_colour(one))
        sets = one & two | one & three | two & three
        loose = spare | (spare == 0) * (held & ~runs & ~sets | doubled & (runs ^ sets)) & ALL_FACES
        lacking, both = unseen & ~held, both_unseen & ~held
        return (
            held & runs,
            held & sets,
            loose,
            lacking,
            both,
            lacking & runs,
            both & runs,
            lacking & sets,
            both & sets,
        )

    @mark
    def meld_faces(shape: int, tile: int, okeys: int) -> tuple[int, int]:
        """From a meld's three bytes: the faces that fit it, and those that would free an okey."""
        size, first = shape & 15, 1 << (tile & 63) >> 1
        ends = (first & ~ONES) >> 1 | (first << size >> 1 & ~THIRTEENS) << 1
        wild = first << (okeys & 15) >> 1 & -first | first << (okeys >> 4) >> 1 & -first
        real = okeys & 1 | (okeys & 2) << 12 | (okeys & 4) << 24 | (okeys & 8) << 36
        missing = (ONES ^ real) << (tile - 1 & 15)
        has_okey = (okeys & 1) + (okeys >> 1 & 1) + (okeys >> 2 & 1) + (okeys >> 3 & 1) < size
        is_run, is_set, is_pair = shape >> 6 == 0, shape >> 6 == 1, shape >> 6 == 2
        fits = ends * is_run | missing * is_set * (size == 3)
        frees = wild * is_run | (missing * is_set | first * is_pair) * has_okey
        return fits & ALL_FACES, frees & ALL_FACES

    return patterns, meld_faces


class Counts(NamedTuple):
    """Input `i` for a tile is `gains[i]` times the bits of `around[tile, i]` in `planes[:, i]`."""

    planes: Array
    around: Array
    gains: Array


_MATES = "mates"  # the same number in the other colours
_BESIDE, _GAPPED = (-1, 1), (-2, 2)
_NEARBY = ((0,), _BESIDE, _GAPPED, _MATES)
_EACH_SIDE = ((-2,), (-1,), (1,), (2,))
# For each plane, its inputs: the steps along the tile's own colour over which each one counts.
_AROUND_A_TILE = {
    "held": ((-3,), *_EACH_SIDE, (3,), (0,), _MATES),
    "doubled": ((0,), _BESIDE, _MATES),
    "offered": ((0,),),
    "in_run": ((0,), (-1,), (1,), _GAPPED, _MATES),
    "in_set": ((0,), *_EACH_SIDE),
    "loose": ((0,), *_EACH_SIDE, _MATES),
    "unseen": ((0,), *_EACH_SIDE),
    "lacking": (_MATES,),
    "run_outs": (_BESIDE, _GAPPED),
    "set_outs": (_MATES,),
    "own_pile": _NEARBY,
    "next_pile": _NEARBY,
    "left_pile": _NEARBY[1:],
    "next_holds": _NEARBY[1:],
    "playable": ((0,), _BESIDE),
    "frees_okey": ((0,),),
}
_HIGH = sum(1 << face for face in range(FACES) if NUMBER[face] > 7)
_IN_ALL = {
    "held": ((OKEY_BIT, 1), (ALL_TILES, 0.1)),
    "doubled": ((OKEY_BIT, 1), (ALL_FACES, 0.4)),
    "unseen": ((OKEY_BIT, 1),),
    "loose": ((ALL_TILES, 0.2),),
    "next_holds": ((ALL_TILES, 0.5),),
    "frees_okey": ((ALL_TILES, 0.5),),
    **dict.fromkeys(
        ("run_outs", "set_outs", "playable", "next_pile", "left_pile"),
        ((_HIGH, 0.2), (ALL_TILES ^ _HIGH, 0.2)),
    ),
}


def _counts(names: list[str], around: list[list[int]], gains: list[float]) -> Counts:
    pairs = [(name, _SECOND_COPIES.get(name, "nothing")) for name in names]
    planes = np.array([[PLANES.index(name) for name in pair] for pair in pairs]).T.copy()
    return Counts(planes, np.array(around, np.int64), np.array(gains, np.float32))


def _faces_around(tile: int, steps: Any, ace_high: bool) -> int:
    colour, number = divmod(tile, NUMBERS)
    if tile == FACES:
        return OKEY_BIT if steps == (0,) else 0
    if steps == _MATES:
        return ONES << number ^ 1 << tile
    # A 1 may also stand after the 13.
    places = [number + step for step in steps]
    places += [NUMBERS + step for step in steps if step < 0 and number == 0 and ace_high]
    faces = {place % NUMBERS for place in places if 0 <= place < NUMBERS + ace_high}
    return sum(1 << (colour * NUMBERS + face) for face in faces)


def tile_counts(ace_high: bool) -> Counts:
    inputs = [(name, steps) for name, all_steps in _AROUND_A_TILE.items() for steps in all_steps]
    around = [
        [_faces_around(tile, steps, ace_high) for _, steps in inputs] for tile in range(TILES)
    ]
    gains = [0.5 if name in _SECOND_COPIES else 1.0 for name, _ in inputs]
    return _counts([name for name, _ in inputs], around, gains)


def whole_counts() -> Counts:
    """For the position as a whole, which has the one row 0 of `around`."""
    inputs = [(name, *each) for name, all_of in _IN_ALL.items() for each in all_of]
    names, masks, gains = map(list, zip(*inputs, strict=True))
    return _counts(names, [masks], gains)
