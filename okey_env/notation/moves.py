"""Moves as text, to and from the kernels' packed integers."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from okey_env.core import moves as packed
from okey_env.core.moves import ADD, DISCARD, FINISH, LAY_RUN, NO_END, SWAP, Plan
from okey_env.core.state import MAX_MELDS
from okey_env.core.unpacked_moves import Misspelling, UnpackedMove, pack_move, spell_move
from okey_env.errors import IllegalMoveError, NotationError
from okey_env.jit.structs import new
from okey_env.notation.melds import MELD_KINDS, MELD_RULES, unpacked_move, unpacked_tiles
from okey_env.notation.tiles import heap, read_tile, read_tiles, tiles_text
from okey_env.words import did_you_mean, fold, quote

MAX_MOVE_TEXT = 256
VERBS = ("draw", "take", "pass", "show", "discard", "finish", *MELD_KINDS, "add", "swap")
ENDS = ("", "low", "high")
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
        return _tiles_of(self.code)


@lru_cache(_CACHED_MOVES)
def _tiles_of(code: int) -> tuple[int, ...]:
    spell_move(code, unpacked := new(UnpackedMove))
    return unpacked_tiles(unpacked)


@lru_cache(_CACHED_MOVES)
def move_of(code: int, indicator: int) -> Move:
    """The move that the kernels know by this integer."""
    move = Move(int(code), "")
    words = [VERBS[move.kind], tiles_text(move.tiles, int(indicator))]
    if move.kind == ADD:
        words += [str(move.meld), ENDS[move.pattern]]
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
    moves = _read_move(text, indicator, 0)
    return moves if len(moves) == 1 else _read_move(text, indicator, melds)


@lru_cache(_CACHED_MOVES)
def _read_move(text: str, indicator: int, melds: int) -> tuple[Move, ...]:
    try:
        return tuple(move_of(code, indicator) for code in _codes(text, indicator, melds))
    except NotationError as error:
        raise UnreadableMoveError(f"cannot read the move {quote(text)}: {error}") from None


@lru_cache(_CACHED_MOVES)
def _packed(
    kind: int, tiles: tuple[int, ...], meld: int, end: int, melds: int
) -> tuple[int, tuple[int, ...]]:
    """Its fault and its codes. Unlike a text's, they are the same under every indicator."""
    fault = pack_move(unpacked_move(kind, tiles, meld, end), melds, plan := new(Plan))
    return fault, tuple(plan.moves[: plan.length].tolist())


def _codes(text: str, indicator: int, melds: int) -> tuple[int, ...]:
    kind, tiles, meld, end = _parts(text, indicator)
    fault, codes = _packed(kind, tuple(tiles), min(meld, MAX_MELDS), end, melds)
    if fault == Misspelling.NOT_A_MELD:
        name, rule = VERBS[kind], MELD_RULES[kind - LAY_RUN]
        message = f"{tiles_text(tiles, indicator)} is no {name}: {rule}"
        raise IllegalMoveError(message, f"not_a_{name}")
    if fault == Misspelling.NEEDLESS_END:
        raise NotationError(f'only an okey needs "{ENDS[end]}"; leave it out')
    if fault == Misspelling.NOT_A_SWAP:
        raise IllegalMoveError(
            f"cannot swap with {tiles_text(sorted(tiles), indicator)}: a swap puts down the tile "
            "that an okey stands for, or all the missing colours of a set",
            "nothing_to_swap",
        )
    if fault == Misspelling.NO_SUCH_MELD:
        raise IllegalMoveError(f"there is no meld {meld} on the table", "no_such_meld")
    return codes


def _parts(text: str, indicator: int) -> tuple[int, list[int], int, int]:
    """A move's kind, its tiles, and the meld and the end that they go on."""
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
        return kind, [], 0, NO_END
    if kind in (DISCARD, FINISH):
        return kind, [read_tile(" ".join(words), indicator)], 0, NO_END
    if kind == ADD:
        end = ENDS.index(fold(words.pop())) if words and fold(words[-1]) in ENDS[1:] else NO_END
        if len(words) < 2 or not _MELD_NUMBER.fullmatch(words[-1]):
            raise NotationError("write a tile and a meld's number, as in add R7 2 or add O 2 low")
        return kind, [read_tile(" ".join(words[:-1]), indicator)], int(words[-1]), end
    if kind == SWAP:
        if len(words) < 2 or not _MELD_NUMBER.fullmatch(words[0]):
            raise NotationError("write a meld's number and the tiles to put down, as in swap 2 B5")
        return kind, read_tiles(" ".join(words[1:]), indicator), int(words[0]), NO_END
    # With its commas, which make two tiles of "sahte, okey".
    if not (tiles := read_tiles(text.partition(verb)[2], indicator)):
        raise NotationError(f"a {VERBS[kind]} needs its tiles")
    heap(tiles, indicator)
    return kind, tiles, 0, NO_END


def seats_and_moves(moves: Iterable[Move], starter: int, players: int) -> list[tuple[int, Move]]:
    """Each move of a hand with the seat that made it."""
    seat, made = starter, []
    for move in moves:
        made.append((seat, move))
        if move.kind == DISCARD:
            seat = (seat + 1) % players
    return made
