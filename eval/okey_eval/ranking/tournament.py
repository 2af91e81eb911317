"""Playing every pair of agents, both ways round, on the same deals."""

import itertools
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from okey_agents.outside import DEFAULT_BOTS, BotSettings
from okey_agents.spec import entry_of
from okey_env.errors import OkeyError
from okey_env.formats.fields import whole
from okey_eval.play.folder import (
    SECONDS_BETWEEN_SAVES,
    Folder,
    as_they_were,
    differences,
    settings_of,
)
from okey_eval.play.lineup import lineup_of
from okey_eval.play.schedule import Schedule
from okey_eval.play.workers import Workers, usable_cores
from okey_eval.process_group import ALONE, ProcessGroup
from okey_eval.reports.ranking import FILES
from okey_eval.statistics import ENOUGH_DEALS, Numbers

Pair = tuple[int, int]
Progress = Callable[[int, int], None]

MOST_HANDS = 10_000_000  # the bootstrap needs every deal's edge in memory


class Tournament:
    def __init__(
        self, specs: Sequence[str], schedule: Schedule, group: ProcessGroup = ALONE
    ) -> None:
        if len(specs) < 2:
            raise OkeyError("a tournament needs at least two agents")
        self._entries = [entry_of(spec) for spec in specs]
        self.names = [entry.name for entry in self._entries]
        if twice := [name for name in self.names if self.names.count(name) > 1]:
            raise OkeyError(f'the agent "{twice[0]}" is named twice')
        whole("hands", schedule.wanted, 1, MOST_HANDS)
        if schedule.deals < ENOUGH_DEALS:
            least = ENOUGH_DEALS * schedule.rotations
            raise OkeyError(f"ratings and their intervals need at least {least} hands")
        self._schedule, self._group = schedule, group
        self._pairs: list[Pair] = [(a, b) for a, b in itertools.permutations(range(len(specs)), 2)]
        self._edges = np.zeros((len(specs), len(specs), schedule.deals))
        self._done = dict.fromkeys(self._pairs, 0)
        self._hands_in_all = len(self._pairs) * schedule.deals * schedule.rotations
        self._forfeits = Counter[int]()

    @property
    def forfeits(self) -> dict[str, int]:
        return {name: self._forfeits[place] for place, name in enumerate(self.names)}

    def play(
        self,
        out: Path | None = None,
        workers: int | None = None,
        bots: BotSettings = DEFAULT_BOTS,
        show: Progress = lambda done, total: None,
    ) -> Numbers:
        """A's edge over B on each deal, as `[a, b, deal]`. Only the leader's is whole."""
        if workers is None:
            workers = max(usable_cores() // self._group.local_size, 1)
        folder = Folder(out if self._group.leads else None, "tournament", FILES)
        champion = self._group.broadcast(folder.champion)
        with Workers(as_they_were(self._entries, champion), self._schedule, workers, bots) as pool:
            self._resume(folder, champion)
            for pair in self._pairs:
                self._play_pair(pool, pair, folder, show)
        return self._edges

    def _resume(self, folder: Folder, champion: str) -> None:
        schedule = self._schedule
        settings = settings_of(self._entries, schedule, champion)
        settings["hands"] = schedule.deals * schedule.rotations
        for others in self._group.gather(settings):
            if difference := differences(settings, others):
                raise OkeyError(f"another process was started with {difference}")
        folder.begin(settings)
        for pair in self._pairs:
            self._add(pair, folder.load(_name(pair), schedule.deals))
        self._done, self._forfeits = self._group.broadcast(self._done), folder.forfeits()

    def _play_pair(self, pool: Workers, pair: Pair, folder: Folder, show: Progress) -> None:
        """The chunks go round the processes."""
        group, saved_at = self._group, time.monotonic()
        lineup = lineup_of(self._schedule.rules, pair[0], pair[1:])
        size = pool.chunk_size(lineup)
        firsts = self._schedule.chunks(size, self._done[pair])
        chunks = pool.play([lineup], firsts[group.rank :: group.size], size)
        own = ((played.edges, played.forfeits) for (played,) in chunks)
        try:
            for _ in firsts[:: group.size]:
                for edges, forfeits in group.gather(next(own, (np.zeros(0), list[int]()))):
                    self._add(pair, edges)
                    self._forfeits.update(dict(enumerate(forfeits)))
                if time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
                    self._save(pair, folder)
                    saved_at = time.monotonic()
                show(sum(self._done.values()) * self._schedule.rotations, self._hands_in_all)
        finally:
            if firsts:
                self._save(pair, folder)

    def _add(self, pair: Pair, edges: Numbers) -> None:
        self._edges[pair][self._done[pair] :][: len(edges)] = edges
        self._done[pair] += len(edges)

    def _save(self, pair: Pair, folder: Folder) -> None:
        folder.save(_name(pair), self._edges[pair][: self._done[pair]], self._forfeits)


def _name(pair: Pair) -> str:
    return f"{pair[0]}-{pair[1]}"
