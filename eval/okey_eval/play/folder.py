"""The folder of a comparison or a tournament: its settings, and the edge of every deal so far.

It goes on only with the agents that began it, and a file of deals ends with its own checksum.
"""

import hashlib
import io
import json
import time
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from okey_agents.champion.shipped import plays_alike
from okey_agents.protocol import AgentError
from okey_agents.spec import Kind, Spec, parse, parse_name, path_spec, stand_in_for
from okey_env.errors import OkeyError, RulesError
from okey_env.formats.fields import read_json, whole
from okey_env.formats.files import write_atomically
from okey_env.rules import Rules
from okey_eval.play.forfeits import Forfeits
from okey_eval.play.schedule import Schedule
from okey_eval.process_group import ALONE, ProcessGroup
from okey_eval.statistics import Numbers

FORMAT = 2
MOST_STORED_HANDS = 10_000_000  # every deal's edge is kept in memory
SECONDS_BETWEEN_SAVES = 2.0
DEALS, FORFEITS = "deals", "forfeits.json"
_FIRST_STAND_IN = {"baseline": "random"}  # of forfeits that name none

Settings = dict[str, Any]
ForfeitsByFile = Counter[tuple[int, str, str]]  # as `Forfeits`, and by the name of their deals


class Folder:
    """`kind` names the run, as "tournament" does; `results` are the files that it will write.

    With no path, and in every process but the first, the edges are kept in memory only.
    """

    def __init__(
        self, path: Path | None, kind: str, results: Sequence[str] = (), group: ProcessGroup = ALONE
    ) -> None:
        self._path, self._kind, self._results, self._group = path, kind, results, group
        self._settings_file = f"{kind}.json"
        self._on_disk = path if group.leads else None
        self._settings: Settings = {}
        self._stored: Settings | None = None
        self._edges: dict[str, list[Numbers]] = {}
        self._unsaved: set[str] = set()
        self._saved_at = time.monotonic()
        self._forfeits: ForfeitsByFile = Counter()
        self._stand_in: object = None

    def agree(
        self, specs: Sequence[Spec], schedule: Schedule, resume: bool, on_failure: str, **more: Any
    ) -> tuple[list[Spec], Schedule]:
        """The agents and the deals to go on with. Another run's folder is refused.

        `more` is whatever else must be the same for two runs to be one. Names need not be.
        """
        if resume and self._path is None:
            raise OkeyError("--resume needs the folder of the run, as --out")
        stored = self._stored = self._group.broadcast(self._read_settings())
        with suppress(KeyError, RulesError):
            rules = schedule.rules.resuming(Rules.from_dict((stored or {})["rules"]))
            schedule = replace(schedule, rules=rules)
        if schedule.has_drawn_seed:
            seed = (stored or {}).get("seed", self._group.broadcast(schedule.seed))
            schedule = replace(schedule, seed=seed)
        settings = {"rules": schedule.rules.to_dict(), "seed": int(schedule.seed), **more}
        playing = list(specs)
        if stored is not None:
            if difference := _difference(settings, stored):
                raise self._refusal(f"with {difference}")
            if len(stored["agents"]) != len(specs):
                raise self._refusal(f"of {len(stored['agents'])} agents, not {len(specs)}")
            pairs = zip(specs, stored["agents"], strict=True)
            playing = [self._same_agent(*pair, schedule.rules, resume) for pair in pairs]
        agents = [
            {"spec": typed.text, "pinned": spec.pinned, "identity": spec.identity(schedule.rules)}
            for typed, spec in zip(specs, playing, strict=True)
        ]
        if stand_in := stand_in_for(on_failure):
            self._stand_in = stand_in.identity(schedule.rules) or stand_in.pinned
        self._settings = {"format": FORMAT, "agents": agents, **settings}
        for others in self._group.gather(self._settings):
            if difference := _difference(self._settings, others):
                raise OkeyError(f"another process was started with {difference}")
        return playing, schedule

    @contextmanager
    def opened(self, names: Iterable[str], most: int, in_step: bool = False) -> Iterator[None]:
        """Begin a run or read its edges, of up to `most` deals, and save them on leaving.

        `in_step` keeps only the deals that all of the names have.
        """
        if self._stored is None:
            self._begin()
        edges = {name: self._load(name, most) for name in names}
        edges, forfeits = self._group.broadcast((edges, self._read_forfeits()))
        shortest = min(map(len, edges.values())) if in_step else None
        self._edges = {name: [each[:shortest]] for name, each in edges.items()}
        # Deals that are gone will be played again, so their forfeits no longer count.
        played = {name for name in edges if len(self.edges(name))}
        for (place, code, name), turns in forfeits.items():
            if name in played or (played and not name):
                self._forfeits[place, code, name] = turns
        try:
            yield
        finally:
            self._save()

    def edges(self, name: str) -> Numbers:
        if len(parts := self._edges.get(name, [np.zeros(0)])) > 1:
            parts[:] = [np.concatenate(parts)]
        return parts[0]

    @property
    def forfeits(self) -> Forfeits:
        forfeits = Forfeits()
        for (place, code, _), turns in self._forfeits.items():
            forfeits[place, code] += turns
        return forfeits

    def add(self, edges: Mapping[str, Numbers], forfeits: Forfeits) -> None:
        self._unsaved.update(edges)
        for name, more in edges.items():
            self._edges[name].append(more)
        self._forfeits.update({(*key, min(edges)): turns for key, turns in forfeits.items()})
        if time.monotonic() - self._saved_at > SECONDS_BETWEEN_SAVES:
            self._save()

    def _same_agent(self, spec: Spec, then: Settings, rules: Rules, resume: bool) -> Spec:
        if spec.text == then["spec"] and spec.pinned != then["pinned"]:
            is_alike = plays_alike(then["pinned"], spec.pinned, rules)
            if not (resume or is_alike):
                raise self._refusal(
                    f"in which {spec.text} meant {then['pinned']}",
                    "add --resume to go on with that agent, or ",
                )
            spec = replace(parse_name(then["pinned"], {}), name=spec.name)
            if not is_alike:
                warnings.warn(f"{spec.name} plays as {spec.text}, as it began", stacklevel=1)
        before, now = then["identity"], spec.identity(rules)
        if before is not None and before == now:
            return spec
        if spec.pinned != then["pinned"]:
            raise self._refusal(f"with the agent {then['spec']}, not {spec.text}")
        if before is not None:
            changed = "weights" if before.get("weights") != (now or {}).get("weights") else "code"
            raise self._refusal(f"in which {spec.text} played with other {changed}")
        if not resume:
            raise self._refusal(
                f"with {spec.text}, and cannot tell whether that agent has changed",
                "add --resume if it has not, or ",
            )
        return spec

    def _refusal(self, cause: str, other_way: str = "") -> OkeyError:
        holds = f"{self._path} holds a {self._kind}"
        return OkeyError(f"{holds} {cause}; {other_way}choose a new folder")

    def _begin(self) -> None:
        """Another run may have begun here while this one loaded its agents."""
        for name in (self._settings_file, DEALS, FORFEITS, *self._results):
            if file := self._existing(name):
                raise OkeyError(f"{file} would be overwritten; choose a new folder")
        self._write_settings()

    def _write_settings(self) -> None:
        self._write(self._settings_file, json.dumps(self._settings, indent=2) + "\n")
        self._stored = self._settings

    @property
    def _has_checksums(self) -> bool:
        return self._stored is None or self._stored["format"] != 1

    def _load(self, name: str, most: int) -> Numbers:
        if not (file := self._existing(f"{DEALS}/{name}.npy")):
            return np.zeros(0)
        damaged = OkeyError(f"{file} is damaged; delete it, and its deals are played again")
        stream = io.BytesIO(content := file.read_bytes())
        try:
            edges: Numbers = np.asarray_chkfinite(np.lib.format.read_array(stream))
        except Exception:  # numpy's reader of headers raises half a dozen kinds
            raise damaged from None
        array, checksum = content[: stream.tell()], stream.read()
        is_whole = checksum == _checksum(name, array) or not (checksum or self._has_checksums)
        if not is_whole or edges.dtype != np.float64 or edges.ndim != 1 or len(edges) > most:
            raise damaged
        return edges

    def _save(self) -> None:
        """The first new deals bring an older folder to this format, its settings last."""
        if self._on_disk and self._unsaved:
            if self._forfeits.total() or self._existing(FORFEITS):
                counts = {" ".join(map(str, key)): turns for key, turns in self._forfeits.items()}
                self._write(FORFEITS, json.dumps(counts | {"stand_in": self._stand_in}) + "\n")
            for name in sorted(self._unsaved if self._has_checksums else self._edges):
                np.save(stream := io.BytesIO(), self.edges(name))
                array = stream.getvalue()
                self._write(f"{DEALS}/{name}.npy", array + _checksum(name, array))
            if not self._has_checksums:
                self._write_settings()
        self._unsaved, self._saved_at = set(), time.monotonic()

    def _write(self, name: str, content: str | bytes) -> None:
        if self._on_disk:
            (file := self._on_disk / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, content)

    def _existing(self, name: str) -> Path | None:
        return file if self._on_disk and (file := self._on_disk / name).exists() else None

    def _read_json(self, name: str) -> Any:
        try:
            return (file := self._existing(name)) and read_json(file.read_bytes())
        except OkeyError as error:
            raise OkeyError(f"{file}: {error}") from None

    def _read_forfeits(self) -> ForfeitsByFile:
        """A key is an agent's place, a code and the name of its deals. Format 1 has only the place.

        The edges measure each bot together with its stand-in, so that may not change either.
        """
        try:
            forfeits, counts = ForfeitsByFile(), {**(self._read_json(FORFEITS) or {})}
            stand_in = counts.pop("stand_in", _FIRST_STAND_IN)
            places = {str(place): place for place in range(len(self._settings["agents"]))}
            for key, turns in counts.items():
                place, code, name, *_ = f"{key}  ".split(" ")
                forfeits[places[place], code or "unknown", name] = whole("turns", turns, 0)
        except (KeyError, TypeError, OkeyError):
            raise OkeyError(f"{FORFEITS} in {self._path} is damaged") from None
        if forfeits:
            if self._stand_in not in (None, stand_in):
                raise self._refusal("in which another agent played the turns that a bot failed")
            self._stand_in = stand_in
        return forfeits

    def _read_settings(self) -> Settings | None:
        if not (file := self._existing(self._settings_file)):
            return None
        stored = self._read_json(self._settings_file)
        try:
            if stored["format"] not in (1, FORMAT):
                raise OkeyError(f"{file} has format {stored['format']}, from a later release")
            stored = _migrated(stored) if stored["format"] == 1 else stored
            agents = [
                {"spec": str(each["spec"]), "pinned": str(each["pinned"])}
                | {"identity": None if each["identity"] is None else {**each["identity"]}}
                for each in stored["agents"]
            ]
            return {**stored, "agents": agents}
        except (AttributeError, KeyError, TypeError):
            raise OkeyError(f"{file}: not a file of a {self._kind}") from None


def _difference(settings: Settings, others: Settings) -> str:
    """The first setting in which the others differ, in words; or nothing."""
    for name, value in settings.items():
        if others.get(name) != value:
            return f"{name} {json.dumps(others.get(name))}, not {json.dumps(value)}"
    return ""


def _checksum(name: str, array: bytes) -> bytes:
    """With the name in it, so that two files cannot pass for each other."""
    return hashlib.sha256(name.encode() + array).digest()


def _migrated(stored: Settings) -> Settings:
    """Format 1 kept each spec's text and, for a bare path, a digest of all its weight files."""
    rules, agents = Rules.from_dict(stored["rules"]), []
    for text, digest in zip(stored["agents"], stored["weights"], strict=False):
        agents.append(agent := {"spec": text.strip(), "pinned": text.strip(), "identity": None})
        try:
            spec = parse(text)
            if spec.kind is Kind.SHIPPED and spec.target in ("champion", "master"):
                # The first release did not say what these meant.
                numbered = stored.get("champion", "champion-1").replace("champion", spec.target)
                spec = parse(numbered + spec.text.lower().removeprefix(spec.target))
            elif spec.kind is Kind.SHIPPED and digest:
                # A file of that name played in its place.
                agent["spec"] = agent["pinned"] = path_spec(spec.text)
                spec = parse(agent["spec"])
            agent["pinned"], identity = spec.pinned, spec.identity(rules)
        except AgentError:
            continue
        if spec.is_outside and "independent" in stored:
            stored = stored | {"independent": True}
        if spec.kind is Kind.CHECKPOINT and digest != _digest_of_files(Path(spec.target)):
            identity = digest and {"weights": digest}
        elif identity and "code" in identity:
            # The code of the second release has version 1, and that of the first has none.
            # Both searched otherwise than today.
            is_known = "champion" in stored or not identity["modifiers"] or spec.search
            identity = identity | {"code": dict.fromkeys(identity["code"], 1)} if is_known else None
        agent["identity"] = identity
    return stored | {"agents": agents}


def _digest_of_files(path: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(path.rglob("*.safetensors")) if path.is_dir() else [path]:
        digest.update(file.read_bytes())
    return digest.hexdigest()
