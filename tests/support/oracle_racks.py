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
    return runs + sets


@remembered
def shapes_with(face, ace_high):
    return [shape for shape in shapes(ace_high) if face in shape]


def fillings(shape, rack):
    """Every way to lay this shape from the rack, as its tiles in order."""
    okeys = rack.count(OKEY)
    if sum(face not in rack for face in shape) > okeys:
        return
    for wild in subsets(range(len(shape)), okeys):
        tiles = tuple(OKEY if place in wild else face for place, face in enumerate(shape))
        if minus(rack, tiles) is not None:
            yield tiles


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


def melds_of_first_tile(rack, ace_high):
    """The melds that the rack's first tile can be in, as (shape, the rest of the rack)."""
    for shape in shapes_with(rack[0], ace_high):
        for tiles in fillings(shape, rack):
            if rack[0] in tiles:
                yield shape, minus(rack, tiles)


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
def _kept_in_melds(faces, places, ace_high):
    """The most of these tiles that fit into runs and sets of exactly `places` tiles in all."""
    if not faces or not places:
        return 0
    first, others = faces[0], faces[1:]
    parts = set()
    # A longer run splits into runs of three to five, and one or two places make no meld.
    for shape in shapes_with(first, ace_high):
        if len(shape) <= min(5, places) and places - len(shape) not in (1, 2):
            held = sorted(face for face in shape if face != first and face in others)
            parts.update((part, places - len(shape)) for part in subsets(held, len(held)))
    kept = [
        1 + len(part) + _kept_in_melds(minus(others, part), left, ace_high) for part, left in parts
    ]
    return max([_kept_in_melds(others, places, ace_high), *kept])


def _kept_in_pairs(faces, pairs):
    return sum(sorted((faces.count(face) for face in set(faces)), reverse=True)[:pairs])


def distance(rack, ace_high, shown_twin=None):
    """How many tiles of the nearest finish the rack lacks. An okey fills any one place."""
    faces = real(rack)
    kept = max(_kept_in_melds(faces, FULL_RACK, ace_high), _kept_in_pairs(faces, 7))
    lacking = FULL_RACK - kept - rack.count(OKEY)
    if shown_twin in rack:
        in_six_pairs = _kept_in_pairs(minus(faces, [shown_twin]), 6) + rack.count(OKEY)
        lacking = min(lacking, 12 - in_six_pairs)
    return max(0, lacking)


def lowering_tiles(rack, ace_high, shown_twin=None):
    """The tiles, of those not held twice, whose draw would bring 14 tiles nearer a finish."""
    now = distance(rack, ace_high, shown_twin)
    drawable = [tile for tile in (*FACES, OKEY) if rack.count(tile) < 2]
    return {tile for tile in drawable if distance(plus(rack, [tile]), ace_high, shown_twin) < now}
