"""Sharing chunks among threads. Kernels, nets and outside bots all work without Python's lock."""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from itertools import chain
from types import TracebackType
from typing import Any, Self

from okey_agents.outside import DEFAULT_BOTS, BotSettings, CommandAgent
from okey_agents.outside.forfeiting import Forfeiting
from okey_agents.protocol import Player
from okey_agents.spec import Entry, name_of, player_of
from okey_env.formats.fields import whole
from okey_eval.play.chunk import Chunk, Played
from okey_eval.play.lineup import Lineup
from okey_eval.play.schedule import Schedule

MOST_WORKERS = 1024
_HANDS_IN_A_MATCH = 8  # roughly

_PlayChunk = Callable[[list[Player], int], list[Played]]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Each worker has its own copy of every agent. Leaving the block ends them all.

    Chunks are cut the same way and come back in order however many workers there are, so their
    number never changes a result.
    """

    def __init__(
        self,
        entries: Sequence[Entry],
        schedule: Schedule,
        count: int | None = None,
        bots: BotSettings = DEFAULT_BOTS,
    ) -> None:
        self._count = usable_cores() if count is None else count
        whole("workers", self._count, 1, MOST_WORKERS)
        self._entries, self._schedule, self._bots = entries, schedule, bots
        self._idle: queue.LifoQueue[list[Player]] = queue.LifoQueue()
        self._copies: list[list[Player]] = []
        self._loaded: list[Player] = []
        self._stop = threading.Event()
        self._first_failure: Future[list[Played]] = Future()
        self._threads = ThreadPoolExecutor(self._count, "okey-eval")

    def __enter__(self) -> Self:
        with ExitStack() as on_failure:
            on_failure.callback(self._close_agents)
            self._add_copy()
            on_failure.pop_all()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._stop.set()
        # Outside bots go first: that wakes any thread that waits for one.
        self._close_agents()
        self._threads.shutdown(cancel_futures=True)

    @property
    def players(self) -> list[Player]:
        """One copy of each entry."""
        return self._copies[0]

    def chunk_size(self, *lineups: Lineup) -> int:
        deals = min(self.players[place].agent.deals_at_once for place in chain(*lineups))
        return max(deals // _HANDS_IN_A_MATCH, 1) if self._schedule.matches else deals

    def play(
        self,
        lineups: Sequence[Lineup],
        firsts: range,
        size: int,
        kind: type[Chunk] = Chunk,
        **options: Any,
    ) -> Iterator[list[Played]]:
        """The chunks of this size that begin at these deals, each played by every line-up."""

        def play_chunk(players: list[Player], first: int) -> list[Played]:
            deals = range(first, min(first + size, self._schedule.deals))
            chunks = (kind(self._schedule, deals, players, each, **options) for each in lineups)
            return [chunk.play(self._stop) for chunk in chunks]

        # An object of the caller's cannot be copied, and Python code gains nothing from threads.
        shared = any(_is_python(self._entries[place]) for place in chain(*lineups))
        threads = 1 if shared else min(self._count, len(firsts))
        if threads <= 1:
            return (play_chunk(self.players, first) for first in firsts)
        while len(self._copies) < threads:
            self._add_copy()
        return self._play_on_threads(play_chunk, firsts)

    def play_all(
        self, lineup: Lineup, kind: type[Chunk] = Chunk, **options: Any
    ) -> Iterator[Played]:
        size = min(self.chunk_size(lineup), kind.most_deals)
        chunks = self.play([lineup], self._schedule.chunks(size), size, kind, **options)
        return (played for (played,) in chunks)

    def _play_on_threads(self, play_chunk: _PlayChunk, firsts: range) -> Iterator[list[Played]]:
        running: deque[Future[list[Played]]] = deque()
        for first in firsts:
            running.append(self._threads.submit(self._work, play_chunk, first))
            if len(running) >= 2 * self._count:
                yield self._result(running.popleft())
        while running:
            yield self._result(running.popleft())

    def _result(self, chunk: Future[list[Played]]) -> list[Played]:
        """Raises the failure of any chunk as soon as it happens, unless this one is done."""
        wait([chunk, self._first_failure], return_when=FIRST_COMPLETED)
        is_played = chunk.done() and chunk.exception() is None
        return (chunk if is_played else self._first_failure).result()

    def _work(self, play_chunk: _PlayChunk, first: int) -> list[Played]:
        players = self._idle.get()
        try:
            return play_chunk(players, first)
        except BaseException as error:
            with suppress(InvalidStateError):
                self._first_failure.set_exception(error)
            self._stop.set()
            raise
        finally:
            self._idle.put(players)

    def _add_copy(self) -> None:
        players = [
            self.players[place] if self._copies and _is_python(entry) else self._load(entry)
            for place, entry in enumerate(self._entries)
        ]
        self._copies.append(players)
        self._idle.put(players)

    def _load(self, entry: Entry) -> Player:
        schedule = self._schedule
        player = player_of(
            entry.entrant, schedule.rules, schedule.agent_seed, self._bots, entry.name
        )
        self._loaded.append(player)
        player.agent.warm_up()
        return player

    def _close_agents(self) -> None:
        """Outside bots all at once, since each may take its time to exit."""
        with ExitStack() as closed, ThreadPoolExecutor(len(self._loaded) or 1) as closers:
            for player in self._loaded:
                if isinstance(player.agent, CommandAgent | Forfeiting):
                    closed.callback(closers.submit(player.close).result)
                else:
                    closed.callback(player.close)


def _is_python(entry: Entry) -> bool:
    return not entry.is_spec or name_of(entry.entrant).strip().lower().startswith("py:")
