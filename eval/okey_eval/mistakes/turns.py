"""A hand as its decisions, and agents making such decisions at many tables."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from okey_agents.arena import CALLER, Arena
from okey_agents.protocol import Player
from okey_env.core.moves import DISCARD, DRAW, FINISH, PASS, TAKE
from okey_env.core.state import Table
from okey_env.engines import ENGINES
from okey_env.jit.structs import Array, Ints, Rows, as_array, row_bytes, row_from
from okey_env.notation.moves import Move, move_of
from okey_env.rules import Rules
from okey_env.tables import Tables

JUDGED = 0  # in a seating: the player whose decisions are judged, and the reference in its place


class Hand(NamedTuple):
    dealt: bytes  # the Table before its first move
    moves: Sequence[Move]
    seating: Ints  # for each seat, the place of its player


class Decision(NamedTuple):
    """A draw, a take, or the rest of a turn after either; and the Table before it."""

    table: bytes
    seat: int
    moves: Sequence[Move]


def decisions_in(rules: Rules, hand: Hand) -> Iterator[Decision]:
    table, first = row_from(Table, hand.dealt), 0
    for end, move in enumerate(hand.moves, start=1):
        if move.kind in (DRAW, TAKE, PASS, DISCARD, FINISH):
            decision = Decision(row_bytes(table), int(table[0].public.seat), hand.moves[first:end])
            yield decision
            table, first = after(rules, decision.table, decision.moves), end


def after(rules: Rules, table: bytes, moves: Sequence[Move]) -> Rows[Table]:
    rows = row_from(Table, table)
    for move in moves:
        ENGINES[rules.game].apply(rows[0], move.code)
    return rows


def effect_of(rules: Rules, table: bytes, turn: Sequence[Move]) -> Hashable:
    """The same for turns that differ only in their order, or in how they lay out a finish."""
    public = (left := after(rules, table, turn)[0]).public
    melds = sorted(as_array(public.melds)[: public.meld_count].tolist())
    laid = public.scores.tolist() if turn[-1].kind == FINISH else melds
    counts = (left.rack_once, left.rack_twice, public.penalties)
    return turn[-1], public.shown_by, *laid, *(each.tobytes() for each in counts)


def rows_of(tables: Sequence[bytes]) -> Array:
    return as_array(row_from(Table, b"".join(tables)))


def logged_tables(rules: Rules, rows: Array) -> Tables:
    tables = Tables(rules, len(rows), logged=True)
    as_array(tables.rows)[:] = rows
    return tables


def play_turns(tables: Tables, players: Sequence[Player], seating: Array) -> None:
    """Play each seat that is to move as far as its draw, or its turn's end. Only that is logged."""
    arena = Arena(tables, players, seating.copy())
    number, stock = tables.column("number"), tables.column("stock")
    start = number - stock
    tables.log_lengths[:] = 0
    while arena.step():
        arena.seating[number - stock != start] = CALLER


def logged_moves(tables: Tables) -> list[list[Move]]:
    indicators = enumerate(tables.column("indicator").tolist())
    return [[move_of(code, tile) for code in tables.moves(at)] for at, tile in indicators]
