"""A record's moves as an app logs them, where a draw or a take may name its tile."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from okey_env.core.moves import DISCARD, DRAW, TAKE
from okey_env.core.state import Table
from okey_env.errors import IllegalMoveError, NotationError, OkeyError, RecordError
from okey_env.formats.record_form import stock_size
from okey_env.notation.moves import MAX_MOVE_TEXT, Move, UnreadableMoveError, read_move
from okey_env.notation.tiles import read_tile, tile_names
from okey_env.rules import Rules
from okey_env.words import quote

_NAMING = re.compile(r"\s*(draw|take)[\s,]+([^\s,].*)", re.IGNORECASE | re.DOTALL)


class RecordedMoves(NamedTuple):
    """The atomic moves before the first fault. They are still to be played, and may be illegal."""

    moves: list[Move]
    places: list[int]  # of each in the record, from 1: a long run is several
    fault: OkeyError | None


def read_moves(texts: Sequence[Any], rules: Rules, table: Table, listed: int) -> RecordedMoves:
    """`table` is the one that was dealt, and the record lists so many tiles of its stock."""
    indicator, is_partial = int(table.public.indicator), listed < stock_size(rules)
    stock = table.stock[: table.public.stock].tolist()[::-1]
    moves: list[Move] = []
    places: list[int] = []
    melds = drawn = 0
    for place, text in enumerate(texts, start=1):
        try:
            naming = isinstance(text, str) and len(text) <= MAX_MOVE_TEXT and _NAMING.match(text)
            parts = read_move(naming[1] if naming else text, indicator, melds)
            if parts[0].kind == DRAW and is_partial and drawn == listed:
                raise _wrong_length(rules, listed, "more")
            moves += parts
            places += [place] * len(parts)
            if naming:
                _check_tile(
                    naming[2], _tile_got(moves, stock[drawn : drawn + 1]), moves[-1], indicator
                )
        except IllegalMoveError as error:
            return RecordedMoves(
                moves, places, IllegalMoveError(f"move {place}: {error}", error.code)
            )
        melds += parts[0].lays
        drawn += parts[0].kind == DRAW
    if is_partial and drawn != listed:
        raise _wrong_length(rules, listed, drawn)
    return RecordedMoves(moves, places, None)


def _tile_got(moves: Sequence[Move], top: Sequence[int]) -> int | None:
    """By the last move. Where there is none, that move is illegal."""
    if moves[-1].kind == DRAW:
        return top[0] if top else None
    return next((move.tile for move in reversed(moves[-3:]) if move.kind == DISCARD), None)


def _check_tile(text: str, got: int | None, move: Move, indicator: int) -> None:
    try:
        named, names = read_tile(text, indicator), tile_names(indicator)
    except NotationError as error:
        raise UnreadableMoveError(
            f"cannot read the move {quote(f'{move} {text}')}: {error}"
        ) from None
    if got is not None and named != got:
        source = "the last discard" if move.kind == TAKE else "the stock's next tile"
        message = f"cannot {move} {names[named]}: {source} is {names[got]}"
        raise IllegalMoveError(message, f"wrong_{move}")


def _wrong_length(rules: Rules, listed: int, drawn: int | str) -> RecordError:
    return RecordError(
        f'"stock": the deal leaves {stock_size(rules)} tiles besides the indicator, and this has '
        f"{listed}. It may instead list just those drawn, but the moves draw {drawn}"
    )
