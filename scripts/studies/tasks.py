"""The two numbers that each task stores: the edge that scores 1, and the default hands."""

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


def task_hands():
    """The hands for a margin of 0.05 in the score, from the spread of a short run."""
    for name in _UNIT_HANDS:
        task, row = task_named(name), {"Task": name}
        for agent, independent in _SPREAD_AGENTS:
            result = evaluate(
                *(agent, "medium", task.rules, _SPREAD_HANDS, SEED),
                adjust=True,
                independent=independent,
            )
            margin = (result.adjusted_edge_ci95[1] - result.adjusted_edge) / task.champion_edge
            heading = f"`{agent}`" + ", independent deals" * independent
            row[heading] = 100 * math.ceil(result.hands * (margin / 0.05) ** 2 / 100)
        yield row
