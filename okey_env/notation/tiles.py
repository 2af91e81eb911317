"""Tiles as text. A tile is the kernels' number, so its name depends on the hand's indicator."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product

from okey_env.core.tiles import FACES, NO_TILE, NUMBERS, OKEY, Tiles
from okey_env.errors import NotationError
from okey_env.words import did_you_mean, fold, quote

MAX_TEXT = 4_096
COLOUR_WORDS = ("red", "yellow", "blue", "black")
FACE_NAMES = tuple(f"{letter}{number + 1}" for letter in "RYBK" for number in range(NUMBERS))

# Stands for `F` until the indicator says which face that is.
FALSE_JOKER = OKEY + 1
# Sets differ in their fourth colour, so green and orange stand for yellow.
_FOURTH_COLOURS = ("yellow sari", "green yesil", "orange turuncu")
_SPELLINGS = ("r red kirmizi", " ".join(("y", *_FOURTH_COLOURS)), "b blue mavi", "k black siyah")
_COLOURS = {word: colour for colour, words in enumerate(_SPELLINGS) for word in words.split()}
_HUES = {word: words.split()[0] for words in _FOURTH_COLOURS for word in words.split()}
_HUE, _GREEN = re.compile("|".join(_HUES)), re.compile("green|yesil")
_LETTER_Y = re.compile("(?<![a-z])y(?![a-z])")
_FALSE_JOKERS = list(product(("false", "fake", "sahte"), ("joker", "okey")))
_UNNUMBERED = {
    **dict.fromkeys(("o", "okey", "joker"), OKEY),
    **dict.fromkeys(("f", "sahte", "★"), FALSE_JOKER),
    **{space.join(words): FALSE_JOKER for words in _FALSE_JOKERS for space in (" ", "")},
    "?": NO_TILE,
}
_NUMBERED = re.compile(r"([a-z]+) ?([0-9]{1,4})|([0-9]{1,4}) ?([a-z]+)")
_BETWEEN_TILES = re.compile("[,;·|/]")
# These never separate two tiles, since `R1-R3` may well mean three.
_WITHIN_A_TILE = re.compile(" ?[-–_:.] ?")
_WORD = re.compile(rf"(?:{_WITHIN_A_TILE.pattern}|\S)+")
_BROKEN_FALSE_JOKER = re.compile(r"sahte *[^\S \xa0]\s*(okey|joker)")


def false_face(indicator: int) -> int:
    """The okey's printed face, which is the false joker's."""
    return indicator - indicator % NUMBERS + (indicator + 1) % NUMBERS


@cache
def tile_names(indicator: int) -> tuple[str, ...]:
    """Each tile's name. The last, which NO_TILE indexes, is that of a hidden tile."""
    names = [*FACE_NAMES, "O", "?"]
    names[false_face(indicator)] = "F"
    return tuple(names)


def tiles_text(tiles: Iterable[int], indicator: int) -> str:
    names = tile_names(indicator)
    return " ".join([names[tile] for tile in tiles])


def tile_in_words(tile: int, indicator: int) -> str:
    if tile in (OKEY, false_face(indicator)):
        return "okey" if tile == OKEY else "false joker"
    return f"{COLOUR_WORDS[tile // NUMBERS]} {tile % NUMBERS + 1}"


def listed(once: int, twice: int = 0) -> list[int]:
    """The tiles of a heap's two masks, in the order of output."""
    tiles = []
    once, twice = int(once), int(twice)
    while once:
        bit = once & -once
        once ^= bit
        tiles += [bit.bit_length() - 1] * (2 if twice & bit else 1)
    return tiles


def heap(tiles: Iterable[int], indicator: int) -> Tiles:
    """These tiles as two masks. A third copy of one is an error."""
    once = twice = 0
    for tile in tiles:
        bit = 1 << tile
        if twice & bit:
            name = tile_names(indicator)[tile]
            raise NotationError(f"one {name} too many: there are two of each tile")
        twice |= once & bit
        once |= bit
    return Tiles(once, twice)


def read_indicator(source: object) -> int:
    indicator = _only(list(_read(source)), source)
    if not 0 <= indicator < FACES:
        raise NotationError(f"the indicator must be a numbered tile, not {quote(source)}")
    return indicator


def read_tile(source: object, indicator: int, *, as_printed: bool = False) -> int:
    tiles = _placed(_read(source), indicator, as_printed, hidden=False)
    return _only(tiles, source)


def read_tiles(
    source: object, indicator: int, *, as_printed: bool = False, hidden: bool = False
) -> list[int]:
    """The tiles of a string or a list, in the order given.

    With `as_printed` a person reads off a real rack, where the okey's face is the okey.
    With `hidden`, a `?` is NO_TILE.
    """
    if isinstance(source, str) and len(source) <= MAX_TEXT:
        canonical = _canonical(indicator)
        try:
            return [canonical[word] for word in source.split()]
        except KeyError:
            pass
    return _placed(_read(source), indicator, as_printed, hidden)


def check_colours(*texts: object) -> None:
    """Refuse the texts of one position if they name two colours that are both read as yellow."""
    named = _HUE.findall(fold(" ".join(map(str, texts))))
    if len(hues := sorted({_HUES[word] for word in named})) > 1:
        raise NotationError(
            f"{hues[0]} and {hues[1]} are both read as yellow: if they are one colour, use one "
            "name; if they are two, call one of them by the colour that your tiles lack, "
            "of red, blue and black"
        )


@cache
def _canonical(indicator: int) -> dict[str, int]:
    return {name: tile for tile, name in enumerate(tile_names(indicator)[:-1])}


def _only(tiles: list[int], source: object) -> int:
    if len(tiles) != 1:
        raise NotationError(f"one tile is needed, and {quote(source)} names {len(tiles)}")
    return tiles[0]


def _placed(tiles: Iterable[int], indicator: int, as_printed: bool, hidden: bool) -> list[int]:
    face = false_face(indicator)
    placed = []
    for tile in tiles:
        if tile == NO_TILE and not hidden:
            raise NotationError('"?" stands only for a hidden tile of a pile')
        if tile == face and not as_printed:
            raise NotationError(
                f"{FACE_NAMES[face]} is the okey's face when the indicator is "
                f"{FACE_NAMES[indicator]}: write O for the okey or F for a false joker"
            )
        placed.append(OKEY if tile == face else face if tile == FALSE_JOKER else tile)
    return placed


def _read(source: object) -> Iterator[int]:
    text = _joined(source)
    folded = fold(text)
    # The letter Y may be short for yellow or for yeşil, so beside green it is a doubt too.
    check_colours(folded, "yellow" if _GREEN.search(folded) and _LETTER_Y.search(folded) else "")
    if broken := _BROKEN_FALSE_JOKER.search(folded):
        raise NotationError(
            f'{quote(broken[0])} may be one tile or two: write "sahte {broken[1]}" with a space '
            "for a false joker, or with a comma for a false joker and an okey"
        )
    for piece in _BETWEEN_TILES.split(text):
        yield from map(_tile_named, _tile_words(_WORD.findall(" ".join(piece.split()))))


def _joined(source: object) -> str:
    if isinstance(source, str) and len(source) <= MAX_TEXT and source.lstrip().startswith("["):
        try:
            source = json.loads(source)
        except (ValueError, RecursionError):
            raise NotationError(f'{quote(source)} is no JSON list, such as ["R1", "O"]') from None
    if isinstance(source, list | tuple):
        for item in source:
            if not isinstance(item, str):
                raise NotationError(f'a tile is text such as "R7", not {quote(item)}')
        source = ",".join([*source, ""])
    if not isinstance(source, str):
        raise NotationError(f'tiles are text such as "R7 K13 O", not {quote(source)}')
    if len(source) > MAX_TEXT:
        raise NotationError(f"a list of tiles has at most {MAX_TEXT:,} characters")
    return source


def _tile_words(words: list[str]) -> Iterator[str]:
    """Join the two words of `red 7`, `7 red` and `false joker`."""
    at = 0
    while at < len(words):
        first, second = fold(words[at]), fold(words[at + 1]) if at + 1 < len(words) else ""
        both = (
            (first in _COLOURS and second.isdigit())
            or (first.isdigit() and second in _COLOURS)
            or (first, second) in _FALSE_JOKERS
        )
        yield " ".join(words[at : at + 1 + both])
        at += 1 + both


def _tile_named(typed: str) -> int:
    word = _WITHIN_A_TILE.sub(" ", fold(typed))
    if word in _UNNUMBERED:
        return _UNNUMBERED[word]
    parts = _NUMBERED.fullmatch(word)
    colour = (parts[1] or parts[4]) if parts else word
    if parts and colour in _COLOURS:
        number = int(parts[2] or parts[3])
        if 1 <= number <= NUMBERS:
            return NUMBERS * _COLOURS[colour] + number - 1
        hint = ": numbers run from 1 to 13"
    elif word in _COLOURS or word.isdigit():
        hint = ": a tile needs a colour and a number"
    else:
        hint = did_you_mean(colour, [w for w in (*_COLOURS, *_UNNUMBERED) if len(w) > 1])
    raise NotationError(f"unknown tile {quote(typed)}{hint or '; write tiles as R7, K13, O or F'}")
