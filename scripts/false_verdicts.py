"""How often `okey compare` calls one of two equally strong agents better or worse.

python scripts/false_verdicts.py 101

The two are `easy` with different seeds. Their deals are played once, and each comparison draws
from those. The deals' mean difference is first set to its true value, which is zero.
"""

import argparse
from collections import Counter

import numpy as np

from okey_agents import load
from okey_env.objectives import points_scale
from okey_env.rules import as_rules
from okey_eval.comparison import DEALS_BETWEEN_LOOKS, MARGIN, Comparer, verdict_of
from okey_eval.play.lineup import field_of
from okey_eval.play.schedule import Schedule
from okey_eval.statistics import Estimate


def looks(differences, swing):
    """The estimate at each look of one comparison."""
    deals = np.arange(DEALS_BETWEEN_LOOKS, len(differences) + 1, DEALS_BETWEEN_LOOKS)
    means = differences.cumsum()[deals - 1] / deals
    errors = np.sqrt(((differences**2).cumsum()[deals - 1] / deals - means**2) / (deals - 1))
    return map(Estimate, means.tolist(), errors.tolist(), deals.tolist(), [swing] * len(deals))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rules")
    parser.add_argument("--hands", type=int, default=2000, help="that are really played")
    parser.add_argument("--comparisons", type=int, default=400)
    given = parser.parse_args()
    rules, chance = as_rules(given.rules), np.random.default_rng(0)
    twins = [load("easy", rules, seed) for seed in (1, 2)]
    comparer = Comparer(field_of(rules, twins, "medium"), Schedule(rules, given.hands, 0), margin=0)
    comparer.play(workers=1)
    print(comparer.result().as_text())
    played, swing = comparer.edges[0] - comparer.edges[1], points_scale(rules)
    verdicts, naive = Counter(), 0
    for _ in range(given.comparisons):
        drawn = chance.choice(played - played.mean(), Schedule(rules, 200_000, 0).deals)
        found = (verdict_of(look, MARGIN * swing) for look in looks(drawn, swing))
        verdicts[next((each for each in found if each != "undecided"), "undecided")] += 1
        naive += any(look.is_significant for look in looks(drawn, swing))
    print(f"\n{dict(verdicts)}; an ordinary interval would have stopped {naive}")


if __name__ == "__main__":
    main()
