"""Sharing chunks among threads. Kernels, nets and outside bots all work without Python's lock."""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from itertools import chain
from types import TracebackType
from typing import Any, Self

from okey_agents.outside import DEFAULT_BOTS, BotSettings, CommandAgent
from okey_agents.outside.forfeiting import Forfeiting
from okey_agents.protocol import FEW_DEALS, Player
from okey_agents.spec import Kind, Spec
from okey_env.formats.fields import whole
from okey_eval.play.chunk import Chunk, Copies, Played
from okey_eval.play.schedule import Field, Schedule

_MOST_WORKERS = 1024
_HANDS_IN_A_MATCH = 8  # roughly

_PlayChunk = Callable[[Copies, int], list[Played]]


def worker_count(wanted: int | None, processes: int = 1) -> int:
    """By default a worker for each core, which so many processes on this machine share."""
    if wanted is not None:
        return whole("workers", wanted, 1, _MOST_WORKERS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max((cores or 1) // processes, 1)


class Workers:
    """Each worker has its own copy of every agent. Leaving the block ends them all.

    An outside agent has a copy for each seat, and no copy meets a deal twice, so that none can
    learn of a hidden tile.

    Chunks are cut the same way and come back in order however many workers there are, so their
    number never changes a result.
    """

    def __init__(
        self,
        field: Field,
        schedule: Schedule,
        count: int | None = None,
        bots: BotSettings = DEFAULT_BOTS,
    ) -> None:
        self._count = worker_count(count)
        (self._specs, self._lineups), self._bots = field, bots
        self._schedule = schedule.safe_from(field.specs)
        self._idle: queue.LifoQueue[Copies] = queue.LifoQueue()
        self._copies: list[Copies] = []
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
    def chunk_size(self) -> int:
        seated = (self._copies[0][place][0] for place in chain(*self._lineups))
        deals = min(player.agent.deals_at_once for player in seated)
        return max(deals // _HANDS_IN_A_MATCH, 1) if self._schedule.matches else deals

    def play(
        self, firsts: range, size: int, kind: type[Chunk] = Chunk, **options: Any
    ) -> Iterator[list[Played]]:
        """The chunks of this size that begin at these deals, each played by every line-up."""
        schedules = [self._schedule_of(number) for number in range(len(self._lineups))]

        def play_chunk(players: Copies, first: int) -> list[Played]:
            deals = range(first, min(first + size, self._schedule.deals))
            return [
                kind(schedule, deals, players, lineup, **options).play(self._stop)
                for schedule, lineup in zip(schedules, self._lineups, strict=True)
            ]

        # An object of the caller's cannot be copied, and Python code gains nothing from threads.
        is_python = any(spec.kind in (Kind.OBJECT, Kind.PYTHON) for spec in self._specs)
        threads = 1 if is_python else min(self._count, len(firsts))
        if threads <= 1:
            return (play_chunk(self._copies[0], first) for first in firsts)
        while len(self._copies) < threads:
            self._add_copy()
        return self._play_on_threads(play_chunk, firsts)

    def play_all(
        self, kind: type[Chunk] = Chunk, is_timed: bool = False, **options: Any
    ) -> Iterator[Played]:
        """A timed run can end only between chunks, so slow agents then get one deal at a time."""
        size = min(self.chunk_size, kind.most_deals)
        size = 1 if is_timed and size <= FEW_DEALS else size
        chunks = self.play(self._schedule.chunks(size), size, kind, **options)
        return (played for (played,) in chunks)

    def _schedule_of(self, number: int) -> Schedule:
        """Line-ups play the same deals, unless an outside agent would then meet them again."""
        again = set(self._lineups[number]) & set(chain(*self._lineups[:number]))
        is_apart = any(self._specs[place].is_outside for place in again)
        return self._schedule.apart(f"line-up {number}") if is_apart else self._schedule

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
        players = []
        for place, spec in enumerate(self._specs):
            seats = max(lineup.count(place) for lineup in self._lineups) if spec.is_outside else 1
            players.append([self._load(spec) for _ in range(seats or 1)])
        self._copies.append(players)
        self._idle.put(players)

    def _load(self, spec: Spec) -> Player:
        player = spec.player(self._schedule.rules, self._schedule.agent_seed, self._bots)
        self._loaded.append(player)
        player.agent.warm_up()
        return player

    def _close_agents(self) -> None:
        """Outside bots all at once, since each may take its time to exit."""
        with ExitStack() as closed, ThreadPoolExecutor(len(self._loaded) or 1) as closers:
            for player in self._loaded:
                bot = player.agent.bot if isinstance(player.agent, Forfeiting) else player.agent
                if isinstance(bot, CommandAgent):
                    closed.callback(closers.submit(player.close).result)
                else:
                    closed.callback(player.close)
