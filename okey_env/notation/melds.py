"""A meld's tiles in order, to and from the fields of the kernels' `Meld`."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from okey_env.core.moves import LAY_RUN
from okey_env.core.state import RUN, Meld
from okey_env.core.tiles import NUMBERS, OKEY
from okey_env.core.unpacked_moves import MAX_MOVE_TILES, UnpackedMove, read_meld, spell_meld
from okey_env.jit.structs import as_array, new, new_rows

MELD_KINDS = ("run", "set", "pair")
# A view may also hold a meld that only a looser table allows.
TABLE_KINDS = (*MELD_KINDS, "other")
MELD_RULES = (
    "a run is three or more consecutive numbers of one colour, written low to high, from 1 to 13",
    "a set is three or four tiles of one number, no colour twice",
    "a pair is two tiles with one face, an okey with any tile, or two okeys",
    f'a meld of the kind "other" has from 2 to {MAX_MOVE_TILES} tiles',
)


class Shape(NamedTuple):
    kind: int
    base: int
    size: int
    real: int


def unpacked_move(
    kind: int, tiles: Sequence[int] = (), meld: int = 0, end: int = 0
) -> UnpackedMove:
    """Too many tiles are cut to a number that is still too many, so the kernels refuse them."""
    unpacked, kept = new(UnpackedMove), tiles[:MAX_MOVE_TILES]
    unpacked.kind, unpacked.meld, unpacked.end, unpacked.count = kind, meld, end, len(kept)
    unpacked.tiles[: len(kept)] = kept
    return unpacked


def unpacked_tiles(unpacked: UnpackedMove) -> tuple[int, ...]:
    return tuple(unpacked.tiles[: unpacked.count].tolist())


def shape_tiles(kind: int, base: int, size: int, real: int) -> list[int]:
    """A meld's tiles as they are written: a run from low to high, the others with okeys last."""
    return list(_spelt(kind, base, size, real))


@cache
def _spelt(kind: int, base: int, size: int, real: int) -> tuple[int, ...]:
    spell_meld(kind, base, size, real, unpacked := new(UnpackedMove))
    return unpacked_tiles(unpacked)


def shape_of(kind: int, tiles: Sequence[int]) -> Shape | None:
    """The meld that these tiles spell, if any. One tile alone passes for a pair."""
    return _read(kind, tuple(tiles[:MAX_MOVE_TILES]))


def run_readings(tiles: Sequence[int]) -> list[list[int]]:
    """Each order of these tiles that spells a run."""
    faces = [tile for tile in tiles if tile != OKEY]
    if not faces or len(tiles) > NUMBERS:
        return []
    places = (range(low, low + len(tiles)) for low in range(min(faces) - 2, min(faces) + 1))
    orders = ([face if face in faces else OKEY for face in each] for each in places)
    return [each for each in orders if sorted(each) == sorted(tiles) and shape_of(RUN, each)]


@lru_cache(1 << 14)
def _read(kind: int, tiles: tuple[int, ...]) -> Shape | None:
    if not read_meld(unpacked_move(LAY_RUN + kind, tiles), (melds := new_rows(Meld, 1))[0]):
        return None
    return Shape(*as_array(melds)[list(Shape._fields)].item())
