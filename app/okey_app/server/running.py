"""Starting the server's processes."""

import gc
import json
import os
import socket
import sys
import warnings
from collections.abc import Mapping

import uvicorn
from fastapi import FastAPI

from okey_app.server.app import build_app
from okey_app.server.roster import Roster
from okey_app.server.warming import warm
from okey_env.errors import OkeyError

# Uvicorn starts each worker from an import string, so this is how they learn the checkpoints.
_CHECKPOINTS = "_OKEY_SERVE_CHECKPOINTS"
# A worker that compiles on a busy machine is slow to answer its parent, but is not hung.
_WORKER_PATIENCE_SECONDS = 60


def serve(host: str, port: int, workers: int, checkpoints: Mapping[str, str]) -> None:
    port = free_port(host, port)
    # A bad checkpoint is one message from here, not a traceback from every worker.
    Roster(checkpoints)
    os.environ[_CHECKPOINTS] = json.dumps(checkpoints)
    print(f"okey: warming the agents; port {port} answers once they are ready", file=sys.stderr)
    uvicorn.run(
        f"{__name__}:warm_app",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        access_log=False,
        timeout_worker_healthcheck=_WORKER_PATIENCE_SECONDS,
    )


def warm_app() -> FastAPI:
    """A worker accepts no connection before this returns."""
    warnings.showwarning = lambda message, *_, **__: print(f"okey: {message}", file=sys.stderr)
    roster = Roster(json.loads(os.environ[_CHECKPOINTS]))
    warm(roster)
    app = build_app(roster)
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
