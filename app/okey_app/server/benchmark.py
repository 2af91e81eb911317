"""Loading a server of its own, on loopback: `python -m okey_app.server.benchmark`."""

import asyncio
import json
import random
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any, NamedTuple

import numpy as np
import psutil
import typer

from okey_agents.spec import parse
from okey_app.server.running import free_port
from okey_env import View
from okey_env.game.game import Game
from okey_env.rules import as_rules

HOST = "127.0.0.1"
_HANDS = 40
_ROUNDS = 4
_STARTING_SECONDS = 900


class Round(NamedTuple):
    requests_a_second: float
    # In milliseconds: the median wait, its 99th percentile, and the processor's time for a request.
    median: float
    tail: float
    cost: float
    mebibytes: float


@contextmanager
def own_server(*options: str) -> Iterator[tuple[int, int]]:
    """The port and the process id of an `okey serve` that is ready."""
    port = free_port(HOST, 0)
    command = [sys.executable, "-m", "okey_app", "serve", "--port", str(port), *options]
    with subprocess.Popen(command) as server:
        try:
            deadline = time.monotonic() + _STARTING_SECONDS
            while not _is_listening(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("the server did not start")
                time.sleep(0.1)
            yield port, server.pid
        finally:
            server.terminate()


def _is_listening(port: int) -> bool:
    with suppress(ConnectionError), socket.create_connection((HOST, port)):
        return True
    return False


def champions_views(rules: str, hands: int) -> Iterator[View]:
    """Each view at which a game would ask for a turn, in hands of four champions."""
    agent = parse("champion").player(as_rules(rules)).agent
    for seed in range(hands):
        game = Game.deal(rules, seed)
        while not game.over:
            yield (view := game.view(game.seat))
            for move in agent.turn(view):
                game.play(move)


def _requests(views: list[dict[str, Any]], **keys: object) -> list[bytes]:
    head = b"POST /v1/move HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
    bodies = (json.dumps({"view": view, "seed": seed, **keys}) for seed, view in enumerate(views))
    return [head % len(body) + body.encode() for body in bodies]


async def _caller(port: int, requests: list[bytes], seed: int, until: float) -> list[float]:
    """Each answer's seconds. Bare streams, since an HTTP library costs more than the server."""
    reader, writer = await asyncio.open_connection(HOST, port)
    chance, waits = random.Random(seed), []
    while (sent := time.perf_counter()) < until:
        writer.write(chance.choice(requests))
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.lower().split(b"content-length:")[1].split()[0]))
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"the server answered {body.decode()}")
        waits.append(time.perf_counter() - sent)
    writer.close()
    return waits


async def _round(
    port: int, timed: list[list[bytes]], others: list[list[bytes]], seconds: float
) -> tuple[list[float], float]:
    """The waits of the timed callers, and the seconds that they took in all."""
    start = time.perf_counter()
    callers = [
        asyncio.create_task(_caller(port, requests, seed, start + seconds))
        for seed, requests in enumerate([*timed, *others])
    ]
    waits = await asyncio.gather(*callers[: len(timed)])
    elapsed = time.perf_counter() - start
    await asyncio.gather(*callers)
    return [wait for caller in waits for wait in caller], elapsed


def _usage(server: int) -> tuple[float, float]:
    """The resident MiB and the processor seconds of the server with its workers."""
    processes = [psutil.Process(server), *psutil.Process(server).children()]
    seconds = sum(each.cpu_times().user + each.cpu_times().system for each in processes)
    return sum(each.memory_info().rss for each in processes) / 2**20, seconds


def rounds(
    port: int, server: int, preset: str, agent: str, callers: int, searchers: int, seconds: float
) -> Iterator[Round]:
    views = [view.to_dict() for view in champions_views(preset, _HANDS)]
    timed = [_requests(views, agent=agent)] * callers
    slow = [_requests(views, agent="master", time_ms=1000)] * searchers
    _wait_for_every_worker(server)
    for _ in range(_ROUNDS):
        busy_before = _usage(server)[1]
        waits, elapsed = asyncio.run(_round(port, timed, slow, seconds / _ROUNDS))
        memory, busy = _usage(server)
        median, tail = 1000 * np.percentile(waits, [50, 99])
        cost = 1000 * (busy - busy_before) / len(waits)
        yield Round(len(waits) / elapsed, median, tail, cost, memory)


def main(
    rules: Annotated[list[str] | None, typer.Option(help="[default: classic and 101]")] = None,
    agent: str = "champion",
    workers: Annotated[int, typer.Option(min=1, max=64)] = 2,
    callers: Annotated[int, typer.Option(min=1, max=512, help="Each waits for its answer.")] = 16,
    searchers: Annotated[
        int, typer.Option(min=0, max=64, help="Untimed callers that keep master busy for 1 s.")
    ] = 0,
    seconds: Annotated[float, typer.Option(min=0.1, max=600, help="For each rule set.")] = 20,
) -> None:
    """Requests a second, their waits and the server's memory, in four rounds for each rule set."""
    with own_server("--workers", str(workers)) as (port, server):
        for preset in rules or ("classic", "101"):
            for each in rounds(port, server, preset, agent, callers, searchers, seconds):
                print(
                    f"{preset}: {each.requests_a_second:,.0f} requests/s, "
                    f"median {each.median:.1f} ms, 99th percentile {each.tail:.1f} ms, "
                    f"{each.cost:.2f} ms of processor each, {each.mebibytes:.1f} MiB",
                    flush=True,
                )


def _wait_for_every_worker(server: int) -> None:
    """The port answers as soon as one worker is warm, and the others are done when all is idle."""
    for _ in range(_STARTING_SECONDS):
        before = _usage(server)[1]
        time.sleep(1)
        if _usage(server)[1] - before <= 0.05:
            return


if __name__ == "__main__":
    typer.run(main)
