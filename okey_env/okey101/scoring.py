"""What a hand of 101 adds to each seat's total, and the lines that say how that came about."""

from typing import NamedTuple

from okey_env.core.calls import call_apply
from okey_env.core.moves import DISCARD, SWAP, move_kind, move_tile, swap_faces
from okey_env.core.score_lines import Line, Part, points_of, write_line
from okey_env.core.state import (
    DOUBLES_OKEY,
    END_VOID,
    FINE_FLAT,
    HELD_EVERYONE,
    HELD_FLAT,
    NO_SEAT,
    ONE_GO_ANY,
    ONE_GO_FIRST,
    OUT_NOTHING,
    OUT_OKEYS,
    OUT_PLAIN,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Public,
    Table,
    new_public,
    rack_of,
    same_side,
)
from okey_env.core.tiles import OKEY, Tiles, okeys, points
from okey_env.jit import copy_struct, entry, kernel, lowest, shared
from okey_env.jit.addresses import Address
from okey_env.jit.structs import Ints, Rows
from okey_env.okey101.opening import seats_opened
from okey_env.okey101.penalties import discard_penalty, printed_number

FINISH_POINTS = -101
HELD_OKEY_POINTS = 101


class Term(NamedTuple):
    """One part of a seat's score, which is the product of the three."""

    points: int
    for_pairs: int  # 2 for a pairs opener's rack, else 1
    multiplier: int


class Score(NamedTuple):
    """A seat's own score before its penalties, which is the sum of the three terms."""

    fixed: Term  # for finishing, or for never opening
    tiles: Term
    okeys: Term


@kernel
def is_first_to_open(public: Public) -> bool:
    """Whether no seat has opened, apart from the one to move."""
    unopened = seats_opened(public, UNOPENED) + (public.opened[public.seat] != UNOPENED)
    return bool(unopened == public.rules.players)


@entry
def is_in_one_go(public: Public, kind: int) -> bool:
    """Whether a finish doubles if the seat to move opens with this kind in the same turn."""
    if public.rules.in_one_go == ONE_GO_FIRST:
        return kind == WITH_RUNS and is_first_to_open(public)
    return public.rules.in_one_go == ONE_GO_ANY


@entry
def doubles_for_pairs(public: Public, kind: int) -> bool:
    return kind == WITH_PAIRS and public.rules.pairs_finish_doubles


@kernel
def _capped(public: Public, multiplier: int) -> int:
    most = public.rules.max_multiplier
    return min(multiplier, most) if most else multiplier


@kernel
def multiplier_of(public: Public, kind: int, opened_now: bool, with_okey: bool) -> int:
    """What multiplies a finish, made or foreseen, by the seat to move, opening with this kind."""
    in_one_go = opened_now and is_in_one_go(public, kind)
    doublings = int(with_okey) + int(doubles_for_pairs(public, kind)) + int(in_one_go)
    return _capped(public, 1 << doublings)


@entry
def finish_multiplier(public: Public, last: int) -> int:
    if public.finisher == NO_SEAT:
        return 1
    return multiplier_of(public, public.opened[public.finisher], public.opened_now, last == OKEY)


@kernel
def _finisher_score(public: Public, last: int) -> Score:
    multiplier, nothing = finish_multiplier(public, last), Term(0, 1, 1)
    if public.rules.finisher_doubles == DOUBLES_OKEY:
        multiplier = _capped(public, 2 if last == OKEY else 1)
    return Score(Term(FINISH_POINTS, 1, multiplier), nothing, nothing)


@kernel
def seat_score(public: Public, seat: int, rack: Tiles, last: int) -> Score:
    """For a hand that is over and not void. `last` is the finishing tile, if there is one."""
    rules, multiplier, nothing = public.rules, finish_multiplier(public, last), Term(0, 1, 1)
    ran_out, for_okeys = public.finisher == NO_SEAT, HELD_OKEY_POINTS * okeys(rack)
    if seat == public.finisher:
        return _finisher_score(public, last)
    if rules.stock_out == OUT_NOTHING if ran_out else same_side(public, seat, public.finisher):
        return Score(nothing, nothing, nothing)
    if ran_out and rules.stock_out == OUT_OKEYS:
        return Score(nothing, nothing, Term(for_okeys, 1, 1))
    if public.opened[seat] == UNOPENED:
        held = Term(for_okeys, 1, multiplier) if rules.held_okey == HELD_EVERYONE else nothing
        return Score(Term(rules.unopened_penalty, 1, multiplier), nothing, held)
    is_plain = ran_out and rules.stock_out == OUT_PLAIN
    for_pairs = 2 if public.opened[seat] == WITH_PAIRS and not is_plain else 1
    held = (
        Term(for_okeys, 1, 1)
        if rules.held_okey == HELD_FLAT
        else Term(for_okeys, for_pairs, multiplier)
    )
    return Score(nothing, Term(points(rack), for_pairs, multiplier), held)


@kernel
def total_of(score: Score) -> int:
    total = 0
    for term in score:
        total += term.points * term.for_pairs * term.multiplier
    return total


@shared
def score(table: Table, last: int) -> None:
    """Score a hand that has just ended."""
    public = table.public
    for seat in range(public.rules.players if public.end != END_VOID else 0):
        figure = total_of(seat_score(public, seat, rack_of(table, seat), last))
        figure += public.penalties[seat]
        public.scores[seat] += figure
        if public.rules.teams:
            public.scores[seat ^ 2] += figure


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
