"""The chance that a 101 rack opens within several turns, from what one draw would gain."""

from typing import Annotated

import numpy as np

from okey_agents.heuristics.lookahead.draws import GAINS, Growth
from okey_env.jit import clear_struct, kernel, on_stack
from okey_env.jit.structs import Array, Struct

_FURTHEST = 80  # a rack that is more points short than this has no hope
# A discard on the left is this much less likely than a draw to be the tile that opens.
_TAKE = 0.7


class _Odds(Struct):
    """All are indexed by the points still missing."""

    at_once: Annotated[Array, np.float32, _FURTHEST + 1]
    in_time: Annotated[Array, np.float32, _FURTHEST + 1]
    drawn: Annotated[Array, np.float32, _FURTHEST + 1]


_new_odds = on_stack(_Odds)


@kernel
def _add_turn(growth: Growth, short: int, odds: _Odds) -> None:
    for missing in range(short + 1):
        odds.drawn[missing] = odds.at_once[missing]
    for gain in range(min(short, GAINS)):
        chance = growth.by_gain[gain]
        if chance > 0:
            for left in range(1, short - gain + 1):
                odds.drawn[left + gain] += chance * odds.in_time[left]
    for missing in range(short + 1):
        takes = _TAKE * odds.at_once[missing]
        odds.in_time[missing] = takes + (1 - takes) * odds.drawn[missing]


@kernel
def opening_odds(growth: Growth, need: int, turns: int) -> tuple[float, float]:
    """Within two turns and within all of them, as if the gains of draws simply added up."""
    short = int(need - growth.value)
    if short <= 0 or short > _FURTHEST:
        return float(int(short <= 0)), float(int(short <= 0))
    odds, within_two = _new_odds(), 0.0
    clear_struct(odds)
    for gain in range(GAINS - 1, 0, -1):
        odds.at_once[gain] = odds.at_once[gain + 1] + growth.by_gain[gain]
    for turn in range(turns):
        _add_turn(growth, short, odds)
        within_two = odds.in_time[short] if turn < 2 else within_two
    return within_two, float(odds.in_time[short])
