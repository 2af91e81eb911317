"""Moves as text, to and from the kernels' packed integers."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from okey_env.core import moves as packed
from okey_env.core.moves import ADD, DISCARD, FINISH, LAY_RUN, NO_END, SWAP
from okey_env.core.state import MAX_MELDS, RUN, SET
from okey_env.core.tiles import OKEY
from okey_env.errors import IllegalMoveError, NotationError
from okey_env.notation.melds import MELD_KINDS, MELD_RULES, one_number, shape_of, shape_tiles
from okey_env.notation.tiles import heap, read_tile, read_tiles, tiles_text
from okey_env.words import did_you_mean, fold, quote

MAX_MOVE_TEXT = 256
VERBS = ("draw", "take", "pass", "show", "discard", "finish", *MELD_KINDS, "add", "swap")
_ENDS = ("", "low", "high")
_MELD_NUMBER = re.compile(r"[0-9]{1,9}")
# Hands repeat few moves, so both directions are mostly one look-up.
_CACHED_MOVES = 1 << 14


class UnreadableMoveError(NotationError, IllegalMoveError):
    """Text that is no move at all. Whoever handles illegal moves can handle this with them."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "unreadable_move")


class Move(str):
    """An atomic move. It is its canonical text, and so compares, sorts and hashes as that."""

    code: int
    text: str

    def __new__(cls, code: int, text: str) -> "Move":
        move = super().__new__(cls, text)
        move.code, move.text = code, text
        return move

    def __reduce__(self) -> tuple[type["Move"], tuple[int, str]]:
        return Move, (self.code, self.text)

    @cached_property
    def kind(self) -> int:
        return self.code & 15

    @cached_property
    def lays(self) -> bool:
        """Whether it lays a new meld."""
        return LAY_RUN <= self.kind < ADD

    @property
    def meld_kind(self) -> int:
        return self.kind - LAY_RUN

    @property
    def tile(self) -> int:
        return self.code >> packed.TILE_SHIFT & 63

    @property
    def meld(self) -> int:
        return self.code >> packed.MELD_SHIFT & 63

    @property
    def pattern(self) -> int:
        return self.code >> packed.PATTERN_SHIFT

    @cached_property
    def tiles(self) -> tuple[int, ...]:
        """The tiles that leave the rack."""
        if self.kind < DISCARD:
            return ()
        if self.kind in (DISCARD, FINISH, ADD):
            return (self.tile,)
        if self.kind == SWAP:
            return tuple(shape_tiles(SET, self.tile, 0, self.pattern))
        size = self.code >> packed.SIZE_SHIFT & 3
        return tuple(shape_tiles(self.meld_kind, self.tile, size, self.pattern))


def _pack(kind: int, tile: int = 0, meld: int = 0, size: int = 0, pattern: int = 0) -> int:
    fields = tile << packed.TILE_SHIFT | meld << packed.MELD_SHIFT | size << packed.SIZE_SHIFT
    return kind | fields | pattern << packed.PATTERN_SHIFT


@lru_cache(_CACHED_MOVES)
def move_of(code: int, indicator: int) -> Move:
    """The move that the kernels know by this integer."""
    move = Move(int(code), "")
    words = [VERBS[move.kind], tiles_text(move.tiles, int(indicator))]
    if move.kind == ADD:
        words += [str(move.meld), _ENDS[move.pattern]]
    elif move.kind == SWAP:
        words.insert(1, str(move.meld))
    return Move(move.code, " ".join(words).rstrip())


def read_move(text: object, indicator: int, melds: int = 0) -> tuple[Move, ...]:
    """The atomic moves that a text names, with this many melds on the table.

    They are several for a run or a set of more than three tiles. Each is well formed, which
    is all that the kernels need.
    """
    if not isinstance(text, str):
        raise UnreadableMoveError(f'a move is text such as "discard R7", not {quote(text)}')
    if len(text) > MAX_MOVE_TEXT:
        raise UnreadableMoveError(f"{quote(text)} is too long for a move")
    moves = _read_move(text, indicator)
    if len(moves) == 1:
        return moves
    # On a fuller table than any hand has, the first move is illegal and the rest are not tried.
    melds = min(melds, MAX_MELDS)
    adds = (move_of(add.code | melds << packed.MELD_SHIFT, indicator) for add in moves[1:])
    return (moves[0], *adds)


@lru_cache(_CACHED_MOVES)
def _read_move(text: str, indicator: int) -> tuple[Move, ...]:
    try:
        return tuple(move_of(code, indicator) for code in _codes(text, indicator))
    except NotationError as error:
        raise UnreadableMoveError(f"cannot read the move {quote(text)}: {error}") from None


def _codes(text: str, indicator: int) -> list[int]:
    if ";" in text:
        raise NotationError('";" separates moves, and one move is needed')
    verb, *words = re.sub("[,·]", " ", text).split() or [""]
    if fold(verb) not in VERBS:
        hint = did_you_mean(verb, VERBS) or f"; the moves are {', '.join(VERBS)}"
        raise NotationError(f"unknown move {quote(verb)}{hint}")
    kind = VERBS.index(fold(verb))
    if kind < DISCARD:
        if words:
            raise NotationError(f'"{VERBS[kind]}" is written alone')
        return [kind]
    if kind in (DISCARD, FINISH):
        return [_pack(kind, read_tile(" ".join(words), indicator))]
    if kind == ADD:
        return [_add(words, indicator)]
    if kind == SWAP:
        return [_swap(words, indicator)]
    # With its commas, which make two tiles of "sahte, okey".
    return _lay(kind - LAY_RUN, read_tiles(text.partition(verb)[2], indicator), indicator)


def _lay(kind: int, tiles: list[int], indicator: int) -> list[int]:
    if not tiles:
        raise NotationError(f"a {MELD_KINDS[kind]} needs its tiles")
    heap(tiles, indicator)
    in_order = tiles if kind == RUN else sorted(tiles)
    first = shape_of(kind, in_order) and shape_of(kind, in_order[:3])
    if not first:
        name = MELD_KINDS[kind]
        message = f"{tiles_text(tiles, indicator)} is no {name}: {MELD_RULES[kind]}"
        raise IllegalMoveError(message, f"not_a_{name}")
    okey_end = packed.HIGH_END if kind == RUN else NO_END
    adds = [_pack(ADD, tile, pattern=okey_end if tile == OKEY else NO_END) for tile in in_order[3:]]
    return [_pack(LAY_RUN + kind, first.base, size=first.size, pattern=first.real), *adds]


def _add(words: list[str], indicator: int) -> int:
    end = _ENDS.index(fold(words.pop())) if words and fold(words[-1]) in _ENDS[1:] else NO_END
    if len(words) < 2 or not _MELD_NUMBER.fullmatch(words[-1]):
        raise NotationError("write a tile and a meld's number, as in add R7 2 or add O 2 low")
    tile = read_tile(" ".join(words[:-1]), indicator)
    if end != NO_END and tile != OKEY:
        raise NotationError(f'only an okey needs "{_ENDS[end]}"; leave it out')
    return _pack(ADD, tile, _meld_number(words[-1]), pattern=end)


def _swap(words: list[str], indicator: int) -> int:
    if len(words) < 2 or not _MELD_NUMBER.fullmatch(words[0]):
        raise NotationError("write a meld's number and the tiles to put down, as in swap 2 B5")
    tiles = sorted(read_tiles(" ".join(words[1:]), indicator))
    number, colours = one_number(tiles) if tiles else (0, 0)
    if not 1 <= len(tiles) <= 3 or shape_tiles(SET, number, 0, colours) != tiles:
        raise IllegalMoveError(
            f"cannot swap with {tiles_text(tiles, indicator)}: a swap puts down the tile that an "
            "okey stands for, or all the missing colours of a set",
            "nothing_to_swap",
        )
    return _pack(SWAP, number, _meld_number(words[0]), pattern=colours)


def _meld_number(word: str) -> int:
    if int(word) >= MAX_MELDS:
        raise IllegalMoveError(f"there is no meld {int(word)} on the table", "no_such_meld")
    return int(word)


def seats_and_moves(moves: Iterable[Move], starter: int, players: int) -> list[tuple[int, Move]]:
    """Each move of a hand with the seat that made it."""
    seat, made = starter, []
    for move in moves:
        made.append((seat, move))
        if move.kind == DISCARD:
            seat = (seat + 1) % players
    return made
