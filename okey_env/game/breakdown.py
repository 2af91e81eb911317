"""The lines of a hand's scores, as Python reads them."""

from collections.abc import Sequence
from typing import NamedTuple

from okey_env.core.moves import FINISH
from okey_env.core.score_lines import LINES_A_MOVE, LINES_AT_END, NO_MOVE, Line, Part
from okey_env.core.state import NO_SEAT, PLAYING, Table
from okey_env.core.tiles import NO_TILE
from okey_env.engines import Engine
from okey_env.jit.structs import Rows, new_rows, row_from
from okey_env.notation.moves import Move
from okey_env.notation.tiles import tile_names


class Start(NamedTuple):
    """The earliest table that is known of a hand, and how many moves came before it."""

    table: bytes
    moves: int


class ScoreLine(NamedTuple):
    """The `factors`, where there are several, multiply to the size of the points.

    A penalty, a fine or a bonus has the place of its `move`, and the seat that it was made `by`.
    """

    seat: int
    part: str
    points: int
    factors: list[int]
    tile: str | None = None
    move: int | None = None
    by: int | None = None


def score_lines(
    engine: Engine, start: Start, moves: Sequence[Move], ended: Rows[Table] | None = None
) -> list[ScoreLine]:
    """What the moves have charged. Given the table at the hand's end, all that its scores hold."""
    tables, lines = row_from(Table, start.table), new_rows(Line, _room_for(moves))
    public = tables[0].public
    if public.end != PLAYING:
        # Neither the last tile nor the other racks need be known.
        scores = enumerate(public.scores.tolist()[: public.rules.players])
        return [ScoreLine(seat, Part.SCORE.name.lower(), points, []) for seat, points in scores]
    count = engine.charges(tables, [move.code for move in moves], start.moves, lines)
    if ended is not None:
        count = engine.itemise(ended, last_tile(moves), lines, count)
    names = tile_names(int(public.indicator))
    return [_read(lines[at], names) for at in range(count)]


def in_words(lines: Sequence[ScoreLine], scores: Sequence[int], stated: Sequence[int]) -> str:
    """The parts of each score that is not the stated one, as the end of a sentence."""
    seats = (seat for seat, score in enumerate(scores) if score != stated[seat])
    return "".join(
        f"; seat {seat} has "
        + (", ".join(_part(line) for line in lines if line.seat == seat) or "no points")
        for seat in seats
    )


def _part(line: ScoreLine) -> str:
    cause = " x ".join(map(str, line.factors)) if len(line.factors) > 1 else line.tile
    return f"{line.points} for {line.part}" + (f" ({cause})" if cause else "")


def last_tile(moves: Sequence[Move]) -> int:
    """The one that finished the hand, or NO_TILE."""
    return moves[-1].tile if moves and moves[-1].kind == FINISH else NO_TILE


def _room_for(moves: Sequence[Move]) -> int:
    return LINES_A_MOVE * len(moves) + LINES_AT_END


def _read(line: Line, names: Sequence[str]) -> ScoreLine:
    return ScoreLine(
        seat=int(line.seat),
        part=Part(line.part).name.lower(),
        points=int(line.points),
        factors=[abs(factor) for factor in line.factors.tolist() if abs(factor) != 1],
        tile=None if line.tile == NO_TILE else names[line.tile],
        move=None if line.move == NO_MOVE else int(line.move),
        by=None if line.by == NO_SEAT else int(line.by),
    )
