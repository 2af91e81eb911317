"""Classic's rows."""

from typing import Annotated

import numpy as np

from okey_agents.features.candidates import NOT_GIVEN, Candidate
from okey_agents.features.v1 import classic as v1
from okey_agents.features.v2.match_odds import (
    Exchange,
    find_exchange,
    match_gain,
    new_ending,
    new_exchange,
)
from okey_agents.heuristics.tile_counts import other_seat
from okey_env.classic.scoring import (
    FINISH_POINTS,
    doubles_for_colour,
    hand_multiplier,
    lone_twin,
    seat_points,
)
from okey_env.core.state import (
    MAX_SEATS,
    NO_SEAT,
    Knowledge,
    Public,
    offered_tile,
    own_rack,
    same_side,
)
from okey_env.core.tiles import (
    COLOURS,
    NO_TILE,
    NUMBERS,
    OKEY_BIT,
    ONE_COLOUR,
    Tiles,
    how_many,
    minus,
    plus,
)
from okey_env.jit import clear_struct, kernel, shared
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Array, Float32, FloatGrid, Rows, Scratch, Struct

_TYPICAL_LEFTOVER = 25
# A finish that the match makes worth this much less than usual may be declined.
_POOR_FINISH = -0.75


class House(Struct):
    last_discard: Float32
    hidden_discards: Float32
    no_high_ace: Float32
    lone_twin: Float32  # the seat's shown twin is a pair by itself
    doubled_hand: Float32
    shown: Float32  # the edge from a shown twin, beyond that of the default rules
    one_colour: Float32  # how near the rack is to one colour, where that doubles
    counted_turns: Float32  # under `counted`, the rack's leftover times the turns played


class MatchGains(Struct):
    """What each way for the hand to end is worth in the match, less its edge."""

    applies: Float32
    now: Float32  # the candidate's own finish
    void: Float32
    # A plain finish and a doubled one: by the seat itself, and then by the seats in turn after it.
    finishes: Annotated[Array, np.float32, MAX_SEATS, 2]


class Row(Struct):
    base: v1.Row
    house: House
    gains: MatchGains


_as_row = inside(Row)


@kernel
def _colour_share(public: Public, rack: Tiles) -> float:
    most = 0
    for colour in range(COLOURS):
        if doubles_for_colour(public, NUMBERS * colour):
            most = max(most, how_many(rack, ONE_COLOUR << (NUMBERS * colour) | OKEY_BIT))
    return max(most - 6, 0) / 4


@kernel
def _shown_edge(public: Public) -> float:
    if public.shown_by == NO_SEAT:
        return 0.0
    if same_side(public, public.seat, public.shown_by):
        return 1.0
    return -1.0 if public.rules.teams else -1 / (public.rules.players - 1)


@kernel
def _describe(public: Public, kept: Tiles, row: Row) -> None:
    rules, house = public.rules, row.house
    house.last_discard, house.hidden_discards = rules.last_discard, rules.visible_discards / 2
    house.no_high_ace = not rules.ace_high
    house.lone_twin = lone_twin(public, public.seat) != NO_TILE
    house.doubled_hand = hand_multiplier(public) - 1
    house.shown = _shown_edge(public) * min(rules.show_points * hand_multiplier(public) - 1, 8) / 2
    house.one_colour = _colour_share(public, kept)
    house.counted_turns = row.base.leftover * row.base.context.turns


@kernel
def _finish_gain(
    public: Public, finisher: int, multiplier: int, leftover: int, exchange: Exchange
) -> float:
    rules, ending = public.rules, new_ending()
    clear_struct(ending)
    for seat in range(rules.players):
        loss = FINISH_POINTS
        if rules.counted:
            loss = leftover if same_side(public, seat, public.seat) else _TYPICAL_LEFTOVER
            loss += _TYPICAL_LEFTOVER * rules.teams
        loss = 0 if same_side(public, seat, finisher) else multiplier * loss
        ending.points[seat] = seat_points(public, seat, loss)
    return match_gain(public, ending, exchange)


@kernel
def _describe_match_gains(public: Public, exchange: Exchange, row: Row) -> None:
    gains, void = row.gains, new_ending()
    gains.applies = 1
    if row.base.finish:
        gains.now = _finish_gain(public, public.seat, int(2 * row.base.finish), 0, exchange)
        return
    clear_struct(void)
    void.is_void, leftover = True, int(v1.LEFTOVER_UNIT * row.base.leftover + 0.5)
    gains.void = match_gain(public, void, exchange)
    for place in range(MAX_SEATS):
        seat = other_seat(public, place - 1) if place else public.seat
        for doubled in range(0 if seat == NO_SEAT else 2):
            gain = _finish_gain(public, seat, 1 + doubled, leftover, exchange)
            gains.finishes[place, doubled] = gain


@shared
def list_seat(
    knowledge: Knowledge,
    for_match: bool,
    given: int,
    rows: FloatGrid,
    turns: Rows[Candidate],
    at: int,
    _scratch: Scratch,
) -> tuple[int, int]:
    public, exchange, is_poor = knowledge.public, new_exchange(), False
    if for_match:
        find_exchange(public, public.seat, exchange)
        is_poor = _finish_gain(public, public.seat, 1, 0, exchange) < _POOR_FINISH
    if given == NOT_GIVEN:
        end, forced = v1.list_turns(knowledge, is_poor, rows, turns, at)
    else:
        end, forced = v1.list_given(knowledge, given, rows, turns, at)
    for place in range(at, end):
        row, kept, last = _as_row(rows[place]), own_rack(knowledge), turns[place].last
        if last != NO_TILE:
            kept = minus(plus(kept, 0 if public.drawn else 1 << offered_tile(public)), 1 << last)
        _describe(public, kept, row)
        clear_struct(row.gains)
        if for_match:
            _describe_match_gains(public, exchange, row)
    return end, forced
