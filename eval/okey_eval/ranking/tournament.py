"""Playing every pair of agents, both ways round."""

import itertools
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from okey_agents.outside import DEFAULT_BOTS, BotSettings
from okey_agents.spec import Spec
from okey_env.errors import OkeyError
from okey_env.formats.fields import whole
from okey_env.memory import require_memory
from okey_eval.play.folder import MOST_STORED_HANDS, Folder
from okey_eval.play.forfeits import Forfeits, Replaced, by_name
from okey_eval.play.schedule import Field, Schedule, lineup_of
from okey_eval.play.workers import Workers, worker_count
from okey_eval.process_group import ALONE, ProcessGroup
from okey_eval.reports.ranking import FILES
from okey_eval.statistics import ENOUGH_DEALS, Numbers

Progress = Callable[[int, int], None]


class Tournament:
    """All pairs play the same deals, but each pair with an outside agent has deals of its own."""

    def __init__(
        self, specs: Sequence[Spec], schedule: Schedule, group: ProcessGroup = ALONE
    ) -> None:
        if len(specs) < 2:
            raise OkeyError("a tournament needs at least two agents")
        self.names = [spec.name for spec in specs]
        if twice := [name for name in self.names if self.names.count(name) > 1]:
            raise OkeyError(f'the agent "{twice[0]}" is named twice')
        whole("hands", schedule.wanted, 1, MOST_STORED_HANDS)
        if schedule.deals < ENOUGH_DEALS:
            least = ENOUGH_DEALS * schedule.rotations
            raise OkeyError(f"ratings and their intervals need at least {least} hands")
        # The folder, the result and the leads each hold every edge.
        needed = 3 * len(specs) * (len(specs) - 1) * schedule.deals * np.float64().itemsize
        require_memory(f"{len(specs)} agents and {schedule.wanted:,} hands for each pair", needed)
        self._specs, self.schedule, self._group = specs, schedule, group
        self._pairs = {f"{a}-{b}": (a, b) for a, b in itertools.permutations(range(len(specs)), 2)}
        self._folder = Folder(None, "tournament")

    @property
    def replaced(self) -> Replaced:
        return by_name(self.names, self._folder.forfeits)

    def play(
        self,
        out: Path | None = None,
        workers: int | None = None,
        bots: BotSettings = DEFAULT_BOTS,
        show: Progress = lambda done, total: None,
        resume: bool = False,
    ) -> Numbers:
        """A's edge over B on each deal, as `[a, b, deal]`."""
        workers = worker_count(workers, self._group.local_size)
        folder = self._folder = Folder(out, "tournament", FILES, self._group)
        deals, rotations = self.schedule.deals, self.schedule.rotations
        self._specs, self.schedule = folder.agree(
            self._specs, self.schedule, resume, bots.on_failure, hands=deals * rotations
        )
        # An agent that cannot be loaded is refused before anything is played or written.
        for spec in self._specs:
            spec.player(self.schedule.rules, bots=replace(bots, bot_logs=None)).close()
        edges = np.zeros((len(self.names), len(self.names), deals))
        with folder.opened(self._pairs, deals):
            done = sum(len(folder.edges(name)) for name in self._pairs)
            for name, pair in self._pairs.items():
                with closing(self._play_pair(name, workers, bots)) as rounds:
                    for played in rounds:
                        done += played
                        show(done * rotations, len(self._pairs) * deals * rotations)
                edges[pair] = folder.edges(name)
        return edges

    def _play_pair(self, name: str, workers: int, bots: BotSettings) -> Generator[int, None, None]:
        """The chunks go round the processes. It yields the number of deals in each round."""
        group, pair, schedule = self._group, self._pairs[name], self.schedule
        if (done := len(self._folder.edges(name))) == schedule.deals:
            return
        field = Field([self._specs[place] for place in pair], [lineup_of(schedule.rules, 0, [1])])
        if any(spec.is_outside for spec in field.specs):
            schedule = schedule.apart(f"pair {name}")
        with Workers(field, schedule, workers, bots) as pool:
            firsts = schedule.chunks(size := pool.chunk_size, done)
            chunks = pool.play(firsts[group.rank :: group.size], size)
            own = ((played.edges, played.forfeits) for (played,) in chunks)
            for _ in firsts[:: group.size]:
                gathered = group.gather(next(own, (np.zeros(0), Forfeits())))
                for edges, forfeits in gathered:
                    placed = {(pair[at], code): turns for (at, code), turns in forfeits.items()}
                    self._folder.add({name: edges}, Forfeits(placed))
                yield sum(len(edges) for edges, _ in gathered)
