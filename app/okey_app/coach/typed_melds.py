"""The melds on a 101 table, as a person types them."""

import re
from collections.abc import Iterable

from okey_env.core.state import RUN
from okey_env.core.tiles import OKEY
from okey_env.errors import NotationError
from okey_env.formats.fields import read_json
from okey_env.notation.melds import MELD_KINDS, Shape, shape_of
from okey_env.notation.tiles import read_tiles, tiles_text
from okey_env.words import fold

_BETWEEN_MELDS = re.compile(r"[;|/\n]")
_NUMBER_AS_PRINTED = re.compile(r"^\s*[0-9]+: ")


def read_melds(texts: Iterable[str], indicator: int) -> list[Shape]:
    """Semicolons, bars, slashes or line ends part melds. So do commas, if they part no tiles."""
    return [meld for text in texts for piece in _pieces(text) for meld in _melds(piece, indicator)]


def _pieces(text: str) -> list[str]:
    if not text.lstrip().startswith("["):
        pieces = (_NUMBER_AS_PRINTED.sub("", piece) for piece in _BETWEEN_MELDS.split(text))
        return [piece for piece in pieces if piece.strip()]
    items = read_json(text)
    melds = [item if isinstance(item, list) else [item] for item in items]
    if not all(isinstance(word, str) for meld in melds for word in meld):
        raise NotationError('a JSON list of melds is written as ["R4 R5 R6", "B7 Y7 K7"]')
    # A flat list may hold the tiles of one meld, which is what commas may do too.
    between = ";" if any(isinstance(item, list) for item in items) else ","
    return [piece for piece in between.join(map(",".join, melds)).split(";") if piece.strip()]


def _melds(piece: str, indicator: int) -> list[Shape]:
    parts = [part for part in re.split("[,·]", piece) if part.strip()]
    if len(parts) > 1 and any(len(_spelled(part, indicator)[1]) > 1 for part in parts):
        return [_meld(part, indicator) for part in parts]
    return [_meld(piece, indicator)]


def _spelled(text: str, indicator: int) -> tuple[list[int], list[int]]:
    """The kinds that the meld may be, by a leading `run`, `set` or `pair`; and its tiles."""
    first, _, rest = text.strip().partition(" ")
    if fold(first) in MELD_KINDS:
        return [MELD_KINDS.index(fold(first))], read_tiles(rest, indicator, as_printed=True)
    return list(range(len(MELD_KINDS))), read_tiles(text, indicator, as_printed=True)


def _meld(text: str, indicator: int) -> Shape:
    kinds, tiles = _spelled(text, indicator)
    shapes = [shape for kind in kinds if (shape := _shape(kind, tiles))]
    written = tiles_text(tiles, indicator) or "nothing"
    if len(shapes) > 1:
        raise NotationError(f'{written} reads two ways: write "run {written}" or "set {written}"')
    if not shapes or (len(tiles) == 1 and tiles != [indicator]):
        wanted = MELD_KINDS[kinds[0]] if len(kinds) == 1 else "run, set or pair"
        raise NotationError(f'{written} is no {wanted}; put ";" between melds')
    return shapes[0]


def _shape(kind: int, tiles: list[int]) -> Shape | None:
    """A run may be read off in either direction, and in any order if no okey's place matters."""
    if kind != RUN:
        return shape_of(kind, tiles)
    in_order = tiles if OKEY in tiles else sorted(tiles)
    return shape_of(RUN, tiles) or shape_of(RUN, tiles[::-1]) or shape_of(RUN, in_order)
