"""Whether `okey rate` orders agents from few hands, and finds flaws that were planted in one.

python scripts/rating_study.py order 101
python scripts/rating_study.py flaws 101
"""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np

from okey_agents import load
from okey_env.core.moves import DISCARD, FINISH
from okey_env.core.tiles import NUMBERS, OKEY
from okey_env.okey101.penalties import discard_penalty
from okey_eval import evaluate
from okey_eval.decisions.rating import Rater

RUNS, HANDS_IN_A_RUN = 1000, 50


def discards(view):
    return [move for move in view.legal if move.kind == DISCARD and move.tile != OKEY]


def never_takes(view, move, chance):
    return "draw" if move == "take" and "draw" in view.legal else move


def takes_anything(view, move, chance):
    return "take" if move == "draw" and "take" in view.legal and chance.random() < 0.3 else move


def overlooks_finishes(view, move, chance):
    if move.kind == FINISH and discards(view) and chance.random() < 0.5:
        return chance.choice(discards(view))
    return move


def slips(view, move, chance):
    if move.kind == DISCARD and discards(view) and chance.random() < 0.3:
        return chance.choice(discards(view))
    return move


def ignores_the_table(view, move, chance):
    playable = [each for each in discards(view) if discard_penalty(view.public, each.tile)]
    return playable[0] if move.kind == DISCARD and playable and chance.random() < 0.3 else move


def opens_last(view, move, chance):
    waits = move.lays and not view.public.opened[view.seat] and view.public.stock > 3
    return _lowest_safe(view, move) if waits else move


def hoards_high_tiles(view, move, chance):
    has_opened = view.public.opened[view.seat]
    return _lowest_safe(view, move) if move.kind == DISCARD and has_opened else move


def _lowest_safe(view, otherwise):
    safe = [move for move in discards(view) if not discard_penalty(view.public, move.tile)]
    return min(safe, key=lambda move: move.tile % NUMBERS, default=otherwise)


FLAWS = {
    "classic": {
        never_takes: "passed_tile",
        takes_anything: "needless_take",
        overlooks_finishes: "missed_finish",
        slips: "setback",
    },
    "101": {
        ignores_the_table: "needless_penalty",
        opens_last: "missed_opening",
        hoards_high_tiles: "kept_costly_tiles",
    },
}


class Flawed:
    def __init__(self, host, flaw):
        self._host, self._flaw, self._chance = host, flaw, random.Random(0)

    def act(self, view):
        return self._flaw(view, self._host.act(view), self._chance)


def rated(agent, rules, hands):
    """The rating of new hands against `medium`, and each hand's loss."""
    with tempfile.TemporaryDirectory() as folder:
        path, totals = Path(folder) / "hands.jsonl", [0.0]
        played = evaluate(agent, "other=medium", rules, hands, independent=True, records=path)
        rater = Rater(path, played.agents[0], None, "champion-1")
        rater.play(show=lambda done: totals.append(rater.result().loss * done))
    return rater.result(), np.diff(totals)


def in_words(kind, loss, interval):
    return f"{kind} {loss:+.3f} ± {interval[1] - loss:.3f}"


def show(name, rating, most):
    leaks = (in_words(leak.kind, leak.loss, leak.loss_ci95) for leak in rating.leaks[:most])
    print(in_words(name, rating.loss, rating.loss_ci95), *leaks, sep="; ", flush=True)


def order(rules, hands):
    chance, means = np.random.default_rng(0), []
    for agent in ("easy", "medium", "champion-1"):
        rating, losses = rated(agent, rules, hands)
        show(agent, rating, None)
        means.append(chance.choice(losses, (RUNS, HANDS_IN_A_RUN)).mean(axis=1))
    print(f"in order: {np.mean((means[0] > means[1]) & (means[1] > means[2])):.1%}")


def flaws(rules, hands, host):
    for flaw, kind in FLAWS[rules].items():
        rating, _ = rated(Flawed(load(host, rules), flaw), rules, hands)
        show(f"{flaw.__name__} (should be {kind})", rating, 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", choices=["order", "flaws"])
    parser.add_argument("rules", choices=FLAWS)
    parser.add_argument("--hands", type=int, default=200)
    parser.add_argument("--host", default="hard", help="the agent that gets the flaws")
    given = parser.parse_args()
    if given.study == "order":
        order(given.rules, given.hands)
    else:
        flaws(given.rules, given.hands, given.host)


if __name__ == "__main__":
    main()
