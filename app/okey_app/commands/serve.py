"""`okey serve`."""

import os
from typing import Annotated

import typer

EXAMPLE = "okey serve --port 8000 --workers 2 --agent house=runs/house"


def command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="With 0, any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. The server asks for no password.")
    ] = "127.0.0.1",
    workers: Annotated[
        int, typer.Option(min=1, max=256, help="Processes; one a core is best.")
    ] = 1,
    agents: Annotated[
        list[str] | None,
        typer.Option(
            "--agent",
            metavar="NAME=PATH",
            help="Serve a checkpoint or a run's folder under this name. May be repeated.",
        ),
    ] = None,
    cors: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ORIGIN",
            help="Let pages of this origin call it, such as https://example.com. May be repeated.",
        ),
    ] = None,
    keep_alive: Annotated[
        int,
        typer.Option(
            min=1, max=86_400, metavar="SECONDS", help="How long an idle connection stays open."
        ),
    ] = 5,
    compile_only: Annotated[
        bool,
        typer.Option("--compile-only", help="Fill the compile cache, and exit without serving."),
    ] = False,
) -> None:
    """Serve opponents to a game server over HTTP.

    POST /v1/move takes {view, agent, seed?, time_ms?} and returns {moves}: the turn as far as its
    next draw or its end. GET /health answers once the agents are warm, GET /metrics is for
    Prometheus, and GET /openapi.json describes it all.
    """
    # A net answers one view at a time, where torch's own threads would only fight the workers.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

    from okey_app.server.app import read_origin
    from okey_app.server.roster import Roster, read_registrations
    from okey_app.server.running import serve
    from okey_app.server.warming import warm

    if compile_only:
        warm(Roster(read_registrations(agents or ())))
        return
    origins = [read_origin(text) for text in cors or ()]
    serve(host, port, workers, read_registrations(agents or ()), origins, keep_alive)
