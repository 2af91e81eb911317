"""A match: dealing its hands, adding up their scores, and placing its players.

A player keeps its number for the whole match. A seat is a place at one hand's table, and the two
differ once somebody has been eliminated: `Public.seating` names the player in each seat.
"""

from typing import Annotated

import numpy as np

from okey_env.core.chance import mix
from okey_env.core.deal import deal
from okey_env.core.state import (
    AT_LIMIT_ELIMINATE,
    CLASSIC,
    END_VOID,
    MAX_SEATS,
    NO_SEAT,
    Public,
    RuleSet,
    Table,
    sides_of,
)
from okey_env.jit import clear_struct, copy_struct, kernel, on_stack, shared
from okey_env.jit.structs import Array, Int8, Struct

STILL_IN = 1 << 62  # MatchState.lasted
# Agents that never score would play for ever.
MOST_DEALS = 1000


class MatchState(Struct):
    """The arrays are by player."""

    rules: RuleSet
    key: int
    # The hands that count, and all that were settled, void ones too.
    hand: int
    deals: int
    totals: Annotated[Array, np.int64, MAX_SEATS]
    # The hands that an eliminated player lasted.
    lasted: Annotated[Array, np.int64, MAX_SEATS]
    # From 1, as things stand. With teams, the team's place.
    places: Annotated[Array, np.int8, MAX_SEATS]
    # The player who starts the next hand, or NO_SEAT while the first deal has yet to draw one.
    starter: Int8
    over: bool
    # It is not over, but has had too many deals. It is then placed as it stands.
    cut_short: bool


_new_rules = on_stack(RuleSet)


@kernel
def begin_match(match: MatchState, rules: RuleSet, key: int, starter: int) -> None:
    """`rules` must not be this match's own. The first deal is that of `mix(key, 0)`."""
    clear_struct(match)
    copy_struct(match.rules, rules)
    match.key = key
    match.starter = starter
    for player in range(rules.players):
        match.totals[player] = rules.start_points
        match.lasted[player] = STILL_IN
        match.places[player] = 1


@kernel
def is_in(match: MatchState, player: int) -> bool:
    return bool(match.lasted[player] == STILL_IN)


@kernel
def seat_of(match: MatchState, player: int) -> int:
    """The players still in before this one: its seat, if it is in."""
    seat = 0
    for other in range(player):
        seat += is_in(match, other)
    return seat


@shared
def deal_hand(match: MatchState, table: Table) -> None:
    """Deal the next hand of a match that is not over, to the players who are still in."""
    rules = _new_rules()
    copy_struct(rules, match.rules)
    rules.players = seat_of(match, match.rules.players)
    starter = NO_SEAT if match.starter == NO_SEAT else seat_of(match, match.starter)
    deal(table, rules, mix(match.key, match.deals), starter)
    table.public.hand = match.hand
    for player in range(match.rules.players):
        if is_in(match, player):
            seat = seat_of(match, player)
            table.public.seating[seat] = player
            table.public.totals[seat] = match.totals[player]


@kernel
def _margin(match: MatchState, player: int) -> int:
    """The points between a total and the limit. More is better, in both games."""
    above = int(match.totals[player] - match.rules.limit)
    return above if match.rules.game == CLASSIC else -above


@kernel
def _apply_limit(match: MatchState) -> None:
    left = 0
    for player in range(match.rules.players):
        if is_in(match, player) and _margin(match, player) <= 0:
            if match.rules.at_limit == AT_LIMIT_ELIMINATE:
                match.lasted[player] = match.hand
            else:
                match.over = True
        left += is_in(match, player)
    if left <= (2 if match.rules.teams else 1):
        match.over = True


@kernel
def _is_ahead(match: MatchState, player: int, other: int) -> bool:
    if match.lasted[player] != match.lasted[other]:
        return bool(match.lasted[player] > match.lasted[other])
    return _margin(match, player) > _margin(match, other)


@kernel
def _place_players(match: MatchState) -> None:
    for player in range(match.rules.players):
        match.places[player] = 1
        for side in range(sides_of(match.rules)):
            match.places[player] += _is_ahead(match, side, player)


@kernel
def _pass_the_start(match: MatchState) -> None:
    for _ in range(match.rules.players):
        match.starter = (match.starter + 1) % match.rules.players
        if is_in(match, match.starter):
            return


@kernel
def _most_hands(rules: RuleSet) -> int:
    return rules.hands or rules.max_hands


@kernel
def _count_hand(match: MatchState, public: Public) -> None:
    match.hand += 1
    for seat in range(public.rules.players):
        match.totals[public.seating[seat]] += public.scores[seat]
    match.over = 0 < _most_hands(match.rules) <= match.hand
    if not match.rules.hands:
        _apply_limit(match)
    _place_players(match)
    _pass_the_start(match)


@shared
def settle_hand(match: MatchState, table: Table) -> None:
    """Count a hand that `deal_hand` dealt and that is over. Call it once for each."""
    public = table.public
    match.deals += 1
    match.starter = public.seating[public.starter]
    if public.end != END_VOID:
        _count_hand(match, public)
    match.cut_short = not match.over and match.deals >= max(
        MOST_DEALS, 2 * _most_hands(match.rules)
    )
