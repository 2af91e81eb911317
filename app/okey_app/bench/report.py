"""Which measurements there are, and how they are shown."""

import os
import platform
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Console
from rich.table import Table

from okey_app.bench import environments, libraries, training
from okey_app.bench.figures import Figure
from okey_env.errors import OkeyError
from okey_env.release import STAMP
from okey_env.words import did_you_mean, fold, quote

FORMAT = 1
# Each is given the seconds to spend on one figure.
PARTS: dict[str, Callable[[float], Iterable[Figure]]] = {
    "environments": environments.measure_environments,
    "libraries": libraries.measure,
    "vector": environments.measure_vector,
    "scaling": environments.measure_scaling,
    "baselines": environments.measure_baselines,
    "training": training.measure,
    "memory": environments.measure_memory,
    "startup": environments.measure_startup,
}
USUAL_PARTS = ("environments", "libraries", "vector", "scaling", "baselines", "training")


def chosen_parts(names: Sequence[str]) -> list[str]:
    parts = [fold(part) for name in names for part in name.replace(",", " ").split()]
    for part in parts:
        if part not in (*PARTS, "all"):
            hint = did_you_mean(part, PARTS) or f"; the parts are {', '.join(PARTS)} and all"
            raise OkeyError(f"unknown part {quote(part)}{hint}")
    return [part for part in PARTS if "all" in parts or part in (parts or USUAL_PARTS)]


def take(parts: Sequence[str], seconds: float, show: Callable[[int, int], None]) -> list[Figure]:
    figures: list[Figure] = []
    for done, part in enumerate(parts):
        show(done, len(parts))
        figures += PARTS[part](seconds)
    return figures


def as_document(figures: list[Figure]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        **STAMP,
        "machine": {"platform": platform.platform(), "cores": os.cpu_count()},
        "yardstick": libraries.YARDSTICK,
        "figures": [asdict(figure) for figure in figures],
    }


def _rounded(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.2f}"


def print_table(figures: list[Figure]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in ("", "figure", "", "hands/s", "× yardstick"):
        table.add_column(heading, justify="right" if heading else "left")
    for figure in figures:
        others = map(_rounded, (figure.hands_per_second, figure.times_yardstick))
        table.add_row(figure.name, _rounded(figure.value), figure.unit, *others)
    Console(width=110, highlight=False).print(table)
    if any(figure.times_yardstick for figure in figures):
        print(f"The yardstick is {libraries.YARDSTICK}.")
    elif any(figure.hands_per_second for figure in figures):
        print('To compare with others, install the extra "bench".')
