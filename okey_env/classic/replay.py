"""Checking and playing many moves of Classic in one call."""

from okey_env.classic.play import apply, fault
from okey_env.core.compiler import entry
from okey_env.core.records import Ints, Rows
from okey_env.core.state import Table, rack_of


@entry
def replay(tables: Rows[Table], moves: Ints) -> tuple[int, int]:
    """Play up to the first illegal move. Return how many were played, and that move's fault."""
    table = tables[0]
    for played in range(len(moves)):
        found = fault(table.public, rack_of(table, table.public.seat), moves[played])
        if found:
            return played, found
        apply(table, moves[played])
    return len(moves), 0
