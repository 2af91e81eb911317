"""A tournament's folder: its settings, and the edge of every deal played so far."""

import hashlib
import io
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from okey_env.errors import OkeyError
from okey_env.files import write_atomically
from okey_env.game.json_text import read_json
from okey_eval.play.schedule import Schedule
from okey_eval.play.workers import Pair
from okey_eval.statistics import Numbers

FORMAT = 1
SETTINGS, DEALS = "tournament.json", "deals"
RANKING, RATINGS, PAIRS, REPORT = "ranking.json", "ratings.csv", "pairs.csv", "report.html"


def settings_of(specs: Sequence[str], schedule: Schedule) -> dict[str, Any]:
    """All that must be the same for two runs to be one tournament."""
    return {
        "format": FORMAT,
        "agents": list(specs),
        "rules": schedule.rules.to_dict(),
        "hands": schedule.deals * schedule.rotations,
        "seed": int(schedule.seed),
        "weights": [_digest_of_weights(spec) for spec in specs],
    }


def differences(settings: dict[str, Any], others: dict[str, Any]) -> str:
    """The first setting in which the others differ, in words; or nothing."""
    for name, value in settings.items():
        if others.get(name) == value:
            continue
        if name == "weights":
            return "other weights under the same agent's name"
        return f"{name} {json.dumps(others.get(name))}, not {json.dumps(value)}"
    return ""


def _digest_of_weights(spec: str) -> str | None:
    """So that a checkpoint that has been trained on is not taken for the same agent."""
    # Unlike Path's, these tests accept any text, such as a very long command line.
    if os.path.isdir(spec):  # noqa: PTH112
        files = sorted(Path(spec).rglob("*.safetensors"))
    else:
        files = [Path(spec)] if os.path.isfile(spec) else []  # noqa: PTH113
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest() if files else None


class Folder:
    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        """Begin a tournament there, or go on with the same one. Nothing else is overwritten."""
        self._path = path
        if (path / SETTINGS).exists():
            if difference := differences(settings, self._stored_settings()):
                raise OkeyError(f"{path} holds a tournament with {difference}; choose a new folder")
        else:
            for name in (DEALS, RANKING, RATINGS, PAIRS, REPORT):
                if (path / name).exists():
                    raise OkeyError(f"{path / name} would be overwritten; choose a new folder")
            path.mkdir(parents=True, exist_ok=True)
            write_atomically(path / SETTINGS, json.dumps(settings, indent=2) + "\n")
        (path / DEALS).mkdir(exist_ok=True)

    def load(self, pair: Pair, most: int) -> Numbers:
        file = self._file(pair)
        if not file.exists():
            return np.zeros(0)
        try:
            with file.open("rb") as stream:
                edges: Numbers = np.lib.format.read_array(stream, allow_pickle=False)
            if edges.dtype == np.float64 and edges.ndim == 1 and len(edges) <= most:
                return np.asarray_chkfinite(edges)
        except ValueError:
            pass
        raise OkeyError(f"{file} is damaged; delete it, and that pair is played again")

    def save(self, pair: Pair, edges: Numbers) -> None:
        content = io.BytesIO()
        np.save(content, edges)
        write_atomically(self._file(pair), content.getvalue())

    def _file(self, pair: Pair) -> Path:
        return self._path / DEALS / f"{pair[0]}-{pair[1]}.npy"

    def _stored_settings(self) -> dict[str, Any]:
        file = self._path / SETTINGS
        try:
            stored = read_json(file.read_bytes())
        except OkeyError as error:
            raise OkeyError(f"{file}: {error}") from None
        if not isinstance(stored, dict):
            raise OkeyError(f"{file}: not a tournament's settings")
        return stored
