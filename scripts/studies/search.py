"""What search adds to the champion, and what it adds to the last release's search."""

import json
import os
import shutil
import subprocess
import sys
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np

from okey_eval.statistics import mean_of
from studies.cells import estimated, figure
from studies.playing import ROOT, edges_by_deal, rules_of

_RELEASE = "750dc3f"  # 0.2.0
_IN_RELEASE = """
import json, sys
from studies.playing import edges_by_deal
print(json.dumps(edges_by_deal(*json.loads(sys.argv[1]), adjust=True).tolist()))
"""


def _timed(play, *arguments):
    """Its edges, and its processor time."""
    before = sum(os.times()[:4])
    return play(*arguments), sum(os.times()[:4]) - before


def _in_release(tree, *arguments):
    packages = (f"{tree}/{name}" for name in (".", "agents", "eval", "train", "app", "scripts"))
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(packages)}
    command = [sys.executable, "-c", _IN_RELEASE, json.dumps(arguments)]
    return np.array(json.loads(subprocess.check_output(command, cwd=tree, env=variables)))


def _timed_release(others, rules, hands):
    with TemporaryDirectory() as tree:
        subprocess.run(["git", "archive", "-o", f"{tree}/tree.tar", _RELEASE], cwd=ROOT, check=True)
        shutil.unpack_archive(f"{tree}/tree.tar", tree)
        play = partial(_in_release, tree, "master", others, rules_of(rules).to_dict())
        play(8)  # which compiles it
        return _timed(play, hands)


def master_gain(rules, others, hands, rollouts=700, beside_release=False):
    play = partial(edges_by_deal, adjust=True)
    spec, champion = f"champion:search={rollouts}", play("champion", others, rules, hands)
    play(spec, others, rules, 8)
    edges, seconds = _timed(play, spec, others, rules, hands)
    row = {
        "Rules": f"`{rules}`",
        "Other seats": f"`{others}`",
        "Rollouts": rollouts,
        "Hands": hands,
        "A hand": figure(seconds / hands, "{:.2f} s"),
        "Edge": estimated(mean_of(edges)),
        "Gain over `champion`": estimated(mean_of(edges - champion)),
        "Over 0.2.0's `master`": "",
        "Time over its": "",
    }
    if beside_release:
        earlier, its_seconds = _timed_release(others, rules, hands)
        row["Over 0.2.0's `master`"] = estimated(mean_of(edges - earlier))
        row["Time over its"] = figure(seconds / its_seconds, "{:.2f} ×")
    yield row


STUDIES = {
    f"master_gains/{name}": partial(master_gain, *arguments)
    for name, arguments in {
        "solver-short": ("solver", "medium", 4000, 70),
        "solver": ("solver", "medium", 5200, 700, True),
        "solver-long": ("solver", "medium", 4800, 4500),
        "solver-champion": ("solver", "champion", 3600),
        "101": ("101", "medium", 5200, 700, True),
        "101-champion": ("101", "champion", 3600),
        "cezali": ("cezali", "champion", 2400),
        "team101": ("team101", "champion", 1600),
        "duel": ("101, players=2", "champion", 1600),
    }.items()
}
