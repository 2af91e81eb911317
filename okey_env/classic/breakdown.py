"""How each seat's score in a hand of Classic came about."""

from okey_env.classic.scoring import (
    FINISH_POINTS,
    finish_multiplier,
    hand_multiplier,
    leftover,
    seat_points,
)
from okey_env.core.score_lines import Line, Part, write_line
from okey_env.core.state import NO_SEAT, Table, rack_of, same_side
from okey_env.jit import entry, kernel
from okey_env.jit.structs import Rows


@kernel
def _finish_lines(table: Table, seat: int, last: int, lines: Rows[Line], at: int) -> int:
    public, rules = table.public, table.public.rules
    if same_side(public, seat, public.finisher):
        part = Part.FINISHED if seat == public.finisher else Part.PARTNER_FINISHED
        write_line(lines, at, seat, part, (0, 1, 1, 1)).tile = last
        return at + 1
    multiplier = finish_multiplier(public, rack_of(table, public.finisher), last)
    if not rules.counted:
        factors = (-FINISH_POINTS, multiplier, hand_multiplier(public), 1)
        write_line(lines, at, seat, Part.OPPONENT_FINISHED, factors)
        return at + 1
    for member in (seat, seat ^ 2):
        if same_side(public, seat, member):
            loose = leftover(rack_of(table, member), rules.ace_high, public.indicator)
            part = Part.LOOSE_TILES if member == seat else Part.PARTNER
            write_line(lines, at, seat, part, (-loose, multiplier, hand_multiplier(public), 1))
            at += 1
    return at


@entry
def itemise(tables: Rows[Table], last: int, lines: Rows[Line], at: int) -> int:
    """Write the lines of a hand that is over from `at` on, and return their end."""
    table, public = tables[0], tables[0].public
    for seat in range(public.rules.players):
        if public.finisher != NO_SEAT:
            at = _finish_lines(table, seat, last, lines, at)
        if seat_points(public, seat, 0):
            factors = (-public.rules.show_points, hand_multiplier(public), 1, 1)
            write_line(lines, at, seat, Part.TWIN_SHOWN, factors)
            at += 1
    return at
