"""The champion's figures in docs/agents.md, for one preset.

python scripts/strength.py classic --hands 60000
"""

import argparse

from okey_eval import evaluate
from okey_eval.evaluation import edges_by_deal
from okey_eval.statistics import mean_of


def show(label, deals):
    estimate = mean_of(deals)
    print(f"{label}: {estimate.mean:+.3f} ± {estimate.margin:.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rules")
    parser.add_argument(
        "--hands", type=int, default=20_000, help="a third of it for the side figures"
    )
    parser.add_argument("--matches", type=int, default=600)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()

    def edges(a, b, hands):
        return edges_by_deal(a, b, given.rules, hands, given.seed, workers=given.workers)

    champion, hard = (edges(agent, "medium", given.hands) for agent in ("champion", "hard"))
    show("champion against medium", champion)
    show("hard against medium", hard)
    show("their difference", champion - hard)
    show("champion against hard", edges("champion", "hard", given.hands // 3))
    show("medium against champion", edges("medium", "champion", given.hands // 3))
    contest = ("champion", "medium", given.rules)
    result = evaluate(*contest, seed=given.seed, matches=given.matches, workers=given.workers)
    low, high = result.match_win_rate_ci95
    print(f"matches won: {result.match_win_rate:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
