"""Are the intervals honest? Count the short runs whose interval covers a very long run's edge.

    python scripts/interval_coverage.py classic

Of 200 honest 95% intervals, 182 to 197 do, about 99 times in 100.
"""

import argparse

from okey_eval import evaluate


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rules")
    parser.add_argument("--agents", nargs=2, default=["medium", "easy"])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--hands", type=int, default=2000)
    parser.add_argument("--long-run", type=int, default=1_000_000)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    contest = (*given.agents, given.rules)
    truth = evaluate(*contest, given.long_run, seed=0, workers=given.workers)
    print(
        f"{truth.hands:,} hands: {truth.edge:+.4f} ± {truth.edge_ci95[1] - truth.edge:.4f}",
        flush=True,
    )
    runs = [
        evaluate(*contest, given.hands, seed, adjust=True, workers=given.workers)
        for seed in range(1, given.runs + 1)
    ]
    for name in ("edge", "adjusted_edge"):
        intervals = [getattr(run, f"{name}_ci95") for run in runs]
        covered = sum(low <= truth.edge <= high for low, high in intervals)
        mean = sum(getattr(run, name) for run in runs) / len(runs)
        print(f"{name}: {covered} of {len(runs)} intervals cover it; the runs' mean is {mean:+.4f}")


if __name__ == "__main__":
    main()
