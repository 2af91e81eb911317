"""The folder of a run that can be resumed: its settings, and the edge of every deal so far."""

import hashlib
import io
import json
import os
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from okey_agents.champion.shipped import CHAMPIONS, FIRST_CHAMPION
from okey_agents.spec import Entry, as_it_was
from okey_env.errors import OkeyError
from okey_env.formats.fields import read_json
from okey_env.formats.files import write_atomically
from okey_eval.play.schedule import Schedule
from okey_eval.statistics import Numbers

FORMAT = 1
SECONDS_BETWEEN_SAVES = 2.0
DEALS, FORFEITS = "deals", "forfeits.json"


def settings_of(entries: Sequence[Entry], schedule: Schedule, champion: str) -> dict[str, Any]:
    """All that must be the same for two runs to be one. The agents' names need not be."""
    specs = [str(entry.entrant) for entry in entries]
    return {
        "format": FORMAT,
        "agents": specs,
        "champion": champion,
        "rules": schedule.rules.to_dict(),
        "seed": int(schedule.seed),
        "weights": [_digest_of_weights(spec) for spec in specs],
    }


def as_they_were(entries: Sequence[Entry], champion: str) -> list[Entry]:
    """The agents that these specs named when the run began, under the same names."""
    older = [
        Entry(name, as_it_was(spec, champion) if isinstance(spec, str) else spec)
        for name, spec in entries
    ]
    for then, now in zip(older, entries, strict=True):
        if then != now:
            warnings.warn(f"{now.name} plays as {then.entrant}, as it began", stacklevel=1)
    return older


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
    """`kind` names the run, as "tournament" does; `results` are the files that it will write.

    With no path it keeps nothing.
    """

    def __init__(self, path: Path | None, kind: str, results: Sequence[str] = ()) -> None:
        self._path, self._kind, self._results = path, kind, results
        self._stored = self._read(f"{kind}.json")
        if self._stored is not None:
            # The first release did not say what `champion` meant.
            self._stored.setdefault("champion", FIRST_CHAMPION)

    @property
    def champion(self) -> str:
        """The net that `champion` meant when the run began."""
        return CHAMPIONS["champion"] if self._stored is None else str(self._stored["champion"])

    def begin(self, settings: dict[str, Any]) -> None:
        """Begin a run here, or go on with the same one. Nothing else is overwritten."""
        if (path := self._path) is None:
            return
        if self._stored is None:
            for name in (DEALS, FORFEITS, *self._results):
                if (path / name).exists():
                    raise OkeyError(f"{path / name} would be overwritten; choose a new folder")
            path.mkdir(parents=True, exist_ok=True)
            write_atomically(path / f"{self._kind}.json", json.dumps(settings, indent=2) + "\n")
        elif difference := differences(settings, self._stored):
            raise OkeyError(f"{path} holds a {self._kind} with {difference}; choose a new folder")
        (path / DEALS).mkdir(exist_ok=True)

    def load(self, name: str, most: int) -> Numbers:
        if self._path is None or not (file := self._path / DEALS / f"{name}.npy").exists():
            return np.zeros(0)
        try:
            with file.open("rb") as stream:
                edges: Numbers = np.lib.format.read_array(stream, allow_pickle=False)
            if edges.dtype == np.float64 and edges.ndim == 1 and len(edges) <= most:
                return np.asarray_chkfinite(edges)
        except ValueError:
            pass
        raise OkeyError(f"{file} is damaged; delete it, and its deals are played again")

    def save(self, name: str, edges: Numbers, forfeits: Mapping[int, int]) -> None:
        """`forfeits` are those of the whole run, by the agent's place in its settings."""
        if self._path is None:
            return
        content = io.BytesIO()
        np.save(content, edges)
        if any(forfeits.values()):
            write_atomically(self._path / FORFEITS, json.dumps(forfeits) + "\n")
        write_atomically(self._path / DEALS / f"{name}.npy", content.getvalue())

    def forfeits(self) -> Counter[int]:
        stored = self._read(FORFEITS) or {}
        if not all(place.isdecimal() and isinstance(stored[place], int) for place in stored):
            raise OkeyError(f"{FORFEITS} in {self._path} is damaged")
        return Counter({int(place): count for place, count in stored.items()})

    def _read(self, name: str) -> dict[str, Any] | None:
        if self._path is None or not (file := self._path / name).exists():
            return None
        try:
            stored = read_json(file.read_bytes())
        except OkeyError as error:
            raise OkeyError(f"{file}: {error}") from None
        if not isinstance(stored, dict):
            raise OkeyError(f"{file}: not a file of a {self._kind}")
        return stored
