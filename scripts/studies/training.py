"""What the shipped configs reach, and what they win from the agents."""

from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import fit_beliefs
from okey_agents import load
from okey_agents.features.v2.belief_factors import LOG_FACTORS
from okey_env import BatchEnv
from okey_env.core.actions import FIRST_DISCARD, FIRST_PLAN
from okey_env.engines import ENGINES
from okey_env.formats.played_hands import PlayedHands
from okey_eval import evaluate
from okey_eval.statistics import mean_of
from okey_train.recorded import RecordedHands
from studies.cells import edge, estimated, figure, with_interval
from studies.playing import GAMES, ROOT, SEED, curve_of, edges_by_deal, okey

_ONE_MEASUREMENT = ("--set", "select.times=1")
_RAW_HANDS = {"classic": 90_000, "101": 20_000}
_COPY_HANDS = {"classic": 24_000, "101": 8_000}


def champion_curves():
    """It reads the runs of `okey train champion-GAME --out runs/champion-GAME`."""
    for game in GAMES:
        yield {"Game": game, "curve": list(curve_of(ROOT / "runs" / f"champion-{game}"))}


def _quick_runs(suffix, opponents):
    for game, seed in product(GAMES, range(3)):
        with TemporaryDirectory() as run:
            trained = okey("train", game + suffix, "--out", run, "--seed", seed)
            row = {"Game": f"`{game}`", "Seed": seed, "Decisions": trained["decisions"]}
            for opponent in opponents:
                row[f"Against `{opponent}`"] = edge(evaluate(run, opponent, game, 20_000, SEED))
            yield row | {"curve": list(curve_of(run))}


def quick_runs():
    return _quick_runs("", ("easy", "medium"))


def quick_ppo_runs():
    return _quick_runs("-ppo", ("medium",))


def without_hints(config, game):
    """It reads the run of `okey train CONFIG --out runs/CONFIG`."""
    run = ROOT / "runs" / config
    yield {
        "Config": f"`{config}`",
        "Decisions": list(curve_of(run))[-1]["Decisions"],
        "Against `medium`": edge(evaluate(run, "medium", game, _RAW_HANDS[game], SEED)),
    }


def policy():
    for game, hands in (("classic", 90_000), ("101", 48_000)):
        row = {"Rules": f"`{game}`", "Hands": hands}
        for opponent in ("medium", "hard"):
            row[f"Against `{opponent}`"] = edge(evaluate("policy", opponent, game, hands, SEED))
        yield row


def policy_losses():
    """At the champion's own decisions: what it thinks that the policy's choices would lose."""
    for game in GAMES:
        champion, policy = load("champion", game), load("policy", game)
        batch, lost, hands = BatchEnv(game, 256, SEED), Counter(), 0
        out = batch.reset()
        while hands < 2000:
            candidates, values = champion.weigh(batch.knowledge())
            worth = np.full(out.action_mask.shape, np.nan)
            owners = np.arange(len(worth)).repeat(candidates.sizes)
            np.fmax.at(worth, (owners, candidates.turns["action"]), values)
            best, chosen = champion.actions(batch), policy.actions(batch)
            gaps = np.nan_to_num(worth[range(256), best] - worth[range(256), chosen])
            for pair, gap in zip(np.stack([best, chosen], axis=1), gaps, strict=True):
                lays, starts = pair.max() >= FIRST_PLAN, pair.max() < FIRST_DISCARD
                lost["What to lay" if lays else "Draw or take" if starts else "Discard"] += gap
            hands += (out := batch.step(best)).done.sum()
        yield {"Rules": f"`{game}`"} | {
            kind: figure(lost[kind] / lost.total(), "{:.0%}")
            for kind in ("Draw or take", "What to lay", "Discard")
        }


def _agreements(agent, records):
    """By hand, for each decision with more than one legal action."""
    for hand in RecordedHands(PlayedHands(records)):
        is_open = ENGINES[agent.rules.game].masks(hand.knowledge).sum(axis=1) > 1
        yield (agent.decide(hand.knowledge) == hand.replay.actions[hand.places])[is_open]


def imitation():
    for (game, hands), source in product(_COPY_HANDS.items(), ("hard", "easy", "champion@0")):
        with TemporaryDirectory() as folder:
            seen, unseen, run = (Path(folder, name) for name in ("seen.jsonl", "new.jsonl", "run"))
            evaluate(source, source, game, 2_000, independent=True, records=seen)
            evaluate(source, source, game, 200, SEED, independent=True, records=unseen)
            options = "--set", f"imitate.records={seen}", "--steps", 40, *_ONE_MEASUREMENT
            okey("train", "imitate", "--out", run, *options, "--set", "select.hands=8")
            is_same = np.concatenate(list(_agreements(load(run, game), unseen)))
            copy, own = (
                edges_by_deal(each, "medium", game, hands, game == "101") for each in (run, source)
            )
        yield {
            "Game": f"`{game}`",
            "Source": f"`{source}`",
            "Same action": figure(is_same.mean(), "{:.1%}"),
            "Hands": hands,
            "The source's edge": estimated(mean_of(own)),
            "The copy's, less that": estimated(mean_of(copy - own)),
        }


def exploits():
    for game, minutes in (("101", 20), ("classic", 5)):
        options = "--rules", game, "--config", f"adapt-{game}", "--minutes", minutes
        found = okey("exploit", "champion", *options, "--hands", 24_000, "--seed", SEED)
        won = with_interval(found["edge"], found["edge_ci95"])
        yield {
            "Rules": f"`{game}`",
            "Minutes": minutes,
            "Decisions": found["training"]["decisions"],
            "Hands": found["hands"],
            "Edge of the response": "kept its starting weights" if found["kept_start"] else won,
        }


def adapting():
    for options, hands in (
        ({"preset": "cezali", "threshold": 81, "wait_after_opening": True}, 40_000),
        ({"preset": "masabasi", "players": 3, "threshold": 51}, 24_000),
    ):
        changes = [f"{name}={str(value).lower()}" for name, value in list(options.items())[1:]]
        with TemporaryDirectory() as run:
            rules = "--rules", options["preset"], *(f"--set={change}" for change in changes)
            okey("train", "adapt-101", *rules, "--out", run, "--minutes", 5)
            adapted, champion = (
                edges_by_deal(agent, "medium", options, hands) for agent in (run, "champion")
            )
        yield {
            "Rules": f"`{', '.join([options['preset'], *changes])}`",
            "Hands": hands,
            "`champion`": estimated(mean_of(champion)),
            "Gain from adapting": estimated(mean_of(adapted - champion)),
        }


def beliefs():
    seats = ("not opened, after one or two turns", "not opened, later", "opened with runs")
    factors = np.transpose(list(LOG_FACTORS.values()))
    for seat, gaps, weights in zip(
        (*seats, "opened with pairs"), fit_beliefs.play(seed=1, hands=1250), factors, strict=True
    ):
        loss = mean_of(np.logaddexp(0, -gaps @ weights))
        yield {"The seat has": seat, "Pairs": len(gaps), "Log-loss": figure(loss.mean, "{:.3f}")}


STUDIES = {f"without_hints/{game}": partial(without_hints, f"{game}-raw", game) for game in GAMES}
