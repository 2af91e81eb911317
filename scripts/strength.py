"""The figures of docs/agents.md, for one set of rules.

python scripts/strength.py champion classic --hands 60000
"""

import argparse
from functools import partial

from okey_eval import evaluate
from okey_eval.evaluation import edges_by_deal
from okey_eval.statistics import mean_of

BELOW = {"champion": "hard", "master": "champion"}


def show(label, deals):
    estimate = mean_of(deals)
    print(f"{label}: {estimate.mean:+.3f} ± {estimate.margin:.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("agent", choices=BELOW)
    parser.add_argument("rules")
    parser.add_argument("--hands", type=int, default=20_000, help="a third of it head to head")
    parser.add_argument("--matches", type=int, default=600)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    setting = {"rules": given.rules, "seed": given.seed, "workers": given.workers}
    edges, below = partial(edges_by_deal, **setting), BELOW[given.agent]

    above, under = (edges(agent, "medium", hands=given.hands) for agent in (given.agent, below))
    show(f"{given.agent} against medium", above)
    show(f"{below} against medium", under)
    show("their difference", above - under)
    if given.agent == "champion":
        show("champion against hard", edges("champion", "hard", hands=given.hands // 3))
        show("medium against champion", edges("medium", "champion", hands=given.hands // 3))
        result = evaluate("champion", "medium", matches=given.matches, **setting)
        low, high = result.match_win_rate_ci95
        print(f"matches won: {result.match_win_rate:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
