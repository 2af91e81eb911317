"""How each seat's score in a hand of 101 came about."""

from okey_env.core.calls import call_apply
from okey_env.core.moves import DISCARD, SWAP, move_kind, move_tile, swap_faces
from okey_env.core.score_lines import Line, Part, points_of, write_line
from okey_env.core.state import (
    END_VOID,
    FINE_FLAT,
    NO_SEAT,
    Public,
    Table,
    new_public,
    rack_of,
    same_side,
)
from okey_env.jit import copy_struct, entry, kernel, lowest
from okey_env.jit.addresses import Address
from okey_env.jit.structs import Ints, Rows
from okey_env.okey101.penalties import discard_penalty, printed_number
from okey_env.okey101.scoring import HELD_OKEY_POINTS, seat_score


@kernel
def _fine_line(before: Public, move: int, seat: int, fine: int, lines: Rows[Line], at: int) -> None:
    """For what a move has charged to another seat than the mover."""
    if move_kind(move) == SWAP:
        write_line(lines, at, seat, Part.SWAP_FINE, (fine, 1, 1, 1)).tile = lowest(swap_faces(move))
        return
    tile = before.must_use
    base = fine if before.rules.take_fine == FINE_FLAT else printed_number(before, tile)
    write_line(lines, at, seat, Part.TAKE_FINE, (base, fine // base, 1, 1)).tile = tile


@kernel
def _move_lines(before: Public, after: Public, move: int, lines: Rows[Line], at: int) -> int:
    """The table keeps only the sums of the penalties, so a move's share is their change."""
    for_discard = discard_penalty(before, move_tile(move)) if move_kind(move) == DISCARD else 0
    for seat in range(before.rules.players):
        change = after.penalties[seat] - before.penalties[seat]
        if seat == before.seat and change != for_discard:
            write_line(lines, at, seat, Part.BONUS, (change - for_discard, 1, 1, 1))
            at += 1
        elif seat != before.seat and change:
            _fine_line(before, move, seat, change, lines, at)
            at += 1
    if for_discard:
        line = write_line(lines, at, before.seat, Part.DISCARD_PENALTY, (for_discard, 1, 1, 1))
        line.tile = move_tile(move)
        at += 1
    return at


@entry
def list_charges(
    apply: Address, tables: Rows[Table], moves: Ints, first: int, lines: Rows[Line]
) -> int:
    """Play the moves from place `first` on, and write a line for each penalty, fine and bonus."""
    table, before, end = tables[0], new_public(), 0
    for place in range(first, len(moves)):
        copy_struct(before, table.public)
        call_apply(apply, table, moves[place])
        start, end = end, _move_lines(before, table.public, moves[place], lines, end)
        for at in range(start, end):
            lines[at].move, lines[at].by = place, before.seat
    return end


@kernel
def _own_lines(table: Table, seat: int, last: int, lines: Rows[Line], at: int) -> int:
    public, unexplained = table.public, table.public.penalties[seat] - points_of(lines, at, seat)
    fixed, tiles, okeys = seat_score(public, seat, rack_of(table, seat), last)
    has_won = public.finisher != NO_SEAT and same_side(public, seat, public.finisher)
    if has_won or fixed.points:
        won = Part.FINISHED if seat == public.finisher else Part.PARTNER_FINISHED
        factors = (fixed.points, fixed.for_pairs, fixed.multiplier, 1)
        write_line(lines, at, seat, won if has_won else Part.UNOPENED, factors).tile = last
        at += 1
    if tiles.points:
        part = Part.HELD_TILES if tiles.for_pairs == 1 else Part.HELD_AFTER_PAIRS
        write_line(lines, at, seat, part, (tiles.points, tiles.for_pairs, tiles.multiplier, 1))
        at += 1
    if okeys.points:
        count = okeys.points // HELD_OKEY_POINTS
        factors = (HELD_OKEY_POINTS, count, okeys.for_pairs, okeys.multiplier)
        write_line(lines, at, seat, Part.HELD_OKEYS, factors)
        at += 1
    if unexplained:
        write_line(lines, at, seat, Part.PENALTIES, (unexplained, 1, 1, 1))
        at += 1
    return at


@entry
def itemise(tables: Rows[Table], last: int, lines: Rows[Line], at: int) -> int:
    """Write the lines of a hand that is over after its charges, which end at `at`.

    Returns the end of them all.
    """
    table, public = tables[0], tables[0].public
    if public.end == END_VOID:
        return 0
    for seat in range(public.rules.players):
        at = _own_lines(table, seat, last, lines, at)
    own_end = at
    for seat in range(public.rules.players if public.rules.teams else 0):
        points = points_of(lines, own_end, seat ^ 2)
        if points:
            write_line(lines, at, seat, Part.PARTNER, (points, 1, 1, 1))
            at += 1
    return at
