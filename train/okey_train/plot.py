"""Learning curves of runs. Those that differ only in their seed become one curve."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from scipy.special import stdtrit  # type: ignore[import-untyped]

from okey_env.errors import OkeyError
from okey_env.jit.structs import Array
from okey_env.release import VERSION
from okey_env.words import either, plural, quote
from okey_train.config import Config
from okey_train.run_folder import RunFolder

AXES = {"decisions": "decisions learned from", "seconds": "seconds of training", "step": "steps"}
# Each format's key for the program that made it, and for the date, which is left out.
_METADATA = {
    "png": {"Software": f"okey {VERSION}"},
    "pdf": {"Creator": f"okey {VERSION}", "CreationDate": None},
    "svg": {"Creator": f"okey {VERSION}", "Date": None},
}
_SAME_SETTING = ("seed", "threads", "save_seconds")
# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv"
_MOST_KEYS = 3
_WRITTEN_AGAIN = "okey train --resume writes the file again"


class Run(NamedTuple):
    """`points` has a row each for the chosen axis, the edge and its interval's two ends."""

    path: Path
    config: Config
    points: Array


class Curve(NamedTuple):
    label: str
    runs: list[Run]
    at: Array
    edge: Array
    low: Array
    high: Array


def read_run(path: Path, axis: str) -> Run:
    folder = RunFolder(path)
    if not (config := folder.stored_config()) or not folder.edges.is_file():
        raise OkeyError(f"{path} is not a run's folder, with a config.toml and an edges.csv")
    return Run(path, config, np.array(sorted(_rows(folder.edges, axis, "edge", "low", "high"))).T)


def _rows(path: Path, *names: str) -> list[list[float]]:
    """As training wrote them, or as a spreadsheet saved them again."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeError:
        raise OkeyError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    header: list[str] = []
    rows = []
    for number, line in enumerate(lines, start=1):
        if not header:
            separator = max(",;\t|", key=line.count)
        try:
            row = next(csv.reader([line.lower().replace("−", "-")], delimiter=separator))
            cells = [cell.strip() for cell in row]
            if not header:
                header = cells if set(names) <= set(cells) else []
                point = "," if separator != "," and "," in "".join(lines[number:]) else "."
            elif any(cells) and cells != header:
                if any(cells[len(header) :]) or len(cells) <= max(map(header.index, names)):
                    raise ValueError(f"{len(header)} cells are needed, and it has {len(cells)}")
                rows.append([_number(name, cells[header.index(name)], point) for name in names])
        except (ValueError, csv.Error) as error:
            raise OkeyError(f"{path}, line {number}: {error}; {_WRITTEN_AGAIN}") from None
    if not rows:
        raise OkeyError(
            f"{path} has no rows under the columns {', '.join(names)}; {_WRITTEN_AGAIN}"
        )
    return rows


def _number(column: str, cell: str, point: str) -> float:
    # Marks between thousands are certain only in a count, or before a decimal point.
    fraction = "" if column in ("step", "decisions") else rf"[{point}]\d+"
    if grouped := re.fullmatch(rf"([1-9]\d{{0,2}}(?:[.,\s]\d{{3}})+)({fraction})", cell):
        cell = re.sub(r"\D", "", grouped[1]) + grouped[2]
    # An interval from a single deal is endless.
    endless = "|inf" if column in ("low", "high") else ""
    if not re.fullmatch(rf"[+-]?(\d{{1,20}}([{point}]\d*)?(e[+-]?\d\d?)?{endless})", cell):
        raise ValueError(f'"{column}" must be a number such as 0{point}25, not {quote(cell)}')
    return float(cell.replace(",", "."))


def curves_of(paths: Iterable[Path], axis: str, labels: Sequence[str] = ()) -> list[Curve]:
    groups: list[tuple[dict[str, object], list[Run]]] = []
    for path in {path.resolve(): path for path in paths}.values():
        run = read_run(path, axis)
        setting = {key: each for key, each in run.config.flat().items() if key not in _SAME_SETTING}
        if (runs := next((runs for known, runs in groups if known == setting), None)) is None:
            groups.append((setting, runs := []))
        if twin := next((each for each in runs if each.config.seed == run.config.seed), None):
            notice = f"{path} and {twin.path} have the same seed"
            warnings.warn(f"{notice}, which makes their interval too narrow", stacklevel=1)
        runs.append(run)
    if labels and len(labels) != len(groups):
        raise OkeyError(f"{len(labels)} labels were given for {plural(len(groups), 'curve')}")
    names = labels or _labels(groups)
    return [_combined(name, runs) for name, (_, runs) in zip(names, groups, strict=True)]


def _labels(groups: list[tuple[dict[str, object], list[Run]]]) -> list[str]:
    """The keys that tell the settings apart, if they are few; otherwise the first run's name."""
    settings = [setting for setting, _ in groups]
    keys = dict.fromkeys(key for setting in settings for key in setting)
    differing = [k for k in keys if any(each.get(k) != settings[0].get(k) for each in settings)]
    if not 0 < len(differing) <= _MOST_KEYS:
        return [runs[0].path.as_posix() + ", …" * (len(runs) > 1) for _, runs in groups]
    return [
        ", ".join(f"{key} = {each[key]}" for key in differing if key in each) or "default"
        for each in settings
    ]


def _combined(label: str, runs: list[Run]) -> Curve:
    """The mean, as far as the shortest run goes, with Student's interval over the runs."""
    at, *own = min((run.points for run in runs), key=lambda points: points[0, -1])
    if len(runs) == 1:
        return Curve(label, runs, at, *own)
    edges = np.array([np.interp(at, *run.points[:2]) for run in runs])
    margin = stdtrit(len(runs) - 1, 0.975) * edges.std(axis=0, ddof=1) / np.sqrt(len(runs))
    mean = edges.mean(axis=0)
    return Curve(label, runs, at, mean, mean - margin, mean + margin)


def format_of(path: Path) -> str:
    if (suffix := path.suffix.lower().removeprefix(".")) not in _METADATA:
        endings = either([f".{each}" for each in _METADATA])
        raise OkeyError(f"cannot write {path}: a figure's name ends in {endings}")
    return suffix


def picture(curves: list[Curve], axis: str, file_format: str) -> bytes:
    figure = Figure((6.0, 3.8), layout="constrained")
    axes, lines = figure.subplots(), []
    axes.axhline(0, color="0.6", linewidth=0.8)
    for number, curve in enumerate(curves):
        colour, marker = _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)]
        lines += axes.plot(curve.at, curve.edge, color=colour, marker=marker, markersize=3.5)
        axes.fill_between(curve.at, curve.low, curve.high, color=colour, alpha=0.18, linewidth=0)
    names = [f"{curve.label} ({plural(len(curve.runs), 'seed')})" for curve in curves]
    for text in axes.legend(lines, names, frameon=False, fontsize=9).get_texts():
        text.set_parse_math(False)
    opponents = {curve.runs[0].config.select.opponent for curve in curves}
    against = opponents.pop() if len(opponents) == 1 else "each run's opponent"
    axes.set_ylabel(f"edge against {against}, points a hand", parse_math=False)
    axes.set_xlabel(AXES[axis])
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.margins(x=0.01)
    axes.grid(color="0.93")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    content = io.BytesIO()
    # Publishers refuse PDF's default fonts, of type 3.
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "okey"}):
        figure.savefig(content, format=file_format, dpi=200, metadata=_METADATA[file_format])
    return content.getvalue()
