"""Skill levels. Below skill 1, a net misjudges each candidate by a random error.

Below skill 0 it also has lapses, in which it overlooks some of its candidates.
"""

import math

from okey_agents.compiled.bot import Dial
from okey_agents.features.candidates import NO_PLAN, Candidate
from okey_env.core.chance import share_of
from okey_env.core.moves import TAKE
from okey_env.core.state import FINE_OFF, RuleSet
from okey_env.core.tiles import OKEY
from okey_env.jit import count, kernel
from okey_env.jit.structs import Floats, Rows
from okey_env.objectives import scale_of

LOWEST_SKILL = -1
# By version of the features, and by game. They are set so that the edge of that version's champion
# rises evenly with its skill. The first errors cost most, so the spread must fall fast at first.
# At the lowest skill it loses about twice as much to `medium` as `easy` does.
DIALS = {
    1: {
        "classic": {"worst": 0.1, "bend": 1.5, "power": 1.0, "lapses": 0.62},
        "101": {"worst": 0.6, "bend": 3.0, "power": 1.0, "lapses": 0.36},
    },
    2: {
        "classic": {"worst": 0.14, "bend": 5.5, "power": 0.7, "lapses": 0.6},
        "101": {"worst": 1.1, "bend": 20.0, "power": 0.7, "lapses": 0.32},
    },
}
DIALS[3] = DIALS[2]
# A fine for a taken discard sets the candidates about this much further apart.
_UNDER_FINES = 1.7
_JUST_BEHIND = 0.01  # in points


@kernel
def spread_of(dial: Dial, skill: float, rules: RuleSet) -> float:
    """Of the errors, in points."""
    worst = dial.worst * scale_of(rules) * (1.0 if rules.take_fine == FINE_OFF else _UNDER_FINES)
    level = max(skill, 0.0)
    spread: float = worst * ((1 - level) / (1 + dial.bend * level)) ** dial.power
    return spread


@kernel
def _above_average(values: Floats, rows: int) -> int:
    """Of the rows whose bits are set, as bits."""
    total, above = 0.0, 0
    for row in range(len(values)):
        total += values[row] if rows >> row & 1 else 0.0
    for row in range(len(values)):
        above |= int(values[row] > total / count(rows)) << row
    return above


@kernel
def _without(rows: int, others: int) -> int:
    """A seat always sees some turn."""
    return rows & ~others or rows


@kernel
def _rows_seen(chance: float, luck: int, turns: Rows[Candidate], values: Floats) -> int:
    """One lapse hides the take, or every opening and lay-off. The other hides the better turns."""
    throws_okey = uses_a_tile = 0
    for row in range(len(turns)):
        throws_okey |= int(turns[row].last == OKEY) << row
        uses_a_tile |= int(turns[row].action == TAKE or turns[row].plan != NO_PLAN) << row
    seen = _without((1 << len(turns)) - 1, throws_okey)
    if share_of(luck, -1) < chance:
        seen = _without(seen, uses_a_tile)
    if share_of(luck, -2) < chance:
        seen = _without(seen, _above_average(values, seen))
    return seen


@kernel
def overlook(
    dial: Dial, skill: float, luck: int, turns: Rows[Candidate], values: Floats, scores: Floats
) -> None:
    """For a skill below 0 and no finish: score each turn that is overlooked behind the others."""
    seen, least = _rows_seen(skill / LOWEST_SKILL * dial.lapses, luck, turns, values), math.inf
    for row in range(len(scores)):
        least = min(least, scores[row]) if seen >> row & 1 else least
    for row in range(len(scores)):
        if not seen >> row & 1:
            scores[row] = min(scores[row], least - _JUST_BEHIND)
