"""What a hand of 101 adds to each seat's total. Lookaheads and the breakdown call this."""

from typing import NamedTuple

from okey_env.core.state import (
    DOUBLES_OKEY,
    END_VOID,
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
    rack_of,
    same_side,
)
from okey_env.core.tiles import OKEY, Tiles, okeys, points
from okey_env.jit import entry, kernel
from okey_env.okey101.opening import seats_opened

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
    """Of a finish by the seat to move, in the turn in which it opens with this kind."""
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
    """Of a finish by the seat to move, made or only foreseen, after an opening of this kind."""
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


@entry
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


@kernel
def score(table: Table, last: int) -> None:
    """Score a hand that has just ended."""
    public = table.public
    for seat in range(public.rules.players if public.end != END_VOID else 0):
        figure = total_of(seat_score(public, seat, rack_of(table, seat), last))
        figure += public.penalties[seat]
        public.scores[seat] += figure
        if public.rules.teams:
            public.scores[seat ^ 2] += figure
