"""Take the measurements of some studies again, and store them in docs/results/.

python scripts/measure.py skills styles
python scripts/publish.py
"""

import argparse
import json
import os
import platform
import re
import time
from pathlib import Path

from okey_env.formats.files import write_atomically
from okey_env.release import STAMP
from studies import (
    benchmark,
    decisions,
    exports,
    intervals,
    player_base,
    ratings,
    search,
    speed,
    strength,
    tasks,
    training,
)
from studies.cells import written
from studies.playing import ROOT

RESULTS = ROOT / "docs/results"
STUDIES = {
    study.__name__: study
    for study in (
        *(strength.strength, strength.baselines, strength.partners, strength.champion_gains),
        *(strength.extremes, strength.switches),
        *(strength.match_play, strength.skills, strength.styles, strength.opponents),
        *(training.champion_curves, training.quick_runs, training.adapting, training.exploits),
        *(training.policy, training.policy_losses),
        *(training.quick_ppo_runs, training.imitation, training.beliefs),
        *(tasks.task_units, tasks.task_spreads),
        *(intervals.coverage, intervals.luck, intervals.false_verdicts),
        *(decisions.by_decisions, ratings.rating_order, ratings.planted_flaws),
        player_base.quick_rating,
        *(speed.environments, speed.vector_environment, speed.scaling),
        *(speed.startup, speed.serving, speed.slowest_views, exports.exports),
    )
}
STUDIES |= benchmark.STUDIES | search.STUDIES | training.STUDIES


def parts_of(study):
    """A long study has parts, such as "master_gains/101", which can be measured one by one."""
    return [name for name in STUDIES if study in (name, name.partition("/")[0])]


def stored(study):
    """With the rows of those of its parts that have been measured."""
    files = (RESULTS / f"{part}.json" for part in parts_of(study))
    parts = [json.loads(file.read_text("utf-8")) for file in files if file.exists()]
    return dict(*parts[:1]) | {"rows": [row for part in parts for row in part["rows"]]}


def machine():
    """Only Linux tells the processor's model."""
    about = Path("/proc/cpuinfo")
    model = about.exists() and re.search(r"model name\s*: (.+)", about.read_text())
    return f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    names = dict.fromkeys(each for name in STUDIES for each in (name.partition("/")[0], name))
    parser.add_argument("studies", nargs="+", choices=names, metavar="STUDY", help="%(choices)s")
    for name in (part for study in parser.parse_args().studies for part in parts_of(study)):
        began, rows = time.monotonic(), []
        for row in STUDIES[name]():
            print(
                name, *(written(row[key]) for key in row if key != "curve"), sep=" | ", flush=True
            )
            rows.append(row)
        result = {"format": 1, **STAMP, "machine": machine(), "rows": rows}
        text = json.dumps(result, indent=1, ensure_ascii=False)
        (file := RESULTS / f"{name}.json").parent.mkdir(exist_ok=True)
        write_atomically(file, text + "\n")
        print(f"{name} took {time.monotonic() - began:.0f} s", flush=True)


if __name__ == "__main__":
    main()
