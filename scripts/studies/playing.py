"""What the studies share: their deals, and their ways to play."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from okey_env.rules import as_rules
from okey_eval.play.schedule import Schedule, field_of
from okey_eval.play.workers import Workers
from studies.cells import points

ROOT = Path(__file__).parents[2]
SEED = 2026  # of `okey eval`, whose deals neither training nor the choice of a checkpoint meets
GAMES = ("classic", "101")
PRESETS = ("classic", "team", "101", "team101")
_OTHER_RULES = {
    "salon-101.toml": ROOT / "configs/rules/salon-101.toml",
    "solver": {"game": "101", "unopened_penalty": 101, "held_okey": "everyone", "layoff_cap": 2}
    | {"extra_pairs": 3, "swap_fine": 101},
    "101, players=2": {"game": "101", "players": 2},
    "101, threshold=81": {"game": "101", "threshold": 81},
    "101, hands=1": {"game": "101", "hands": 1},
    "101, hands=3": {"game": "101", "hands": 3},
    "team101, hands=3": {"preset": "team101", "hands": 3},
}


def rules_of(name):
    return as_rules(_OTHER_RULES.get(name, name) if isinstance(name, str) else name)


def _chunks(agent, others, schedule, **options):
    with Workers(field_of(schedule.rules, [agent], others), schedule) as pool:
        yield from pool.play_all(**options)


def edges_by_deal(agent, others, rules, hands, adjust=False):
    """Every agent gets the same deals, so two of these can be subtracted."""
    chunks = _chunks(agent, others, Schedule(rules_of(rules), hands, SEED), adjust=adjust)
    return np.concatenate([played.adjusted_edges for played in chunks])


def wins_by_deal(agent, others, rules, matches):
    """The same for the share of matches won."""
    chunks = _chunks(agent, others, Schedule(rules_of(rules), matches, SEED, matches=True))
    return np.concatenate([(played.places == 1).mean(axis=1) for played in chunks])


def okey(*words):
    """What a command prints with --json."""
    command = [sys.executable, "-m", "okey_app", *map(str, words), "--json"]
    return json.loads(subprocess.check_output(command))


def curve_of(run):
    """The edges that a run measured while it trained."""
    with (Path(run) / "edges.csv").open() as file:
        for row in csv.DictReader(file):
            mean, high = float(row["edge"]), float(row["high"])
            yield {"Decisions": int(row["decisions"]), "Edge": points(mean, high - mean)}
