"""Calling the kernels of whichever game a table plays, with moves as `Move`s."""

from collections.abc import Sequence

from okey_env.core.state import Public, Table
from okey_env.core.tiles import Tiles
from okey_env.engines import ENGINES
from okey_env.jit.structs import Rows
from okey_env.notation.moves import Move, move_of
from okey_env.rules import Rules


def play_moves(rules: Rules, tables: Rows[Table], moves: Sequence[Move]) -> tuple[int, int]:
    """Play up to the first illegal move. Return how many were played, and that move's fault."""
    return ENGINES[rules.game].replay(tables, [move.code for move in moves])


def legal_moves(rules: Rules, public: Public, rack: Tiles) -> list[Move]:
    """In the order of their text."""
    indicator = int(public.indicator)
    return sorted(
        [move_of(code, indicator) for code in ENGINES[rules.game].legal_moves(public, rack)]
    )


def rack_at(table: Table, seat: int) -> Tiles:
    return Tiles(int(table.rack_once[seat]), int(table.rack_twice[seat]))
