"""A record's moves as an app logs them, where a draw or a take may name its tile."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from okey_env.core.moves import DRAW
from okey_env.core.state import PLAYING, Table, offered_tile
from okey_env.errors import IllegalMoveError, NotationError
from okey_env.formats.fields import field, optional, sequence
from okey_env.formats.view_input.faults import Flaw, ViewFault, note, sentence_of, tile_word
from okey_env.jit import entry, kernel
from okey_env.jit.structs import Rows, new_rows
from okey_env.notation.moves import MAX_MOVE_TEXT, Move, UnreadableMoveError, read_move
from okey_env.notation.tiles import read_indicator, read_tile
from okey_env.words import quote

MAX_RECORD_MOVES = 1_000_000
_NAMING = re.compile(r"\s*(draw|take)[\s,]+([^\s,].*)", re.IGNORECASE | re.DOTALL)


class RecordedMoves(NamedTuple):
    """The atomic moves before the first fault. They are still to be played, and may be illegal."""

    moves: list[Move]
    places: list[int]  # of each in the record, from 1: a long run is several
    named: dict[int, int]  # the tiles of draws and takes, by their index among the moves
    fault: IllegalMoveError | None

    @property
    def draws(self) -> int:
        return sum(move.kind == DRAW for move in self.moves)

    def check_tile(self, index: int, tables: Rows[Table]) -> None:
        """The tile that this move names, at the table just before it."""
        flaws, kind = new_rows(Flaw, 1), self.moves[index].kind
        if not _is_its_tile(tables, kind, self.named[index], self.places[index], flaws):
            raise IllegalMoveError(sentence_of(flaws[0]), f"wrong_{self.moves[index]}")


def read_moves(record: Mapping[str, Any]) -> RecordedMoves:
    indicator = field(record, "indicator", read_indicator)
    texts = optional(record, moves=partial(sequence, most=MAX_RECORD_MOVES)).get("moves", ())
    read, melds = RecordedMoves([], [], {}, None), 0
    for place, text in enumerate(texts, start=1):
        try:
            naming = isinstance(text, str) and len(text) <= MAX_MOVE_TEXT and _NAMING.match(text)
            parts = read_move(naming[1] if naming else text, indicator, melds)
            if naming:
                read.named[len(read.moves)] = _tile_in(naming, indicator)
        except IllegalMoveError as error:
            return read._replace(fault=IllegalMoveError(f"move {place}: {error}", error.code))
        read.moves.extend(parts)
        read.places.extend([place] * len(parts))
        melds += parts[0].lays
    return read


def _tile_in(naming: re.Match[str], indicator: int) -> int:
    try:
        return read_tile(naming[2], indicator)
    except NotationError as error:
        raise UnreadableMoveError(f"cannot read the move {quote(naming[0])}: {error}") from None


@kernel
def check_named(table: Table, kind: int, tile: int, place: int, flaw: Flaw) -> None:
    """Before a draw or a take is played. One that can get no tile is for the rules to refuse."""
    public, indicator = table.public, table.public.indicator
    if public.end != PLAYING or public.drawn or (kind == DRAW and public.stock == 0):
        return
    got = table.stock[public.stock - 1] if kind == DRAW else offered_tile(public)
    if got != tile:
        fault = ViewFault.WRONG_DRAW if kind == DRAW else ViewFault.WRONG_TAKE
        note(flaw, fault, (place, tile_word(tile, indicator), tile_word(got, indicator), 0))


@entry
def _is_its_tile(tables: Rows[Table], kind: int, tile: int, place: int, flaws: Rows[Flaw]) -> bool:
    check_named(tables[0], kind, tile, place, flaws[0])
    return flaws[0].fault == 0
