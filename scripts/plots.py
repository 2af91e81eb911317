"""The manual's plots, from the stored measurements."""

from functools import partial

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from measure import RESULTS, stored
from okey_env import TASKS
from okey_env.tasks import task_named
from studies.benchmark import LEARNERS, reference_scores
from studies.cells import written

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#777777"
TITLES = {"classic": "Classic", "101": "101", "cezali": "101 with fines (cezali)"}
_DASHES = {"champion-2": "-.", "policy-1": "--", "hard": ":"}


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


def _draw_task(axes, task):
    """Each learner's mean over its seeds, and their range. The untrained net is left out."""
    for (learner, name), colour in zip(LEARNERS.items(), (BLUE, ORANGE, GREEN), strict=True):
        if curves := [row["curve"][1:] for row in stored(f"benchmark/{learner}-{task}")["rows"]]:
            places = np.mean([[point["Decisions"] for point in each] for each in curves], axis=0)
            edges = np.array([[point["Edge"]["value"] for point in each] for each in curves])
            scores = edges / task_named(task).champion_edge
            axes.plot(places, scores.mean(axis=0), color=colour, label=name)
            axes.fill_between(places, scores.min(0), scores.max(0), color=colour, alpha=0.15, lw=0)
    for agent, cell in reference_scores(stored("reference_lines")["rows"], task).items():
        axes.axhline(cell["value"], color=GREY, lw=1, linestyle=_DASHES[agent], label=agent)
    axes.axhline(0, color="black", linewidth=0.6, label="medium")
    axes.set(title=task, xlim=(0, None), ylim=(max(axes.get_ylim()[0], -1), 1.15))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _draw_tasks(figure, tasks=TASKS, grid=(2, 3)):
    for axes, task in zip(figure.subplots(*grid, squeeze=False).flat, tasks, strict=True):
        _draw_task(axes, task)
    figure.supylabel("score", size="medium")
    for axes in figure.axes[-grid[1] :]:
        axes.set_xlabel("decisions learned from")
    legend = figure.axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=len(legend[0]), columnspacing=1)


# By name: what draws it, and its height in inches.
PLOTS = {
    "benchmark": (_draw_tasks, 5.6),
    "headline": (partial(_draw_tasks, tasks=["101-v1"], grid=(1, 1)), 3.4),
    "learning": (_draw_learning, 5.4),
    "skill_dial": (_draw_skills, 3.0),
    "speed": (_draw_speed, 5.2),
}


def draw_all():
    plain = {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}
    with rc_context(plain | {"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "okey"}):
        for name, (draw, height) in PLOTS.items():
            draw(figure := Figure((8, height), layout="constrained"))
            figure.savefig(RESULTS / f"{name}.svg", metadata={"Date": None})
