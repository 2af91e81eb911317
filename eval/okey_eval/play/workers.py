"""Sharing chunks among threads. Kernels, nets and outside bots all work without Python's lock."""

import math
import os
import queue
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from types import TracebackType
from typing import Self

from okey_agents.outside import MOVE_TIMEOUT
from okey_agents.protocol import Player
from okey_agents.specs import Entrant, name_of, player_of
from okey_env.errors import OkeyError
from okey_eval.play.chunk import Chunk, Played
from okey_eval.play.schedule import Schedule, require_count

MOST_WORKERS = 1024
_HANDS_IN_A_MATCH = 8  # roughly

Pair = tuple[int, int]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Each worker has its own copy of every agent. Leaving the block ends them all.

    Chunks are cut the same way and come back in order however many workers there are, so their
    number never changes a result.
    """

    def __init__(
        self,
        entrants: Sequence[Entrant],
        schedule: Schedule,
        count: int | None = None,
        move_timeout: float = MOVE_TIMEOUT,
    ) -> None:
        self._count = usable_cores() if count is None else count
        require_count("workers", self._count, MOST_WORKERS)
        if not 0 < move_timeout < math.inf:
            raise OkeyError(f"the move timeout must be above 0 seconds, not {move_timeout}")
        self._entrants, self._schedule, self._move_timeout = entrants, schedule, move_timeout
        self._idle: queue.LifoQueue[list[Player]] = queue.LifoQueue()
        self._lineups: list[list[Player]] = []
        self._stop = threading.Event()
        self._first_failure: Future[Played] = Future()
        self._agents = ExitStack()
        self._threads = ThreadPoolExecutor(self._count, "okey-eval")

    def __enter__(self) -> Self:
        with ExitStack() as on_failure:
            on_failure.push(self._agents)
            self._hire()
            on_failure.pop_all()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._stop.set()
        # Outside bots go first: that wakes any thread that waits for one.
        self._agents.close()
        self._threads.shutdown(cancel_futures=True)

    def chunk_size(self, pair: Pair) -> int:
        deals = min(self._lineups[0][entrant].agent.deals_at_once for entrant in pair)
        return max(deals // _HANDS_IN_A_MATCH, 1) if self._schedule.matches else deals

    def play(self, pair: Pair, firsts: range, **options: bool) -> Iterator[Played]:
        """The chunks that begin at these deals, with the first of the pair as A."""
        size, last = self.chunk_size(pair), self._schedule.deals
        chunks = (range(first, min(first + size, last)) for first in firsts)
        # An object of the caller's cannot be copied, and Python code gains nothing from threads.
        shared = any(self._is_python(self._entrants[entrant]) for entrant in pair)
        threads = 1 if shared else min(self._count, len(firsts))
        if threads <= 1:
            return (self._play_chunk(self._lineups[0], pair, deals, options) for deals in chunks)
        while len(self._lineups) < threads:
            self._hire()
        return self._play_on_threads(pair, chunks, options)

    def _play_on_threads(
        self, pair: Pair, chunks: Iterable[range], options: dict[str, bool]
    ) -> Iterator[Played]:
        running: deque[Future[Played]] = deque()
        for deals in chunks:
            running.append(self._threads.submit(self._work, pair, deals, options))
            if len(running) >= 2 * self._count:
                yield self._result(running.popleft())
        while running:
            yield self._result(running.popleft())

    def _result(self, chunk: Future[Played]) -> Played:
        """Raises the failure of any chunk as soon as it happens, unless this one is done."""
        wait([chunk, self._first_failure], return_when=FIRST_COMPLETED)
        is_played = chunk.done() and chunk.exception() is None
        return (chunk if is_played else self._first_failure).result()

    def _work(self, pair: Pair, deals: range, options: dict[str, bool]) -> Played:
        lineup = self._idle.get()
        try:
            return self._play_chunk(lineup, pair, deals, options)
        except BaseException as error:
            with suppress(InvalidStateError):
                self._first_failure.set_exception(error)
            self._stop.set()
            raise
        finally:
            self._idle.put(lineup)

    def _play_chunk(
        self, lineup: list[Player], pair: Pair, deals: range, options: dict[str, bool]
    ) -> Played:
        players = [lineup[entrant] for entrant in pair]
        return Chunk(self._schedule, deals, players, **options).play(self._stop)

    @staticmethod
    def _is_python(entrant: Entrant) -> bool:
        is_spec = isinstance(entrant, str | os.PathLike)
        return not is_spec or name_of(entrant).strip().lower().startswith("py:")

    def _hire(self) -> None:
        lineup: list[Player] = []
        for place, entrant in enumerate(self._entrants):
            if self._lineups and self._is_python(entrant):
                lineup.append(self._lineups[0][place])
            else:
                lineup.append(self._player(entrant))
        self._lineups.append(lineup)
        self._idle.put(lineup)

    def _player(self, entrant: Entrant) -> Player:
        schedule = self._schedule
        player = player_of(entrant, schedule.rules, schedule.agent_seed, self._move_timeout)
        self._agents.callback(player.close)
        player.agent.warm_up()
        return player
