"""Work that holds Python's lock, shared among processes."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from okey_env.errors import OkeyError

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_processes(
    work: Callable[[Job], Result], jobs: Iterable[Job], count: int
) -> Generator[Result, None, None]:
    """The results in order. Only a few jobs are taken ahead, so any number of them will do."""
    if count == 1:
        yield from map(work, jobs)
        return
    running: deque[Future[Result]] = deque()
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _begin)
    try:
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > 2 * count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenProcessPool:
        raise OkeyError("a worker process was killed; if memory ran out, use fewer") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _begin() -> None:
    """The parent answers Ctrl-C and gives the notices, and no worker outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
