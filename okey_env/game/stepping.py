"""Calling the kernels of whichever game a table plays, with moves as `Move`s."""

from collections.abc import Sequence

import numpy as np

from okey_env.classic.replay import replay as replay_classic
from okey_env.core.moves import MAX_LEGAL
from okey_env.core.records import R, Rows, as_array, as_rows, dtype_of
from okey_env.core.state import CLASSIC, OKEY_101, Public, Table
from okey_env.core.tiles import Tiles
from okey_env.engines import Engine, engine_for
from okey_env.notation.moves import Move, move_of
from okey_env.okey101.replay import replay as replay_101
from okey_env.rules import Rules


def engine_of(rules: Rules) -> Engine:
    return engine_for(CLASSIC if rules.game == "classic" else OKEY_101)


def play_moves(rules: Rules, tables: Rows[Table], moves: Sequence[Move]) -> tuple[int, int]:
    """Play up to the first illegal move. Return how many were played, and that move's fault."""
    replay = replay_classic if rules.game == "classic" else replay_101
    return replay(tables, np.array([move.code for move in moves], np.int64))


def legal_moves(rules: Rules, public: Public, rack: Tiles) -> list[Move]:
    """In the order of their text."""
    codes = np.empty(MAX_LEGAL, np.int64)
    found = engine_of(rules).legal_moves(public, rack, codes)
    indicator = int(public.indicator)
    return sorted([move_of(code, indicator) for code in codes[:found].tolist()])


def rack_at(table: Table, seat: int) -> Tiles:
    return Tiles(int(table.rack_once[seat]), int(table.rack_twice[seat]))


def row_bytes(row: R | Rows[R]) -> bytes:
    return as_array(row).tobytes()  # type: ignore[arg-type]


def row_from(record: type[R], data: bytes) -> Rows[R]:
    """A row of its own from these bytes: far quicker than numpy's copy, field by field."""
    return as_rows(record, np.frombuffer(bytearray(data), dtype_of(record)))  # type: ignore[arg-type]
