"""A meld's tiles in order, to and from the fields of the kernels' `Meld`."""

from typing import NamedTuple

from okey_env.core.state import PAIR, RUN, SET
from okey_env.core.tiles import COLOURS, NUMBERS, OKEY

MELD_KINDS = ("run", "set", "pair")
MELD_RULES = (
    "a run is three or more consecutive numbers of one colour, written low to high, from 1 to 13",
    "a set is three or four tiles of one number, no colour twice",
    "a pair is two tiles with one face, an okey with any tile, or two okeys",
)


class Shape(NamedTuple):
    kind: int
    base: int
    size: int
    real: int


def shape_tiles(kind: int, base: int, size: int, real: int) -> list[int]:
    """A meld's tiles as they are written: a run from low to high, the others with okeys last."""
    if kind == RUN:
        return [base + place if real >> place & 1 else OKEY for place in range(size)]
    step = NUMBERS if kind == SET else 0
    faces = [base + step * place for place in range(COLOURS) if real >> place & 1]
    return faces + [OKEY] * (size - len(faces))


def shape_of(kind: int, tiles: list[int]) -> Shape | None:
    """The meld that these tiles spell, if any. One tile alone passes for a pair."""
    faces = [tile for tile in tiles if tile != OKEY]
    if not faces:
        return Shape(PAIR, OKEY, 2, 0) if kind == PAIR and len(tiles) == 2 else None
    if kind == RUN:
        base = faces[0] - tiles.index(faces[0])
        real = sum(1 << place for place, tile in enumerate(tiles) if tile != OKEY)
        possible = len(tiles) >= 3 and base // NUMBERS == (base + len(tiles) - 1) // NUMBERS
    elif kind == SET:
        base, real = one_number(faces)
        possible = 3 <= len(tiles) <= COLOURS
    else:
        base, real = faces[0], (1 << len(faces)) - 1
        possible = len(tiles) <= 2
    shape = Shape(kind, base, len(tiles), real)
    written = tiles if kind == RUN else sorted(tiles)
    return shape if possible and shape_tiles(*shape) == written else None


def one_number(faces: list[int]) -> tuple[int, int]:
    """The red face of the first tile's number, and the tiles' colours as a mask."""
    return faces[0] % NUMBERS, sum(1 << colour for colour in {face // NUMBERS for face in faces})
