"""How many times fewer hands, and seconds, each way of dealing needs for the same interval.

python scripts/luck_factors.py classic medium easy
"""

import argparse
import time

from okey_eval import evaluate


def cost(given, **options):
    """The squared width of the interval, and the processor's time for it."""
    began = time.process_time()
    result = evaluate(given.a, given.b, given.rules, given.hands, given.seed, workers=1, **options)
    low, high = result.adjusted_edge_ci95 or result.edge_ci95
    return (high - low) ** 2, time.process_time() - began, (low + high) / 2, (high - low) / 2


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("rules", "a", "b"):
        parser.add_argument(name)
    parser.add_argument("--hands", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    evaluate(given.a, given.b, given.rules, 4, adjust=True, independent=True)  # loads the kernels
    ways = {
        "independent": cost(given, independent=True),
        "independent, adjusted": cost(given, independent=True, adjust=True),
        "duplicate": cost(given),
        "duplicate, adjusted": cost(given, adjust=True),
    }
    base_variance, base_seconds, *_ = ways["independent"]
    for way, (variance, seconds, edge, margin) in ways.items():
        in_hands = base_variance / variance
        print(
            f"{way:<22} edge {edge:+.3f} ± {margin:.3f} in {seconds:5.1f} s; "
            f"factor {in_hands:.2f} in hands, {in_hands * base_seconds / seconds:.2f} in seconds"
        )


if __name__ == "__main__":
    main()
