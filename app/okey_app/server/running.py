"""The server's processes: a dead worker is replaced, and none outlives its parent."""

import asyncio
import gc
import multiprocessing
import os
import shutil
import socket
import sys
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.supervisors import Multiprocess

from okey_app.server import limits
from okey_app.server.app import build_app
from okey_app.server.metrics import counted_together
from okey_app.server.roster import Roster
from okey_app.server.warming import warm
from okey_env.errors import OkeyError

# A worker that compiles on a busy machine is slow to answer its parent, but is not hung.
_PATIENCE_SECONDS = 60


class Connection(H11Protocol):
    """Uvicorn times an idle connection only between an answer and the next byte."""

    _giving_up: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_headers()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.cycle is None or self.cycle.response_complete:
            self._await_headers()
        else:
            self._stop_waiting()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _await_headers(self) -> None:
        if self._giving_up is None:
            self._giving_up = self.loop.call_later(limits.MAX_HEADER_SECONDS, self.transport.close)

    def _stop_waiting(self) -> None:
        if self._giving_up is not None:
            self._giving_up.cancel()
            self._giving_up = None


def serve(
    host: str,
    port: int,
    workers: int,
    checkpoints: Mapping[str, str],
    origins: Sequence[str],
    keep_alive: int,
) -> None:
    port = free_port(host, port)
    # A bad checkpoint is one message from here, not a traceback from every worker.
    Roster(checkpoints)
    print(f"okey: warming the agents; port {port} answers once they are ready", file=sys.stderr)
    options: dict[str, Any] = {
        "factory": True,
        "host": host,
        "port": port,
        "workers": workers,
        "http": Connection,
        "ws": "none",
        "access_log": False,
        "timeout_keep_alive": keep_alive,
    }
    run = uvicorn.run if workers == 1 else run_workers
    run(partial(_warm_app, checkpoints, origins), **options)


def _warm_app(checkpoints: Mapping[str, str], origins: Sequence[str]) -> FastAPI:
    """A worker accepts no connection before this returns."""
    warnings.showwarning = lambda message, *_, **__: print(f"okey: {message}", file=sys.stderr)
    roster = Roster(checkpoints)
    warm(roster)
    app = build_app(roster, origins)
    # The compiler leaves so many objects that one full collection would stall every request.
    gc.collect()
    gc.freeze()
    return app


def free_port(host: str, port: int) -> int:
    """This port, or for 0 any free one. One that is taken is an error before the long warming."""
    if not host.strip():
        raise OkeyError("--host is empty; give an address, such as 127.0.0.1")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise OkeyError(f"cannot listen on {host}, port {port}: {cause}") from None


def run_workers(make_app: Callable[[], FastAPI], **options: Any) -> None:
    """`options` are uvicorn's."""
    with counted_together() as folder:
        start = partial(_start_worker, make_app, folder)
        config = uvicorn.Config(start, timeout_worker_healthcheck=_PATIENCE_SECONDS, **options)
        with config.bind_socket() as listener:
            _Supervisor(config, sockets=[listener]).run()


class _Supervisor(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        # While the parent holds a worker's end of their pipe, it cannot tell a dying worker from
        # a slow one, and waits out all its patience.
        for worker in self.processes:
            worker.child_conn.close()
        super().keep_subprocess_alive()


def _start_worker(make_app: Callable[[], FastAPI], folder: str) -> FastAPI:
    threading.Thread(target=_end_with_parent, args=[folder], daemon=True).start()
    return make_app()


def _end_with_parent(folder: str) -> None:
    """Only a parent that was killed ends first. The server that follows it needs the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)
