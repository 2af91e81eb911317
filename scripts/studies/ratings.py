"""Whether `okey rate` orders agents from few hands, and finds flaws that were planted in one."""

import random
import tempfile
from pathlib import Path

import numpy as np

from okey_agents import load
from okey_env.core.moves import DISCARD, FINISH
from okey_env.core.tiles import NUMBERS, OKEY
from okey_env.okey101.penalties import discard_penalty
from okey_eval import evaluate
from okey_eval.mistakes.player_loss import Rater
from studies.cells import figure, with_interval
from studies.playing import GAMES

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


# Each in words, and the kind of leak that it should cause.
FLAWS = {
    "classic": {
        never_takes: ("never takes", "passed_tile"),
        takes_anything: ("often takes any tile", "needless_take"),
        overlooks_finishes: ("overlooks half its finishes", "missed_finish"),
        slips: ("often discards at random", "setback"),
    },
    "101": {
        ignores_the_table: ("often discards a playable tile", "needless_penalty"),
        opens_last: ("waits to open until the stock is nearly out", "missed_opening"),
        hoards_high_tiles: ("discards its lowest tile once it has opened", "kept_costly_tiles"),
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


def _loss(rating_or_leak):
    return with_interval(rating_or_leak.loss, rating_or_leak.loss_ci95)


def rating_order():
    for game in GAMES:
        chance, means, row = np.random.default_rng(0), [], {"Rules": f"`{game}`"}
        for agent in ("easy", "medium", "champion-1"):
            rating, losses = rated(agent, game, 160)
            means.append(chance.choice(losses, (RUNS, HANDS_IN_A_RUN)).mean(axis=1))
            if agent != "champion-1":
                row[f"`{agent}`'s loss"] = _loss(rating)
            if agent == "easy":
                unexplained = (leak for leak in rating.leaks if leak.kind == "weaker_move")
                row["Of which `weaker_move`"] = next(map(_loss, unexplained), "none")
        in_order = np.mean((means[0] > means[1]) & (means[1] > means[2]))
        yield row | {"Sets in the right order": figure(in_order, "{:.0%}")}


def planted_flaws():
    for game, flaws in FLAWS.items():
        for flaw, (words, kind) in flaws.items():
            rating, _ = rated(Flawed(load("hard", game), flaw), game, 60)
            top = rating.leaks[0]
            yield {
                "Rules": f"`{game}`",
                "The flaw": words,
                "Whole loss": _loss(rating),
                "Top leak": f"`{top.kind}`",
                "Its loss": _loss(top),
                "Is that the flaw?": "yes" if top.kind == kind else "no",
            }
