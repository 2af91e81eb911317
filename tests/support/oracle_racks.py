"""Brute-force answers about a rack. They share no code and no method with the kernels.

A tile is `(colour, number)`, and a rack is a sorted tuple of tiles, so its okeys come last.
"""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

LETTERS = "RYBK"
OKEY = (4, 0)
FACES = [(colour, number) for colour in range(4) for number in range(1, 14)]
HIGH_ACE = 14
FULL_RACK = 14

remembered = lru_cache(maxsize=200_000)


class Notation(NamedTuple):
    """Tiles to and from canonical text, under one indicator."""

    indicator: tuple

    @classmethod
    def under(cls, indicator):
        return cls((LETTERS.index(indicator[0]), int(indicator[1:])))

    @property
    def okey_face(self):
        colour, number = self.indicator
        return colour, number % 13 + 1

    def tile(self, word):
        special = {"O": OKEY, "F": self.okey_face}
        return special.get(word) or (LETTERS.index(word[0]), int(word[1:]))

    def read(self, text):
        return tuple(self.tile(word) for word in text.split())

    def word(self, tile):
        special = {OKEY: "O", self.okey_face: "F"}
        return special.get(tile) or f"{LETTERS[tile[0]]}{tile[1]}"

    def write(self, tiles):
        return " ".join(self.word(tile) for tile in tiles)


def plus(rack, tiles):
    return tuple(sorted((*rack, *tiles)))


def minus(rack, tiles):
    """The rack without these tiles, or None if it does not hold them."""
    rest = list(rack)
    for tile in tiles:
        if tile not in rest:
            return None
        rest.remove(tile)
    return tuple(rest)


def real(tiles):
    return tuple(tile for tile in tiles if tile != OKEY)


def points(tiles):
    return sum(number for _, number in tiles)


def subsets(items, most):
    return [chosen for size in range(most + 1) for chosen in combinations(items, size)]


@remembered
def shapes(ace_high):
    """Every run and set there is, as the faces that its tiles stand for."""
    top = HIGH_ACE if ace_high else 13
    runs = [
        tuple((colour, (number - 1) % 13 + 1) for number in range(low, high + 1))
        for colour in range(4)
        for low in range(1, top + 1)
        for high in range(low + 2, top + 1)
    ]
    sets = [
        tuple((colour, number) for colour in colours)
        for number in range(1, 14)
        for size in (3, 4)
        for colours in combinations(range(4), size)
    ]
    # A run from 1 round to 1 is left out: it is also two shorter runs.
    return [run for run in runs if len(run) < HIGH_ACE] + sets


@remembered
def shapes_with(face, ace_high):
    return [shape for shape in shapes(ace_high) if face in shape]


def fillings(shape, rack):
    """Every way to lay this shape from the rack, as its tiles in order."""
    held = [face for face in shape if face in rack]
    spare_okeys = rack.count(OKEY) - (len(shape) - len(held))
    for replaced in subsets(held, spare_okeys) if spare_okeys >= 0 else ():
        yield tuple(face if face in held and face not in replaced else OKEY for face in shape)


def meld_value(tiles, ace_high):
    """The most that these tiles, in this order, are worth as a meld; None if they are no meld."""
    readings = [
        points(shape)
        for shape in shapes_with(real(tiles)[0], ace_high)
        if len(shape) == len(tiles)
        and (
            minus(shape, real(tiles)) is not None
            if shape[0][1] == shape[1][1]
            else all(tile in (face, OKEY) for tile, face in zip(tiles, shape, strict=True))
        )
    ]
    return max(readings, default=None)


@remembered
def _melds_with(first, neighbours, ace_high):
    return [
        (shape, tiles)
        for shape in shapes_with(first, ace_high)
        for tiles in fillings(shape, neighbours)
        if first in tiles
    ]


def _neighbours(rack):
    """The tiles that could share a meld with the first."""
    colour, number = rack[0]
    return tuple(tile for tile in rack if tile[0] == colour or tile[1] == number or tile == OKEY)


def melds_of_first_tile(rack, ace_high):
    """The melds that the rack's first tile can be in, as (shape, the rest of the rack)."""
    melds = _melds_with(rack[0], _neighbours(rack), ace_high)
    return [(shape, minus(rack, tiles)) for shape, tiles in melds]


@remembered
def best_value(rack, ace_high=False):
    if not real(rack):
        return 0
    melded = melds_of_first_tile(rack, ace_high)
    values = [points(shape) + best_value(rest, ace_high) for shape, rest in melded]
    return max([best_value(rack[1:], ace_high), *values])


@remembered
def fewest_loose(rack, ace_high=False):
    """The fewest tiles that can be left outside runs and sets."""
    if not real(rack):
        return len(rack)
    melded = [fewest_loose(rest, ace_high) for _, rest in melds_of_first_tile(rack, ace_high)]
    return min([1 + fewest_loose(rack[1:], ace_high), *melded])


@remembered
def least_leftover(rack, okey_number, ace_high):
    """The least sum left outside runs and sets, where a loose okey counts its printed number."""
    if not real(rack):
        return len(rack) * okey_number
    melded = melds_of_first_tile(rack, ace_high)
    sums = [least_leftover(rest, okey_number, ace_high) for _, rest in melded]
    return min([rack[0][1] + least_leftover(rack[1:], okey_number, ace_high), *sums])


@remembered
def most_pairs(rack, twin=None):
    """`twin` is the face that is a pair by itself, if there is one."""
    if not rack:
        return 0
    first, others = rack[0], rack[1:]
    rests = [minus(others, [mate]) for mate in {first, OKEY} if mate in others]
    counts = [1 + most_pairs(rest, twin) for rest in rests]
    return max([(first == twin) + most_pairs(others, twin), *counts])


def is_seven_pairs(rack, shown_twin=None):
    if shown_twin in rack and most_pairs(minus(rack, [shown_twin])) >= 6:
        return True
    return most_pairs(rack) == 7


def is_complete(rack, ace_high, shown_twin=None):
    return fewest_loose(rack, ace_high) == 0 or is_seven_pairs(rack, shown_twin)


@remembered
def _parts_with_first(neighbours, ace_high):
    """The tiles that one meld could keep, the first among them, as (tiles, the meld's size)."""
    first, parts = neighbours[0], set()
    # A longer run splits into runs of three to five.
    for shape in (shape for shape in shapes_with(first, ace_high) if len(shape) <= 5):
        held = sorted(face for face in shape if face != first and face in neighbours)
        parts.update(((first, *part), len(shape)) for part in subsets(held, len(held)))
    return sorted(parts, key=lambda part: part[1] - len(part[0]))


@remembered
def _melds_can_keep(faces, wanted, places, ace_high):
    """Whether runs and sets of exactly `places` tiles in all can hold `wanted` of these."""
    if wanted > min(len(faces), places) or places in (1, 2):
        return False
    if wanted <= 0:
        return True
    return any(
        _melds_can_keep(minus(faces, part), wanted - len(part), places - size, ace_high)
        for part, size in _parts_with_first(_neighbours(faces), ace_high)
        if size <= places and size - len(part) <= places - wanted
    ) or _melds_can_keep(faces[1:], wanted, places, ace_high)


def _kept_in_pairs(faces, pairs):
    return sum(sorted((faces.count(face) for face in set(faces)), reverse=True)[:pairs])


def _is_within(rack, exchanges, ace_high, shown_twin):
    """Whether some finish has at most this many tiles that the rack lacks."""
    # An okey fills any one place.
    faces, wanted = real(rack), FULL_RACK - exchanges - rack.count(OKEY)
    if shown_twin in rack and 2 + _kept_in_pairs(minus(faces, [shown_twin]), 6) >= wanted:
        return True
    return _kept_in_pairs(faces, 7) >= wanted or _melds_can_keep(faces, wanted, FULL_RACK, ace_high)


def distance(rack, ace_high, shown_twin=None):
    return next(n for n in range(FULL_RACK) if _is_within(rack, n, ace_high, shown_twin))


def lowering_tiles(rack, ace_high, shown_twin=None):
    """The tiles, of those not held twice, whose draw would bring 14 tiles nearer a finish."""
    nearer = distance(rack, ace_high, shown_twin) - 1
    drawable = [tile for tile in (*FACES, OKEY) if rack.count(tile) < 2]
    return {
        tile for tile in drawable if _is_within(plus(rack, [tile]), nearer, ace_high, shown_twin)
    }
