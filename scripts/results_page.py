"""Write docs/results.md, its plots and the README's table, from the JSON in docs/results/.

python scripts/results_page.py
"""

import json
import re
from pathlib import Path
from string import Template

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from measure import parts_of
from studies.cells import written

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "docs/results"
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"
TITLES = {"classic": "Classic", "101": "101", "cezali": "101 with fines (cezali)"}


def stored(study):
    files = (RESULTS / f"{part}.json" for part in parts_of(study))
    parts = [json.loads(file.read_text("utf-8")) for file in files if file.exists()]
    return parts[0] | {"rows": [row for part in parts for row in part["rows"]]}


def markdown(rows):
    headings = [heading for heading in rows[0] if heading != "curve"]
    lines = [headings, ["---"] * len(headings)]
    lines += [[written(row[heading]) for heading in headings] for row in rows]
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


def table(study):
    result = stored(study)
    rows = _lowest(result["rows"]) if study == "switches" else result["rows"]
    source = f"`python scripts/measure.py {study}`, release {result['okey_version']}"
    return f"{markdown(rows)}\n\n<sub>{source}, on {result['machine']}.</sub>"


def plot(name):
    _, _, caption = PLOTS[name]
    return f"![{caption}](results/{name}.svg)"


def page():
    template = Template(Path(__file__).with_suffix(".md").read_text("utf-8"))
    parts = {
        name: plot(name) if name in PLOTS else table(name) for name in template.get_identifiers()
    }
    return template.substitute(parts)


def readme():
    """With the headline figures in place of its table of strength."""
    headings = ("Rules", "Hands", "`hard`", "`champion`")
    rows = [{heading: row[heading] for heading in headings} for row in stored("strength")["rows"]]
    text = (ROOT / "README.md").read_text("utf-8")
    return re.sub(r"\| Rules \| Hands \|.*(\n\|.*)*", lambda _: markdown(rows), text)


def _with_band(axes, places, cells, colour, label=None):
    values = [cell["value"] for cell in cells]
    lows, highs = ([cell["value"] + side * cell["margin"] for cell in cells] for side in (-1, 1))
    axes.plot(places, values, color=colour, marker="o", markersize=3.5, label=label)
    axes.fill_between(places, lows, highs, color=colour, alpha=0.15, linewidth=0)


def _draw_curves(axes, title, curves):
    """The point of an untrained net lies far below the rest, and is left out."""
    for curve in curves:
        points = [point for point in curve if point["Decisions"] or point["Edge"]["value"] > 0]
        _with_band(axes, [p["Decisions"] for p in points], [p["Edge"] for p in points], BLUE)
    axes.set(title=title, xlabel="decisions learned from", xlim=(0, None))
    axes.locator_params("x", nbins=5)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _draw_learning(figure):
    champions, quick = stored("champion_curves")["rows"], stored("quick_runs")["rows"]
    for (left, right), run in zip(figure.subplots(2, 2, sharey="row"), champions, strict=True):
        game = run["Game"]
        curves = [row["curve"] for row in quick if row["Game"].strip("`") == game]
        _draw_curves(left, f"{TITLES[game]}: three minutes, {len(curves)} seeds", curves)
        _draw_curves(right, f"{TITLES[game]}: the champion", [run["curve"]])
        left.set_ylabel("edge against medium")


def _draw_skills(figure):
    rows = stored("skills")["rows"]
    for axes, row in zip(figure.subplots(1, len(rows)), rows, strict=True):
        levels = [heading for heading in row if heading[-1].isdigit()]
        places = [float(level.replace("−", "-")) for level in levels]
        _with_band(axes, places, [row[each] for each in levels], BLUE, "champion")
        axes.axhline(0, color=GREY, linewidth=1, label="medium")
        axes.axhline(row["`easy`"]["value"], color=ORANGE, linestyle="--", label="easy")
        axes.set(title=TITLES[row["Rules"].strip("`")], xlabel="skill")
    figure.axes[0].set_ylabel("edge against medium")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def _draw_speed(figure):
    rows, axes = stored("environments")["rows"][::-1], figure.subplots()
    names, cells = ([row[key] for row in rows] for key in ("Environment", "Decisions a second"))
    colours = [BLUE if name.startswith(("classic", "101")) else GREY for name in names]
    bars = axes.barh(names, [cell["value"] for cell in cells], color=colours)
    axes.bar_label(bars, list(map(written, cells)), padding=3)
    axes.set_xlabel("decisions a second on one core")
    axes.margins(x=0.17, y=0.01)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


# By name: what draws it, its height in inches, and its caption.
PLOTS = {
    "learning": (_draw_learning, 5.4, "Learning curves"),
    "skill_dial": (_draw_skills, 3.0, "The edge at each skill level"),
    "speed": (_draw_speed, 5.2, "Decisions a second, beside other libraries"),
}


def main():
    (ROOT / "docs/results.md").write_text(page(), "utf-8")
    (ROOT / "README.md").write_text(readme(), "utf-8")
    plain = {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}
    with rc_context(plain | {"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "okey"}):
        for name, (draw, height, _) in PLOTS.items():
            draw(figure := Figure((8, height), layout="constrained"))
            figure.savefig(RESULTS / f"{name}.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
