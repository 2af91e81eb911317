"""Whether the intervals are honest, and what narrows them."""

import time
from collections import Counter

import numpy as np

from okey_agents import load
from okey_env.objectives import points_scale
from okey_env.rules import as_rules
from okey_eval import evaluate
from okey_eval.comparison import DEALS_BETWEEN_LOOKS, MARGIN, Comparer, verdict_of
from okey_eval.play.schedule import Schedule, field_of
from okey_eval.statistics import Estimate
from studies.cells import edge, figure
from studies.playing import GAMES


def _looks(differences, swing):
    """The estimate at each look of one comparison."""
    deals = np.arange(DEALS_BETWEEN_LOOKS, len(differences) + 1, DEALS_BETWEEN_LOOKS)
    means = differences.cumsum()[deals - 1] / deals
    errors = np.sqrt(((differences**2).cumsum()[deals - 1] / deals - means**2) / (deals - 1))
    return map(Estimate, means.tolist(), errors.tolist(), deals.tolist(), [swing] * len(deals))


def false_verdicts():
    """The deals are played once, and their mean difference is set to its true value of zero."""
    for rules in map(as_rules, GAMES):
        twins, chance = [load("easy", rules, seed) for seed in (1, 2)], np.random.default_rng(0)
        comparer = Comparer(field_of(rules, twins, "medium"), Schedule(rules, 2000, 0), margin=0)
        comparer.play(workers=1)
        played, swing = comparer.edges[0] - comparer.edges[1], points_scale(rules)
        verdicts, naive = Counter(), 0
        for _ in range(400):
            drawn = chance.choice(played - played.mean(), Schedule(rules, 200_000, 0).deals)
            found = (verdict_of(look, MARGIN * swing) for look in _looks(drawn, swing))
            verdicts[next((each for each in found if each != "undecided"), "undecided")] += 1
            naive += any(look.is_significant for look in _looks(drawn, swing))
        yield {
            "Rules": f"`{rules.game}`",
            "`equal`": verdicts["equal"],
            "`undecided`": verdicts["undecided"],
            "False: `better` or `worse`": verdicts["better"] + verdicts["worse"],
            "False with `eval`'s interval": naive,
        }


def coverage():
    for game in GAMES:
        truth = evaluate("medium", "easy", game, 1_000_000, seed=0)
        runs = [evaluate("medium", "easy", game, 2000, seed, adjust=True) for seed in range(1, 201)]
        yield {"Rules": f"`{game}`", "Edge in a million hands": edge(truth)} | {
            heading: sum(low <= truth.edge <= high for low, high in intervals)
            for heading, intervals in {
                "Intervals that cover it": [run.edge_ci95 for run in runs],
                "With `--adjust`": [run.adjusted_edge_ci95 for run in runs],
            }.items()
        }


def _cost(*contest, **options):
    """The squared width of the interval, and the processor's time for it."""
    began = time.process_time()
    result = evaluate(*contest, 4000, workers=1, **options)
    low, high = result.adjusted_edge_ci95 or result.edge_ci95
    return (high - low) ** 2, time.process_time() - began


def luck():
    for game in GAMES:
        for agents in (("medium", "easy"), ("hard", "medium")):
            evaluate(*agents, game, 4, adjust=True, independent=True)  # loads the kernels
            base_variance, base_seconds = _cost(*agents, game, independent=True)
            row = {"Rules": f"`{game}`", "Agents": "`{}`, `{}`".format(*agents)}
            for way, options in {
                "Duplicate deals": {},
                "With `--adjust`": {"adjust": True},
                "`--independent --adjust`": {"adjust": True, "independent": True},
            }.items():
                variance, seconds = _cost(*agents, game, **options)
                saving = base_variance / variance
                row[f"{way}: hands"] = figure(saving, "{:.1f} ×")
                row[f"{way}: time"] = figure(saving * base_seconds / seconds, "{:.2f} ×")
            yield row
