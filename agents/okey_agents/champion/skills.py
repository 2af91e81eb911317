"""Skill levels. Below skill 1, a net misjudges each candidate by a random error."""

from okey_agents.compiled.bot import Dial
from okey_env.core.state import FINE_OFF, RuleSet
from okey_env.jit import kernel
from okey_env.objectives import scale_of

# By version of the features, and by game. They are set so that the edge of that version's champion
# rises evenly with its skill. The first errors cost most, so the spread must fall fast at first.
DIALS = {
    1: {
        "classic": {"worst": 0.1, "bend": 1.5, "power": 1.0},
        "101": {"worst": 0.6, "bend": 3.0, "power": 1.0},
    },
    2: {
        "classic": {"worst": 0.14, "bend": 5.5, "power": 0.7},
        "101": {"worst": 1.1, "bend": 20.0, "power": 0.7},
    },
}
# A fine for a taken discard sets the candidates about this much further apart.
_UNDER_FINES = 1.7


@kernel
def spread_of(dial: Dial, skill: float, rules: RuleSet) -> float:
    """Of the errors, in points."""
    worst = dial.worst * scale_of(rules) * (1.0 if rules.take_fine == FINE_OFF else _UNDER_FINES)
    spread: float = worst * ((1 - skill) / (1 + dial.bend * skill)) ** dial.power
    return spread
