"""The parts of a rack: the held tiles of each meld of three to five that it could build.

A part is one integer: its faces, then in unary how many tiles beyond three its smallest meld
has (its *extra*), then its row in the tables below. Longer runs are two shorter ones.
"""

from itertools import combinations
from typing import Annotated

import numpy as np

from okey_env.core.tiles import (
    ALL_FACES,
    COLOURS,
    FACES,
    NUMBERS,
    ONE_COLOUR,
    ONES,
    Tiles,
    below,
    same_number,
)
from okey_env.jit import count, kernel, lowest, on_stack
from okey_env.jit.structs import Array, Struct

LONGEST = 5
MAX_EXTRA = LONGEST - 3
_ROW_SHIFT = FACES + MAX_EXTRA
_MAX_ROWS = 1024
_MOST_FRAMES = 6  # of one length: a single tile is in three runs of three, and in three sets
# With ace_high a colour has 14 places, and each begins at most 15 patterns. Sets add fewer.
MAX_PARTS = 256
# For a slack of 0, 1, 2 and more: the bits of the parts whose extra is too large.
TOO_LONG = np.array([0b11 << FACES, 0b10 << FACES, 0, 0, 0, 0])

# A pattern has bits 0-4 for places in a run from its lowest tile, or bits 5-8 for a set's colours.
_SET_BIT = LONGEST
_RUNS = [pattern for pattern in range(3, 1 << LONGEST) if pattern & 1]
_SETS = [
    sum(1 << (_SET_BIT + colour) for colour in colours)
    for held in (2, 3, 4)
    for colours in combinations(range(COLOURS), held)
]
_PATTERNS = np.array(sorted(_RUNS + _SETS, key=lambda pattern: -pattern.bit_count()))
_GAPS = np.array(
    [~p & ((1 << p.bit_length()) - 1) if p in _RUNS else 0 for p in _PATTERNS.tolist()]
)


def _run_frames(ace_high: bool, length: int) -> list[int]:
    return [
        sum(1 << (NUMBERS * colour + place % NUMBERS) for place in range(low, low + length))
        for colour in range(COLOURS)
        for low in range(NUMBERS + ace_high - length + 1)
    ]


def _faces_at(pattern: int, anchor: int) -> int:
    colour, place = divmod(anchor, NUMBERS)
    if pattern in _SETS:
        colours = [each for each in range(COLOURS) if pattern >> (_SET_BIT + each) & 1]
        return sum(1 << (NUMBERS * each + place) for each in colours) if colour == 0 else 0
    if place + pattern.bit_length() > NUMBERS + 1:
        return 0
    steps = [step for step in range(LONGEST) if pattern >> step & 1]
    return sum(1 << (NUMBERS * colour + (place + step) % NUMBERS) for step in steps)


def _build_tables() -> tuple[Array, Array, Array]:
    """The parts by pattern and lowest face, the single tiles' parts, and each row's faces."""
    packed = np.zeros((len(_PATTERNS) + 1, FACES), np.uint64)
    faces: list[int] = []
    for index, pattern in enumerate([*_PATTERNS.tolist(), 1]):
        length = pattern.bit_count() if pattern in _SETS else pattern.bit_length()
        extra = (1 << max(length - 3, 0)) - 1
        for anchor in range(FACES):
            if held := _faces_at(pattern, anchor):
                packed[index, anchor] = held | extra << FACES | len(faces) << _ROW_SHIFT
                faces.append(held)
    return packed[:-1].view(np.int64), packed[-1].view(np.int64), np.array(faces)


def _holes(faces: Array, ace_high: bool, extra: int) -> Array:
    """For each row, the missing faces of every meld of `3 + extra` that holds it; then -1s."""
    sets = [
        sum(1 << (NUMBERS * colour + number) for colour in colours)
        for number in range(NUMBERS)
        for colours in combinations(range(COLOURS), 3 + extra)
    ]
    frames = np.array(sets + _run_frames(ace_high, 3 + extra))
    holes = np.where(faces[:, None] & ~frames == 0, frames & ~faces[:, None], -1)
    return -np.sort(-holes)[:, :_MOST_FRAMES]


_PART_AT, SINGLE, _FACES_OF = _build_tables()
# Both are indexed by ace_high, row and extra.
HOLES = np.stack(
    [np.stack([_holes(_FACES_OF, ace, extra) for extra in range(3)], 1) for ace in (False, True)]
)
_WANTS = np.bitwise_or.accumulate(np.bitwise_or.reduce(HOLES.clip(0), axis=3), axis=2)


class Parts(Struct):
    """Room for a rack's parts, and after them for the shorter lists of a search's levels."""

    parts: Annotated[Array, np.int64, 4 * MAX_PARTS]


class _Fitting(Struct):
    """The patterns that a rack holds somewhere, and the faces at which each begins."""

    patterns: Annotated[Array, np.int64, len(_PATTERNS)]
    anchors: Annotated[Array, np.int64, len(_PATTERNS)]


_new_fitting = on_stack(_Fitting)


@kernel
def part_size(part: int) -> int:
    return count(part & ALL_FACES)


@kernel
def part_row(part: int) -> int:
    return (part >> _ROW_SHIFT) & (_MAX_ROWS - 1)


@kernel
def part_extra(part: int) -> int:
    return count((part >> FACES) & 0b11)


@kernel
def is_set(part: int) -> bool:
    return count(part & same_number(lowest(part))) > 1


@kernel
def wants(part: int, ace_high: bool, extra: int) -> int:
    """The faces that would add to this part, in a meld of at most `3 + extra` tiles."""
    return int(_WANTS[int(ace_high), part_row(part), extra])


@kernel
def _if_in(pattern: int, bit: int, faces: int) -> int:
    """The faces if the pattern has this bit, and otherwise all faces."""
    return faces | (((pattern >> bit) & 1) - 1)


@kernel
def list_parts(rack: Tiles, ace_high: bool, skipping: int, found: Parts) -> int:
    """List the parts of two tiles or more, largest first, and return how many they are.

    A run may leave out a held tile between its ends only if it begins at a face of `skipping`.
    """
    faces = rack.once & ALL_FACES
    up1 = below(faces) | ((faces & ONES) << (NUMBERS - 1) if ace_high else 0)
    up2 = below(up1)
    up3 = below(up2)
    up4 = below(up3)
    fitting, listed, patterns = _new_fitting(), 0, 0
    for index in range(len(_PATTERNS)):
        pattern, gaps = _PATTERNS[index], _GAPS[index]
        if pattern & 1:
            anchors = faces & _if_in(pattern, 1, up1) & _if_in(pattern, 2, up2)
            anchors &= _if_in(pattern, 3, up3) & _if_in(pattern, 4, up4)
            anchors &= skipping | (
                _if_in(gaps, 1, ~up1) & _if_in(gaps, 2, ~up2) & _if_in(gaps, 3, ~up3)
            )
        else:
            anchors = ONE_COLOUR
            for colour in range(COLOURS):
                anchors &= _if_in(pattern, _SET_BIT + colour, faces >> (NUMBERS * colour))
        fitting.patterns[patterns], fitting.anchors[patterns] = index, anchors
        patterns += anchors != 0
        listed += count(anchors)
    # One loop over all the parts has one branch to guess wrongly, not one for each pattern.
    at = 0
    for place in range(listed):
        anchors = fitting.anchors[at]
        found.parts[place] = _PART_AT[fitting.patterns[at], lowest(anchors)]
        fitting.anchors[at] = anchors = anchors & (anchors - 1)
        at += anchors == 0
    return listed
