"""What `okey eval --by-decisions` saves, and whether its estimate and its intervals are right.

python scripts/decision_study.py 101 hard
python scripts/decision_study.py 101 "cmd:okey bot easy" --same-as easy --hands 200

The truth is the plain edge of many independent hands. Short runs are drawn from the judged deals.
"""

import argparse
import time

import numpy as np

from okey_agents.specs import entry_of
from okey_env.objectives import points_scale
from okey_env.rules import as_rules
from okey_eval import evaluate
from okey_eval.play.by_decisions import REFERENCE, JudgedChunk
from okey_eval.play.lineup import field_of
from okey_eval.play.schedule import Schedule
from okey_eval.play.workers import Workers
from okey_eval.statistics import mean_of

RUNS, DEALS_IN_A_RUN = 1000, 25


def judged_deals(rules, given):
    entries, (lineup,) = field_of(rules, [given.agent], "medium")
    schedule, deals = Schedule(rules, given.hands, given.seed), []
    with Workers([*entries, entry_of(given.reference)], schedule, 1) as crew:
        for played in crew.play_all(lineup, JudgedChunk):
            edges = played.reference_edges.copy()
            for each in played.departures:
                edges[each.hand // schedule.rotations] -= each.loss / schedule.rotations
            deals += edges.tolist()
    return np.array(deals)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rules")
    parser.add_argument("agent", help="it plays against medium")
    parser.add_argument("--same-as", help="a quicker spec of the agent, for the truth")
    parser.add_argument("--reference", default=REFERENCE)
    parser.add_argument("--hands", type=int, default=1200)
    parser.add_argument("--true-hands", type=int, default=8000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    rules, chance = as_rules(given.rules), np.random.default_rng(0)
    twin = given.same_as or given.agent
    truth = evaluate(twin, "medium", rules, given.true_hands, 1, independent=True, workers=1)
    true_margin, began = truth.edge_ci95[1] - truth.edge, time.process_time()
    deals = judged_deals(rules, given)
    cost, edge = 1000 * (time.process_time() - began) / given.hands, mean_of(deals)

    def factor(some):
        return true_margin**2 * truth.hands / (1.96**2 * some.var(ddof=1) / len(some) * given.hands)

    factors = [factor(chance.choice(deals, len(deals))) for _ in range(RUNS)]
    low, high = np.quantile(factors, [0.025, 0.975])
    runs = [mean_of(chance.choice(deals, DEALS_IN_A_RUN), points_scale(rules)) for _ in range(RUNS)]
    covered = np.mean([abs(run.mean - edge.mean) <= run.margin for run in runs])
    print(
        f"{given.rules}, {given.agent}, by {given.reference}: "
        f"{edge.mean:+.3f} ± {edge.margin:.3f}; truth {truth.edge:+.3f} ± {true_margin:.3f}; "
        f"{factor(deals):.1f} times fewer hands ({low:.1f} to {high:.1f}); "
        f"{covered:.1%} of short runs cover; {cost:.0f} ms a hand"
    )


if __name__ == "__main__":
    main()
