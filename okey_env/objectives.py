"""What a seat plays for. Rewards, evaluation, training and search all count by these.

More is better in every one, although 101 itself counts points upwards against a seat.
"""

from functools import lru_cache

import numpy as np

from okey_env.core.match import MatchState
from okey_env.core.state import CLASSIC, MAX_SEATS, NO_SEAT, Public, RuleSet, Table, same_side
from okey_env.jit import entry, kernel
from okey_env.jit.structs import DoubleGrid, Rows
from okey_env.rules import Rules

OBJECTIVES = ("edge", "points", "win")
EDGE, POINTS, WIN = range(len(OBJECTIVES))


@entry
def scale_of(rules: RuleSet) -> float:
    """The points that make one unit of a reward, or of a net's output."""
    return 101.0 if rules.game != CLASSIC else 30.0 if rules.counted else 2.0


@lru_cache(64)
def points_scale(rules: Rules) -> float:
    return scale_of(rules.compiled)


@kernel
def points_of(public: Public, seat: int) -> int:
    return int(public.scores[seat] if public.rules.game == CLASSIC else -public.scores[seat])


@kernel
def edge_of(public: Public, seat: int) -> float:
    """The seat's points less the mean of its opponents'."""
    others = opponents = 0
    for other in range(public.rules.players):
        if not same_side(public, seat, other):
            others += points_of(public, other)
            opponents += 1
    return points_of(public, seat) - others / opponents


@kernel
def won_hand(public: Public, seat: int) -> bool:
    return public.finisher != NO_SEAT and same_side(public, seat, public.finisher)


@kernel
def won_match(match: MatchState, player: int) -> bool:
    """A shared first place counts."""
    return bool(match.over and match.places[player] == 1)


@kernel
def payoff(public: Public, seat: int, objective: int) -> float:
    """Of a hand that is over."""
    if objective == EDGE:
        return edge_of(public, seat)
    return float(points_of(public, seat) if objective == POINTS else int(won_hand(public, seat)))


@entry
def _edge_rows(tables: Rows[Table], edges: DoubleGrid) -> None:
    for index in range(len(tables)):
        for seat in range(tables[index].public.rules.players):
            edges[index, seat] = edge_of(tables[index].public, seat)


def payoffs_at(tables: Rows[Table]) -> DoubleGrid:
    """The edges, by table and seat. They are zero where the hand is not over."""
    edges = np.zeros((len(tables), MAX_SEATS))
    _edge_rows(tables, edges)
    return edges
