"""The benchmark: the reference learners' tuning and scores, and the best responses."""

from functools import partial
from itertools import product
from tempfile import TemporaryDirectory

from okey_env import TASKS
from okey_env.tasks import task_named
from okey_eval import evaluate, score
from okey_eval.statistics import mean_of
from studies.cells import estimated, figure, with_interval
from studies.playing import ROOT, curve_of, edges_by_deal, okey

LEARNERS = {"ppo": "PPO", "mmd": "Mirror descent", "dmc": "Deep Monte Carlo"}
SEEDS = (0, 1, 2)

_TUNING_SEED, _TUNING_DECISIONS = 77, 1_500_000
_TUNING_HANDS = {"classic-v1": 40_000, "101-v1": 16_000}
# By learner: its config's section, and three values for each of three groups of keys.
_CHOICES = {
    "ppo": (
        "ppo",
        {
            ("learning_rate",): ((0.008,), (0.004,), (0.016,)),
            ("entropy", "final_entropy"): ((0.1, 0.04), (0.04, 0.01), (0.2, 0.08)),
            ("gae_lambda",): ((0.5,), (0.2,), (0.8,)),
        },
    ),
    "mmd": (
        "ppo",
        {
            ("learning_rate",): ((0.008,), (0.004,), (0.016,)),
            ("entropy", "final_entropy"): ((0.2, 0.05), (0.1, 0.02), (0.4, 0.1)),
            ("proximity",): ((0.5,), (0.1,), (2.0,)),
        },
    ),
    "dmc": (
        "dmc",
        {
            ("learning_rate",): ((0.003,), (0.001,), (0.009,)),
            ("random_share", "final_random_share"): ((0.1, 0.02), (0.02, 0.01), (0.3, 0.1)),
            ("minibatches",): ((12,), (4,), (36,)),
        },
    ),
}
_DUEL, _RESPONSE_HANDS = "duel101-v1", 24_000
_TARGETS = {name: name for name in ("medium", "hard", "champion@0.75", "champion-2")}
_TARGETS["learner"] = str(ROOT / "runs" / f"mmd-{_DUEL}-0")  # which the best cell leaves


def _trial(learner, section, chosen):
    """A short run's scores on the tuning's own deals."""
    options = ["--seed", _TUNING_SEED, "--decisions", _TUNING_DECISIONS, "--set=select.times=1"]
    options += [f"--set={section}.{key}={value}" for key, value in chosen.items()]
    scores = {}
    for name, hands in _TUNING_HANDS.items():
        with TemporaryDirectory() as run:
            okey("train", learner, "--task", name, "--out", run, *options)
            task = task_named(name)
            result = evaluate(run, "medium", task.rules, hands, _TUNING_SEED, workers=1)
            scores[name] = result.edge / task.champion_edge
    return scores


def tuning(learner):
    """It changes one group of keys at a time, and keeps a change that raises the mean score."""
    section, choices = _CHOICES[learner]
    groups = [[dict(zip(keys, each, strict=True)) for each in choices[keys]] for keys in choices]
    best = {key: value for first, *_ in groups for key, value in first.items()}
    most = None
    for change in ({}, *(each for _, *others in groups for each in others)):
        scores = _trial(learner, section, chosen := best | change)
        if is_better := most is None or sum(scores.values()) > most:
            best, most = chosen, sum(scores.values())
        row = {f"`{key}`": str(value) for key, value in chosen.items()}
        row |= {f"`{name}`": figure(each, "{:+.2f}") for name, each in scores.items()}
        yield row | {"Kept": "yes" if is_better else ""}


def _scored(agent, task):
    result = score(agent, task)
    return {
        "Score": with_interval(result.score, result.score_ci95),
        "Edge": with_interval(result.edge, result.edge_ci95),
        "Edge against `champion-2`": with_interval(result.edge_champion, result.edge_champion_ci95),
    }


def cell(learner, task):
    for seed in SEEDS:
        run = ROOT / "runs" / f"{learner}-{task}-{seed}"
        options = ["--resume"] * run.exists()
        okey("train", learner, "--task", task, "--out", run, "--seed", seed, *options)
        yield {"Seed": seed, **_scored(run, task), "curve": list(curve_of(run))}


def reference_lines():
    for task in (name for name in TASKS if task_named(name).hints):
        trained_for_it = task in ("classic-v1", "101-v1")
        for agent in ("hard", "champion-2", *["policy-1"] * trained_for_it):
            yield {"Task": task, "Agent": agent, **_scored(agent, task)}


def reference_scores(rows, task):
    """A raw task has the rules, and so the scores, of the one with hints."""
    rows = [row for row in rows if row["Task"] == task.replace("-raw", "")]
    fits = (row for row in rows if task_named(task).hints or row["Agent"] != "policy-1")
    return {row["Agent"]: row["Score"] for row in fits}


def response(name):
    """Its share is of what `champion` wins from the same agent, on the same deals."""
    target, rules = _TARGETS[name], task_named(_DUEL).rules
    with TemporaryDirectory() as run:
        found = okey("exploit", target, "--task", _DUEL, "--out", run)
        assert not found["kept_start"]
        won = edges_by_deal(run, target, rules, _RESPONSE_HANDS)
    known = edges_by_deal("champion", target, rules, _RESPONSE_HANDS)
    row = {
        "Against": f"`{target}`".replace(f"{ROOT}/", ""),
        "The response": estimated(mean_of(won)),
    }
    row |= {"`champion`": estimated(mean_of(known)) if known.any() else "0", "Share": ""}
    if known.mean() > 0:
        share = won.mean() / known.mean()
        margin = mean_of(won - share * known).margin / known.mean()
        row["Share"] = figure(share, "{:.2f}", margin)
    yield row | {"Minutes": round(found["training"]["seconds"] / 60)}


STUDIES = {
    **{f"responses/{name}": partial(response, name) for name in _TARGETS},
    "reference_lines": reference_lines,
    **{f"tuning/{learner}": partial(tuning, learner) for learner in LEARNERS},
    **{
        f"benchmark/{each}-{task}": partial(cell, each, task)
        for each, task in product(LEARNERS, TASKS)
    },
}
