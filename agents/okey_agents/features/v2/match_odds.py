"""A seat's chance to win its match, and what a hand's ending is therefore worth to it.

The chance is a softmax of the totals, which flattens as more hands are left to play. Under
elimination it goes instead by a power of each seat's distance from the limit.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from okey_env.core.state import (
    AT_LIMIT_ELIMINATE,
    CLASSIC,
    END_VOID,
    MAX_SEATS,
    Public,
    RuleSet,
    Table,
    sides_of,
)
from okey_env.jit import entry, kernel, on_stack
from okey_env.jit.structs import Array, DoubleGrid, Rows, Struct
from okey_env.objectives import points_of


class Model(NamedTuple):
    """In points, but for the power. All but the stake are from `scripts/fit_match_odds.py`."""

    stake: float  # what a typical finish costs the others
    spread: float  # how widely one hand scatters the totals
    pace: float  # how fast they near the limit
    power: float


# For Classic, counted Classic and 101: each alone, and then with teams.
_MODELS = np.array(
    [
        [[2, 0.951, 2.3, 1.92], [2, 1.36, 1.06, 1.78]],
        [[25, 19.0, 23.1, 1.01], [50, 51.1, 5.0, 0.615]],
        [[202, 85.6, 79.4, 0.537], [303, 160.0, 82.6, 1.36]],
    ]
)
# A typical finish is also worth this much chance, so that a decided match is played for points.
_FINISH_CHANCE = 0.01
_DOUBLINGS = 3
_MOST_STAKES = 8


class Ending(Struct):
    points: Annotated[Array, np.float64, MAX_SEATS]  # more is better
    is_void: bool


class Exchange(Struct):
    """Between the chance to win and points of edge, for one seat throughout one hand."""

    par: float  # the chance that counts as no edge
    rate: float  # the chance that a point is worth


new_ending, new_exchange = on_stack(Ending), on_stack(Exchange)


@kernel
def _model(rules: RuleSet) -> Model:
    row = _MODELS[int(rules.counted) if rules.game == CLASSIC else 2, int(rules.teams)]
    return Model(row[0], row[1], row[2], row[3])


@kernel
def _margin(public: Public, ending: Ending, seat: int) -> float:
    """The points between the seat's new total and the limit."""
    above = public.totals[seat] - public.rules.limit
    return float((above if public.rules.game == CLASSIC else -above) + ending.points[seat])


@kernel
def _eliminates(rules: RuleSet) -> bool:
    return rules.at_limit == AT_LIMIT_ELIMINATE and not rules.hands


@kernel
def _hands_left(public: Public, ending: Ending, pace: float) -> float:
    rules, best, second, worst = public.rules, -math.inf, -math.inf, math.inf
    if rules.hands:
        return max(rules.hands - public.hand - (not ending.is_void), 0)
    for side in range(sides_of(rules)):
        margin = _margin(public, ending, side)
        best, second, worst = max(best, margin), max(second, min(best, margin)), min(worst, margin)
    deciding = second if _eliminates(rules) else worst
    return 0.5 + deciding / pace if deciding > 0 else 0.0


@kernel
def chance_by(model: Model, public: Public, ending: Ending, seat: int) -> float:
    """A shared first place counts as a win."""
    left, own = _hands_left(public, ending, model.pace), _margin(public, ending, seat)
    odds, cushion = 0.0, _model(public.rules).stake / 4
    for side in range(sides_of(public.rules)):
        margin = _margin(public, ending, side)
        if left == 0:
            odds = math.inf if margin > own else max(odds, 1.0)
        elif not _eliminates(public.rules):
            odds += math.exp(min((margin - own) / (model.spread * math.sqrt(left)), 30.0))
        elif own <= 0:
            odds = math.inf
        elif margin > 0:
            odds += ((margin + cushion) / (own + cushion)) ** model.power
    return 1 / odds


@kernel
def edge_at(public: Public, ending: Ending, seat: int) -> float:
    sides, total = sides_of(public.rules), 0.0
    for side in range(sides):
        total += ending.points[side]
    return float(ending.points[seat] - (total - ending.points[seat]) / (sides - 1))


@kernel
def find_exchange(public: Public, seat: int, exchange: Exchange) -> None:
    """By how much the seat's own finish raises its chance. It may take a doubled one to matter."""
    ending, sides, model = new_ending(), sides_of(public.rules), _model(public.rules)
    ending.is_void, exchange.rate = False, 0.0
    for doublings in range(_DOUBLINGS):
        stake, mean, own = model.stake * (1 << doublings), 0.0, 0.0
        for finisher in range(sides):
            for each in range(public.rules.players):
                ending.points[each] = 0 if each % sides == finisher else -stake
            chance = chance_by(model, public, ending, seat)
            mean, own = mean + chance / sides, chance if seat % sides == finisher else own
        exchange.par = exchange.par if doublings else mean
        exchange.rate = max(exchange.rate, (own - mean) / stake)


@kernel
def worth_at(public: Public, ending: Ending, seat: int, exchange: Exchange) -> float:
    """In points. Early in a long match it is near the ending's edge."""
    model = _model(public.rules)
    gain, stake = chance_by(model, public, ending, seat) - exchange.par, model.stake
    gain += _FINISH_CHANCE * edge_at(public, ending, seat) / stake
    worth = gain / (exchange.rate + _FINISH_CHANCE / stake)
    return max(min(worth, _MOST_STAKES * stake), -_MOST_STAKES * stake)


@kernel
def match_gain(public: Public, ending: Ending, exchange: Exchange) -> float:
    """As a net's input: what the ending is worth to the mover beyond its edge."""
    gain = worth_at(public, ending, public.seat, exchange) - edge_at(public, ending, public.seat)
    return gain / _model(public.rules).stake


@kernel
def match_worth(public: Public, seat: int) -> float:
    """Of a hand that is over."""
    ending, exchange = new_ending(), new_exchange()
    ending.is_void = public.end == END_VOID
    for each in range(public.rules.players):
        ending.points[each] = points_of(public, each)
    find_exchange(public, seat, exchange)
    return worth_at(public, ending, seat, exchange)


@entry
def match_worth_rows(tables: Rows[Table], worths: DoubleGrid) -> None:
    for index in range(len(tables)):
        for seat in range(tables[index].public.rules.players):
            worths[index, seat] = match_worth(tables[index].public, seat)
