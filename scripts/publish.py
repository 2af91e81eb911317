"""Write the manual's tables of figures and its plots, from the JSON in docs/results/.

python scripts/publish.py

A page asks for a study's table with the two lines <!--STUDY--> and <!--end-->.
"""

import re

import numpy as np

from measure import stored
from okey_env import TASKS
from okey_eval.statistics import mean_of
from plots import draw_all
from studies.benchmark import LEARNERS, reference_scores
from studies.cells import figure, written
from studies.playing import ROOT

PAGES = (ROOT / "README.md", ROOT / "docs/benchmark.md", ROOT / "docs/results.md")


def markdown(rows):
    headings = [heading for heading in rows[0] if heading != "curve"]
    lines = [headings, ["---"] * len(headings)]
    lines += [[written(row.get(heading, "")) for heading in headings] for row in rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _lowest(rows):
    """For each game and opponent, the row with the lowest edge."""
    lowest = [
        min(
            (row for row in rows if row["Rules"].startswith(f"`{game}")),
            key=lambda row: row[heading]["value"],
        )
        for game in ("classic", "101")
        for heading in list(rows[0])[1:]
    ]
    return [row for row in rows if row in lowest]


def _over_seeds(rows):
    """The seeds share their deals, so the deals' error is not averaged away."""
    scores = mean_of(np.array([row["Score"]["value"] for row in rows]))
    deals = np.mean([row["Score"]["margin"] for row in rows])
    return figure(scores.mean, "{:+.2f}", np.hypot(scores.margin, deals))


def _scores(task):
    row = {"Task": f"`{task}`"}
    for learner, name in LEARNERS.items():
        seeds = stored(f"benchmark/{learner}-{task}")["rows"]
        row[name] = _over_seeds(seeds) if seeds else "not measured"
    lines = reference_scores(stored("reference_lines")["rows"], task)
    return row | {f"`{agent}`": cell | {"form": "{:+.2f}"} for agent, cell in lines.items()}


def _headline(rows, *headings):
    return markdown([{heading: row[heading] for heading in headings} for row in rows])


def table(study):
    if study == "headline_strength":
        return _headline(stored("strength")["rows"], "Rules", "Hands", "`hard`", "`champion`")
    if study == "headline_scores":
        return _headline(map(_scores, TASKS), "Task", *LEARNERS.values(), "`hard`")
    result = stored(study)
    rows = _lowest(result["rows"]) if study == "switches" else result["rows"]
    rows = [*map(_scores, TASKS)] if study == "benchmark" else rows
    source = f"`python scripts/measure.py {study}`, release {result['okey_version']}"
    return f"{markdown(rows)}\n\n<sub>{source}, on {result['machine']}.</sub>"


def filled(page):
    def block(found):
        return f"<!--{found[1]}-->\n{table(found[1])}\n\n<!--end-->"

    return re.sub(r"<!--(\w+)-->.*?<!--end-->", block, page.read_text("utf-8"), flags=re.DOTALL)


def main():
    for page in PAGES:
        page.write_text(filled(page), "utf-8")
    draw_all()


if __name__ == "__main__":
    main()
