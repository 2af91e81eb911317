"""Playing every pair of agents, both ways round, on the same deals."""

import itertools
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from okey_agents.outside import MOVE_TIMEOUT
from okey_env.errors import OkeyError
from okey_eval.play.schedule import Schedule, require_count
from okey_eval.play.workers import Pair, Workers, usable_cores
from okey_eval.process_group import ALONE, ProcessGroup
from okey_eval.ranking.folder import Folder, differences, settings_of
from okey_eval.statistics import ENOUGH_DEALS, Numbers

Progress = Callable[[int, int], None]

MOST_HANDS = 10_000_000  # the bootstrap needs every deal's edge in memory
_SECONDS_BETWEEN_SAVES = 2.0


class Tournament:
    def __init__(
        self, specs: Sequence[str], schedule: Schedule, group: ProcessGroup = ALONE
    ) -> None:
        if len(specs) < 2:
            raise OkeyError("a tournament needs at least two agents")
        if twice := [spec for spec in specs if specs.count(spec) > 1]:
            raise OkeyError(f'the agent "{twice[0]}" is named twice')
        require_count("hands", schedule.wanted, MOST_HANDS)
        if schedule.deals < ENOUGH_DEALS:
            least = ENOUGH_DEALS * schedule.rotations
            raise OkeyError(f"ratings and their intervals need at least {least} hands")
        self._specs, self._schedule, self._group = specs, schedule, group
        self._pairs: list[Pair] = [(a, b) for a, b in itertools.permutations(range(len(specs)), 2)]
        self._edges = np.zeros((len(specs), len(specs), schedule.deals))
        self._done = dict.fromkeys(self._pairs, 0)
        self._hands_in_all = len(self._pairs) * schedule.deals * schedule.rotations
        self._folder: Folder | None = None

    def play(
        self,
        out: Path | None = None,
        workers: int | None = None,
        move_timeout: float = MOVE_TIMEOUT,
        show: Progress = lambda done, total: None,
    ) -> Numbers:
        """A's edge over B on each deal, as `[a, b, deal]`. Only the leader's is whole."""
        if workers is None:
            workers = max(usable_cores() // self._group.local_size, 1)
        with Workers(self._specs, self._schedule, workers, move_timeout) as crew:
            self._resume(out)
            for pair in self._pairs:
                self._play_pair(crew, pair, show)
        return self._edges

    def _resume(self, out: Path | None) -> None:
        settings = settings_of(self._specs, self._schedule)
        for others in self._group.gather(settings):
            if difference := differences(settings, others):
                raise OkeyError(f"another process was started with {difference}")
        if out is not None and self._group.leads:
            self._folder = Folder(out, settings)
            for pair in self._pairs:
                self._add(pair, self._folder.load(pair, self._schedule.deals))
        self._done = self._group.broadcast(self._done)

    def _play_pair(self, crew: Workers, pair: Pair, show: Progress) -> None:
        """The chunks go round the processes."""
        group, saved_at = self._group, time.monotonic()
        firsts = self._schedule.chunks(crew.chunk_size(pair), self._done[pair])
        own = (played.edges for played in crew.play(pair, firsts[group.rank :: group.size]))
        try:
            for _ in firsts[:: group.size]:
                self._add(pair, np.concatenate(group.gather(next(own, np.zeros(0)))))
                if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                    self._save(pair)
                    saved_at = time.monotonic()
                show(sum(self._done.values()) * self._schedule.rotations, self._hands_in_all)
        finally:
            if firsts:
                self._save(pair)

    def _add(self, pair: Pair, edges: Numbers) -> None:
        self._edges[pair][self._done[pair] :][: len(edges)] = edges
        self._done[pair] += len(edges)

    def _save(self, pair: Pair) -> None:
        if self._folder is not None:
            self._folder.save(pair, self._edges[pair][: self._done[pair]])
