"""Play many hands under random mixes of the options, with bounds checks on: `make soak`.

Tiles must be conserved, no seat may be without a move, every hand must end, and every hand must
replay, move by legal move, to the same table and scores. Some of the decisions and observations are
made twice, with other noise in the scratch memory and on the stack, and must come out the same.
"""

import os

# Numba reads this when it is first imported.
os.environ["NUMBA_BOUNDSCHECK"] = "1"

import argparse
import random
import time
import warnings
from collections import Counter

import numpy as np
from rich.progress import track

from okey_agents.champion.shipped import NearestChampionWarning
from okey_env.rules import as_rules
from okey_env.tables import Tables
from rule_mixes import random_rules
from soak_kernels import first_unsound
from soaking import Soak

BATCH = 1000
RECORDS_A_BATCH = 20


def prove_that_overruns_raise():
    """Overrun the tables, and then the melds inside one, in a kernel that another calls."""
    tables = Tables(as_rules("101"), 2)
    tables.deal(tables.everyone(), tables.everyone())
    tables.column("meld_count")[0] = tables.column("melds").shape[1] + 1
    for which in (2, 0):
        try:
            first_unsound(tables.rows, np.array([which]), tables.log, tables.log_lengths)
        except IndexError:
            continue
        raise SystemExit("bounds checks are off: an overrun raised nothing")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hands", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", NearestChampionWarning)
    prove_that_overruns_raise()
    rng, ends, moves = random.Random(arguments.seed), Counter(), 0
    batches = range(0, arguments.hands, BATCH)
    for first in track(batches, "soaking", transient=True):
        rules = as_rules(random_rules(rng))
        soak = Soak(rules, min(BATCH, arguments.hands - first), rng.getrandbits(32))
        soak.play()
        soak.replay(RECORDS_A_BATCH)
        ends.update({f"{rules.game} {end}": count for end, count in soak.ends().items()})
        moves += soak.tables.log_lengths.sum()
    print(f"{ends.total():,} hands, {moves:,} moves, {len(batches):,} mixes of options: no fault")
    for end, count in sorted(ends.items()):
        print(f"{count:>12,} {end}")
    print(f"{time.process_time():.0f} CPU seconds, with any compiling")


if __name__ == "__main__":
    main()
