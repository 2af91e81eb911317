"""A score line by line. Each game's `scoring` writes these from its own figures."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from okey_env.core.state import MAX_SEATS, NO_SEAT
from okey_env.core.tiles import NO_TILE
from okey_env.jit import kernel
from okey_env.jit.structs import Array, Int8, Int32, Rows, Struct

NO_MOVE = -1
# The first meld of an opening or a swap may fine another seat, and a move may end in a bonus.
LINES_A_MOVE = 2
# For the end itself, the tiles, the okeys, penalties of an unknown cause, and the partner.
LINES_AT_END = 5 * MAX_SEATS


class Part(IntEnum):
    """A member's name, in lower case, is the stable `part` in `Game.breakdown`."""

    FINISHED = 0
    PARTNER_FINISHED = 1
    PARTNER = 2  # the partner's own points
    OPPONENT_FINISHED = 3
    LOOSE_TILES = 4
    TWIN_SHOWN = 5
    UNOPENED = 6
    HELD_TILES = 7
    HELD_AFTER_PAIRS = 8
    HELD_OKEYS = 9
    DISCARD_PENALTY = 10
    TAKE_FINE = 11
    SWAP_FINE = 12
    BONUS = 13
    PENALTIES = 14  # from before the first move that is known
    SCORE = 15  # all of it, where the hand is known only from its end


class Line(Struct):
    points: int
    factors: Annotated[Array, np.int64, 4]  # whose product the points are
    move: Int32  # the place of the move that caused it, or NO_MOVE for the hand's end
    part: Int8
    seat: Int8
    by: Int8  # the seat whose move it was, or NO_SEAT
    tile: Int8


@kernel
def write_line(
    lines: Rows[Line], at: int, seat: int, part: int, factors: tuple[int, int, int, int]
) -> Line:
    line = lines[at]
    line.seat, line.part, line.points = seat, part, 1
    line.move, line.by, line.tile = NO_MOVE, NO_SEAT, NO_TILE
    for place in range(len(factors)):
        line.factors[place] = factors[place]
        line.points *= factors[place]
    return line


@kernel
def points_of(lines: Rows[Line], end: int, seat: int) -> int:
    points = 0
    for at in range(end):
        points += lines[at].points if lines[at].seat == seat else 0
    return points
