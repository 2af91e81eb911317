"""The speed and the verdicts of `okey rate --all --quick`."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from okey_eval import evaluate
from okey_eval.mistakes.player_base import PlayerBaseRater
from okey_eval.statistics import mean_of
from studies.cells import estimated, figure
from studies.playing import GAMES, SEED, rules_of

AGENTS = ("easy", "medium", "hard")
RULES = (*GAMES, "counted", "101, threshold=81", "cezali", "masabasi")
SETS, HANDS_IN_A_SET = 60, 100
_MEASURED = """
import sys, time
from okey_app.cli import main
try:
    main(sys.argv[1:])
finally:
    print(time.process_time())
"""


def _rated(path):
    """The players, and the command's processor seconds on one core."""
    words = "rate", path, "--all", "--quick", "--workers", "1", "--json"
    result, spent = subprocess.check_output([sys.executable, "-c", _MEASURED, *words]).splitlines()
    players = {player["name"]: player for player in json.loads(result)["players"]}
    return players, float(spent)


def _named_by_set(played, path):
    """Each agent is a player of its own in each set of hands."""
    with played.open() as lines, path.open("w") as out:
        for number, record in enumerate(map(json.loads, lines)):
            names = [f"{name} {number // HANDS_IN_A_SET}" for name in record["agents"]]
            print(json.dumps(record | {"agents": names}), file=out)


def quick_rating():
    for rules in RULES:
        with TemporaryDirectory() as folder:
            played, named, hands = Path(folder, "a"), Path(folder, "b"), SETS * HANDS_IN_A_SET
            field = [*AGENTS[1:], "other=medium"]
            evaluate("easy", field, rules_of(rules), hands, SEED, independent=True, records=played)
            _named_by_set(played, named)
            # So that compiling is not timed.
            with played.open() as lines:
                Path(folder, "c").write_text(next(lines))
            PlayerBaseRater(Path(folder, "c"), "champion-2", True, 0).play(1)
            players, seconds = _rated(named)
        losses = np.array(
            [[players[f"{name} {at}"]["loss"] for at in range(SETS)] for name in AGENTS]
        )
        row = {"Rules": f"`{rules}`"}
        for name, own in zip(AGENTS, losses, strict=True):
            row[f"`{name}`'s loss"] = estimated(mean_of(own))
        in_order = np.count_nonzero((np.diff(losses, axis=0) < 0).all(axis=0))
        speed = figure(hands / seconds, "{:,.0f}")
        yield row | {"Sets in the right order": f"{in_order} of {SETS}", "Hands a second": speed}
