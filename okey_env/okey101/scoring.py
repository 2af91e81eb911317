"""What a hand of 101 adds to each seat's total."""

from okey_env.core.state import (
    DOUBLES_OKEY,
    END_VOID,
    NO_SEAT,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Public,
    Table,
    rack_of,
    same_side,
)
from okey_env.core.tiles import OKEY, has, okeys, points
from okey_env.jit import kernel
from okey_env.okey101.melds import playable_faces
from okey_env.okey101.opening import seats_opened

FINISH_POINTS = -101
HELD_OKEY_POINTS = 101


@kernel
def discard_penalty(public: Public, tile: int) -> int:
    if tile == OKEY:
        return public.rules.okey_penalty
    return public.rules.playable_penalty if has(playable_faces(public), tile) else 0


@kernel
def is_in_one_go(public: Public, kind: int) -> bool:
    """Whether it is, if the seat to move opens with this kind and finishes in the same turn."""
    is_first = seats_opened(public, UNOPENED) + (public.opened[public.seat] != UNOPENED)
    return bool(kind == WITH_RUNS and is_first == public.rules.players)


@kernel
def multiplier_of(public: Public, kind: int, opened_now: bool, with_okey: bool) -> int:
    """Of a finish by the seat to move, made or only foreseen, that opened with this kind."""
    doubled = kind == WITH_PAIRS or (opened_now and is_in_one_go(public, kind))
    return 1 << (int(with_okey) + int(doubled))


@kernel
def finish_multiplier(public: Public, last: int) -> int:
    if public.finisher == NO_SEAT:
        return 1
    return multiplier_of(public, public.opened[public.finisher], public.opened_now, last == OKEY)


@kernel
def seat_score(table: Table, seat: int, last: int) -> int:
    public = table.public
    multiplier = finish_multiplier(public, last)
    if seat == public.finisher:
        if public.rules.finisher_doubles == DOUBLES_OKEY:
            return FINISH_POINTS * (2 if last == OKEY else 1)
        return FINISH_POINTS * multiplier
    if public.finisher != NO_SEAT and same_side(public, seat, public.finisher):
        return 0
    if public.opened[seat] == UNOPENED:
        return public.rules.unopened_penalty * multiplier
    rack = rack_of(table, seat)
    held = points(rack) * (2 if public.opened[seat] == WITH_PAIRS else 1)
    return held * multiplier + HELD_OKEY_POINTS * okeys(rack)


@kernel
def score(table: Table, last: int) -> None:
    """Score a hand that has just ended. `last` is the finishing tile, if there is one."""
    public = table.public
    for seat in range(public.rules.players if public.end != END_VOID else 0):
        figure = seat_score(table, seat, last) + public.penalties[seat]
        public.scores[seat] += figure
        if public.rules.teams:
            public.scores[seat ^ 2] += figure
