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


def _limits(rows):
    return [row for row in rows if re.search("max_turns|threshold", row["Rules"])]


def _benchmark(_):
    return [*map(_scores, TASKS)]


# The studies whose tables are not simply their rows.
_DIGESTS = {"switches": _lowest, "extremes": _limits, "benchmark": _benchmark}
# The README's tables: some columns of a study's.
_HEADLINES = {
    "headline_strength": ("strength", "Rules", "Hands", "`hard`", "`champion`"),
    "headline_scores": ("benchmark", "Task", *LEARNERS.values(), "`hard`"),
}


def table(name):
    study, *headings = _HEADLINES.get(name, [name])
    rows = _DIGESTS.get(study, list)(stored(study)["rows"])
    if headings:
        return markdown([{heading: row[heading] for heading in headings} for row in rows])
    return f"{markdown(rows)}\n\n<sub>`python scripts/measure.py {study}`</sub>"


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
