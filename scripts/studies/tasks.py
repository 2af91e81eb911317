"""What each task's two numbers rest on: the edge that scores 1, and the default hands."""

import math

from okey_env.tasks import task_named
from okey_eval import evaluate
from studies.cells import edge, figure
from studies.playing import SEED

# A raw task has the rules, and so the numbers, of the one with hints.
_UNIT_HANDS = {"classic-v1": 900_000, "101-v1": 160_000, "team101-v1": 52_000, "duel101-v1": 32_000}
_SPREAD_HANDS = 2000
_SPREAD_AGENTS = (("easy", False), ("policy-1", False), ("champion-2", False), ("champion-2", True))


def task_units():
    """On deals that nothing else uses. For the champion, more hands are quicker than `adjust`."""
    for name, hands in _UNIT_HANDS.items():
        rules = task_named(name).rules
        result = evaluate("champion-2", "medium", rules, hands, SEED, _purpose="task unit")
        yield {
            "Task": name,
            "Hands": result.hands,
            "Edge": edge(result),
            "Margin": figure(result.edge_ci95[1] / result.edge - 1, "{:.1%}"),
        }


def task_spreads():
    """The margin of the edge that `okey score` measures, times the root of its hands.

    A task's default hands are the square of this over a twentieth of its unit, with room to spare.
    """
    for name in _UNIT_HANDS:
        rules, row = task_named(name).rules, {"Task": name}
        for agent, independent in _SPREAD_AGENTS:
            options = {"adjust": True, "independent": independent}
            result = evaluate(agent, "medium", rules, _SPREAD_HANDS, SEED, **options)
            margin = result.adjusted_edge_ci95[1] - result.adjusted_edge
            heading = f"`{agent}`" + ", independent deals" * independent
            row[heading] = figure(margin * math.sqrt(result.hands), "{:.3g}")
        yield row
