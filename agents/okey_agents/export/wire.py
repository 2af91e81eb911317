"""What a caller gives an export, and gets back. The C header and the JavaScript follow this.

Tiles are numbered as in TILE_WORDS. Every field lies where a C compiler would put it, and
only the kernels read one that is named `opaque`.
"""

from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from okey_agents.compiled.bot import MAX_TURN
from okey_agents.search.alternatives import MAX_ALTERNATIVES
from okey_env.core.faults import Fault
from okey_env.core.match import MatchState
from okey_env.core.moves import MAX_LEGAL
from okey_env.core.score_lines import LINES_AT_END
from okey_env.core.state import MAX_SEATS, Table
from okey_env.core.unpacked_moves import UnpackedMove
from okey_env.formats.given_deal import GivenDeal
from okey_env.formats.view_input.partial import MAX_HISTORY, TILE_COUNT, PartialView
from okey_env.jit.addresses import array_at
from okey_env.jit.structs import Array, Flags, Int32, Ints, Rows, Struct
from okey_env.notation.melds import MELD_KINDS
from okey_env.options import OPTIONS

MAX_TIME_MS = 10_000
MESSAGE_BYTES = 256
# A penalty for each turn, which is two moves or more; and a fine and a bonus for each tile laid.
MAX_LINES = MAX_HISTORY // 2 + 2 * TILE_COUNT + LINES_AT_END

# The codes of an IllegalMoveError.
RULES = (
    *(fault.name.lower() for fault in Fault),
    *(f"not_a_{kind}" for kind in MELD_KINDS),
    "unreadable_move",
    "wrong_draw",
    "wrong_take",
)
NOT_A_RUN, UNREADABLE_MOVE, WRONG_DRAW, WRONG_TAKE = map(
    RULES.index, ("not_a_run", "unreadable_move", "wrong_draw", "wrong_take")
)

ints_at, bytes_at, moves_at = array_at(Ints), array_at(Flags), array_at(Rows[UnpackedMove])

# A number for each rule option. A word is its place among the option's, and ABSENT the default.
Options: Any = type("Options", (Struct,), {"__annotations__": dict.fromkeys(OPTIONS, int)})


class Code(IntEnum):
    """The server's codes in upper case, and two of the game's."""

    OK = 0
    BAD_REQUEST = 1
    BAD_VIEW = 2
    NOT_TO_MOVE = 3
    UNKNOWN_AGENT = 4
    WRONG_GAME = 5
    ILLEGAL_MOVE = 6
    BAD_RECORD = 7


class Request(Struct):
    agent: int  # its place among those exported
    skill: float  # NaN for that with which it was exported
    style: int
    match: int  # 1 to play for the match, and 0 for the hand
    seed: int
    seed_is_unsigned: int
    time_ms: int
    alternatives: int
    history_count: int
    rules: Options
    view_: PartialView  # numba keeps the name without the underscore for itself


class UnpackedTurn(Struct):
    value: float
    move_count: int
    moves: Annotated[Rows[UnpackedMove], UnpackedMove, MAX_TURN]


class Answer(Struct):
    choice_count: int
    choices: Annotated[Rows[UnpackedTurn], UnpackedTurn, MAX_ALTERNATIVES + 1]
    message: Annotated[Array, np.uint8, MESSAGE_BYTES]


class Setup(Struct):
    rules: Options
    seed: int
    seed_is_unsigned: int
    starter: int
    totals: Annotated[Array, np.int64, MAX_SEATS]


class Hand(Struct):
    """The moves come last, so that JavaScript can leave out the room that they do not use."""

    stamp: int
    ticket: int  # the key of its deal, by which a match knows its own hand
    move_count: int
    table: Table
    in_match: bool
    moves: Annotated[Array, np.int32, MAX_HISTORY]


class Game(Struct):
    players: int
    seat: int
    over: int
    scores: Annotated[Array, np.int64, MAX_SEATS]
    move_count: int
    opaque: Hand


class Moves(Struct):
    count: int
    moves: Annotated[Rows[UnpackedMove], UnpackedMove, MAX_LEGAL]


class ScorePart(Struct):
    seat: Int32
    part: Int32
    points: int


class Breakdown(Struct):
    count: int
    lines: Annotated[Rows[ScorePart], ScorePart, MAX_LINES]


class Record(Struct):
    rules: Options
    deal: GivenDeal
    move_count: int
    end: int
    finisher: int
    scores: Annotated[Array, np.int64, MAX_SEATS]
    totals: Annotated[Array, np.int64, MAX_SEATS]
    hand: int
    seating: Annotated[Array, np.int64, MAX_SEATS]


class KeptMatch(Struct):
    stamp: int
    state: MatchState


class Match(Struct):
    players: int
    over: int
    hands: int
    totals: Annotated[Array, np.int64, MAX_SEATS]
    places: Annotated[Array, np.int64, MAX_SEATS]
    opaque: KeptMatch
