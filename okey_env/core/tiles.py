"""Tiles as bits.

A face is `13 * colour + number - 1`, and the okey is tile 52. The false joker is the okey's
printed face. No tile has more than two copies, so any heap of tiles is two masks.
"""

from typing import NamedTuple

import numpy as np

from okey_env.jit import count, kernel

COLOURS = 4
NUMBERS = 13
FACES = COLOURS * NUMBERS
OKEY = FACES
TILES = FACES + 1
NO_TILE = -1

OKEY_BIT = 1 << OKEY
ALL_FACES = OKEY_BIT - 1
ALL_TILES = ALL_FACES | OKEY_BIT
ONE_COLOUR = (1 << NUMBERS) - 1
ONES = sum(1 << (NUMBERS * colour) for colour in range(COLOURS))
THIRTEENS = ONES << (NUMBERS - 1)

NUMBER = np.array([face % NUMBERS + 1 for face in range(FACES)] + [0])
COLOUR = np.arange(TILES) // NUMBERS

# The faces whose number has each binary digit set: a sum of numbers is then four bit counts.
_DIGIT_1, _DIGIT_2, _DIGIT_4, _DIGIT_8 = (
    sum(1 << face for face in range(FACES) if NUMBER[face] & digit) for digit in (1, 2, 4, 8)
)


class Tiles(NamedTuple):
    """A heap of tiles: those held at least once, and those held twice."""

    once: int
    twice: int


@kernel
def has(mask: int, tile: int) -> bool:
    return (mask >> tile) & 1 != 0


@kernel
def copies(tiles: Tiles, tile: int) -> int:
    return ((tiles.once >> tile) & 1) + ((tiles.twice >> tile) & 1)


@kernel
def okeys(tiles: Tiles) -> int:
    return (tiles.once >> OKEY) + (tiles.twice >> OKEY)


@kernel
def size(tiles: Tiles) -> int:
    return count(tiles.once) + count(tiles.twice)


@kernel
def plus(tiles: Tiles, mask: int) -> Tiles:
    """With one more copy of each tile of the mask."""
    return Tiles(tiles.once | mask, tiles.twice | (tiles.once & mask))


@kernel
def minus(tiles: Tiles, mask: int) -> Tiles:
    """With one copy less of each tile of the mask, where there is one."""
    return Tiles(tiles.once & ~(mask & ~tiles.twice), tiles.twice & ~mask)


@kernel
def joined(tiles: Tiles, more: Tiles) -> Tiles:
    return plus(plus(tiles, more.once), more.twice)


@kernel
def without(tiles: Tiles, gone: Tiles) -> Tiles:
    return minus(minus(tiles, gone.once), gone.twice)


@kernel
def only(tiles: Tiles, mask: int) -> Tiles:
    return Tiles(tiles.once & mask, tiles.twice & mask)


@kernel
def how_many(tiles: Tiles, mask: int) -> int:
    return size(only(tiles, mask))


@kernel
def contains(tiles: Tiles, part: Tiles) -> bool:
    return (part.once & ~tiles.once) | (part.twice & ~tiles.twice) == 0


@kernel
def with_okeys(faces: int, number: int) -> Tiles:
    """One copy of each face, and up to two okeys."""
    return Tiles(faces | (int(number > 0) << OKEY), int(number > 1) << OKEY)


@kernel
def face_points(mask: int) -> int:
    """The sum of the numbers; an okey counts nothing."""
    low = count(mask & _DIGIT_1) + 2 * count(mask & _DIGIT_2)
    return low + 4 * count(mask & _DIGIT_4) + 8 * count(mask & _DIGIT_8)


@kernel
def points(tiles: Tiles) -> int:
    return face_points(tiles.once) + face_points(tiles.twice)


@kernel
def okey_face(indicator: int) -> int:
    return indicator - (NUMBERS - 1) if NUMBER[indicator] == NUMBERS else indicator + 1


@kernel
def above(faces: int) -> int:
    """The faces one number higher, in the same colours."""
    return (faces & ALL_FACES & ~THIRTEENS) << 1


@kernel
def below(faces: int) -> int:
    return (faces & ALL_FACES & ~ONES) >> 1


@kernel
def recoloured(faces: int, step: int) -> int:
    """The same numbers, 1 to 3 colours further round."""
    shift = NUMBERS * step
    return ((faces << shift) | ((faces & ALL_FACES) >> (FACES - shift))) & ALL_FACES


@kernel
def same_number(face: int) -> int:
    return ONES << int(NUMBER[face] - 1)


@kernel
def as_red(faces: int) -> int:
    """The red faces of the same numbers, which is how a set names its number."""
    return (faces | faces >> NUMBERS | faces >> 2 * NUMBERS | faces >> 3 * NUMBERS) & ONE_COLOUR


@kernel
def completers(faces: int) -> int:
    """The faces that make a meld of three with two of these. A 1 is only low."""
    up, down = above(faces), below(faces)
    first, second, third = recoloured(faces, 1), recoloured(faces, 2), recoloured(faces, 3)
    in_runs = (up & down) | (up & above(up)) | (down & below(down))
    return in_runs | (first & second) | (third & (first | second))


@kernel
def partners(faces: int) -> int:
    """The faces that share some meld of three with one of these. A 1 is only low."""
    up, down = above(faces), below(faces)
    in_sets = recoloured(faces, 1) | recoloured(faces, 2) | recoloured(faces, 3)
    return up | down | above(up) | below(down) | in_sets


@kernel
def outs_with(face: int, others: int) -> int:
    """The faces that make a meld of three with this one and one of the others."""
    bit = 1 << face
    up, down = above(bit), below(bit)
    outs = down | above(up) if others & up else 0
    outs |= up | below(down) if others & down else 0
    outs |= (up if others & above(up) else 0) | (down if others & below(down) else 0)
    mates = same_number(face) & ~bit
    held = count(others & mates)
    return outs | (mates if held > 1 else mates & ~others if held else 0)


@kernel
def meldable(held: int) -> int:
    """The faces among `held` that are in a meld of three, using the okey if it is there."""
    return held & (partners(held) if held & OKEY_BIT else completers(held))


@kernel
def in_some_meld(tiles: Tiles) -> int:
    """The faces of these tiles that can be in a run or a set of them."""
    return tiles.once & ALL_FACES if tiles.twice & OKEY_BIT else meldable(tiles.once)
