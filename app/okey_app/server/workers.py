"""Several workers on one port: the dead are replaced, and none outlives its parent."""

import multiprocessing
import os
import shutil
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from okey_app.server.metrics import counted_together

# A worker that compiles on a busy machine is slow to answer its parent, but is not hung.
_PATIENCE_SECONDS = 60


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
