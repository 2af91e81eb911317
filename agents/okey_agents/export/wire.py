"""What a caller gives an exported bot, and gets back. The C header and the JavaScript follow this.

Tiles are numbered as in TILE_WORDS. Every field lies where a C compiler would put it.
"""

from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from okey_agents.compiled.bot import MAX_TURN
from okey_agents.search.alternatives import MAX_ALTERNATIVES
from okey_env.core.unpacked_moves import UnpackedMove
from okey_env.formats.view_input.partial import PartialView
from okey_env.jit.structs import Array, Rows, Struct
from okey_env.options import OPTIONS

MAX_TIME_MS = 10_000
MESSAGE_BYTES = 256

# A number for each rule option. A word is its place among the option's, and ABSENT the default.
Options: Any = type("Options", (Struct,), {"__annotations__": dict.fromkeys(OPTIONS, int)})


class Code(IntEnum):
    """The server's codes, in upper case."""

    OK = 0
    BAD_REQUEST = 1
    BAD_VIEW = 2
    NOT_TO_MOVE = 3
    UNKNOWN_AGENT = 4
    WRONG_GAME = 5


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
