"""Slow work holds up nothing else, and none is done for a caller that cannot use it."""

import asyncio
import json
import socket
import threading
import time
from contextlib import contextmanager

import httpx
import pytest
import uvicorn

from move_requests import Server, client_of, counts, refusal
from okey_agents import load
from okey_agents.search.agent import SearchAgent
from okey_app.server import limits
from okey_app.server.dispatch import Dispatcher
from okey_app.server.roster import Roster
from okey_app.server.running import Connection
from okey_app.server.schema import EXAMPLE
from okey_env import Game
from processes import wait_until

HEAD = b"POST /v1/move HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"


@contextmanager
def listening(app):
    """Gives the address."""
    running = uvicorn.Server(uvicorn.Config(app, http=Connection, ws="none", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        try:
            yield listener.getsockname()
        finally:
            running.should_exit = True
            thread.join()


@pytest.fixture
def held(monkeypatch):
    """A request with a seed holds its thread until it is out of time, or the test releases it."""
    answer, time_left_of, release = Roster.answer, {}, threading.Event()

    def holding(roster, question, time_left=lambda: 1):
        if question.seed:
            time_left_of[question.seed] = time_left
            wait_until(lambda: release.is_set() or time_left() <= 0)
        return answer(roster, question, time_left)

    monkeypatch.setattr(Roster, "answer", holding)
    yield time_left_of, release
    release.set()


async def ask(client, **keys):
    return await client.post("/v1/move", json=EXAMPLE | keys)


def test_searches_hold_up_nothing_and_too_many_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SEARCHING", 2)
    monkeypatch.setattr(limits, "MAX_WAITING", 1)
    searching, may_end = [], threading.Event()

    def stuck(master, view):
        searching.append("clock" in master.bot.values)
        assert may_end.wait(60)
        return ["draw"]

    async def exchange(client):
        slow = EXAMPLE | {"agent": "master", "time_ms": 10_000}
        searches = [asyncio.create_task(client.post("/v1/move", json=slow)) for _ in range(4)]
        (refused,), _ = await asyncio.wait(searches, return_when=asyncio.FIRST_COMPLETED)
        assert refusal(refused.result())[:2] == (429, "busy")
        deadline = time.perf_counter() + 60
        while len(searching) < 2 and time.perf_counter() < deadline:
            await asyncio.sleep(0.001)
        assert (await client.post("/v1/move", json=EXAMPLE)).status_code == 200
        assert (await client.get("/health")).json()["status"] == "ok"
        assert searching == [True, True]
        may_end.set()
        return sorted(answer.status_code for answer in await asyncio.gather(*searches))

    monkeypatch.setattr(SearchAgent, "turn", stuck)
    assert asyncio.run(exchange(client_of(Server().app))) == [200, 200, 200, 429]


def test_a_slow_view_holds_up_nothing(held):
    begun, release = held

    async def exchange(client):
        slow = asyncio.create_task(ask(client, seed=1))
        await asyncio.to_thread(wait_until, lambda: begun)
        quick = await ask(client)
        assert not slow.done()
        release.set()
        assert quick.json() == (await slow).json()

    asyncio.run(exchange(client_of(Server().app)))


def test_a_search_whose_time_ends_in_the_queue_is_answered_without_one(held, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SEARCHING", 1)
    begun, release = held

    async def exchange(client):
        endless = asyncio.create_task(ask(client, agent="master", seed=1))
        await asyncio.to_thread(wait_until, lambda: begun)
        assert (await ask(client, agent="master", time_ms=5)).json() == (await ask(client)).json()
        assert not endless.done()
        release.set()
        await endless

    asyncio.run(exchange(client_of(Server().app)))


def test_time_counts_from_arrival_and_is_shared_with_those_who_wait(held, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SEARCHING", 1)
    (time_left_of, release), dispatcher = held, Dispatcher(Roster({}))

    def search(seed, arrival):
        body = json.dumps(EXAMPLE | {"agent": "master", "seed": seed, "time_ms": 10_000})
        return asyncio.create_task(dispatcher.answer(body.encode(), arrival, asyncio.Event().wait))

    async def exchange():
        searches = [search(1, time.perf_counter() - 2)]
        await asyncio.to_thread(wait_until, lambda: time_left_of)
        assert time_left_of[1]() < 8
        searches += [search(seed, time.perf_counter()) for seed in (2, 3, 4)]
        # Its share is then a quarter, so it ends with all the others still waiting.
        await asyncio.to_thread(wait_until, lambda: time_left_of[1]() < 2, 5)
        release.set()
        await asyncio.gather(*searches)

    asyncio.run(exchange())


def test_master_stops_searching_when_no_time_is_left():
    game = Game.deal("101", seed=0)
    view, readings = game.view(game.seat), [0] * 5 + [10] * 30
    assert load("master", "101").timed(10_000, lambda: 0).turn(view) == load(
        "champion", "101"
    ).turn(view)
    load("master", "101").timed(10_000, readings.pop).turn(view)
    assert len(readings) == 4


@pytest.mark.parametrize(("milliseconds", "spare"), [(40, 1), (400, 7)])
def test_a_search_long_enough_for_long_rollouts_stops_earlier(milliseconds, spare):
    """Each deal takes a millisecond by this clock, and this position's best turns stay close."""
    game, readings = Game.deal("101", seed=7), [ms / 1000 for ms in range(milliseconds)]
    load("master", "101").timed(1_000_000, readings.pop).turn(game.view(game.seat))
    assert len(readings) == spare


def test_the_searches_of_callers_that_left_are_stopped_or_never_begun(held, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SEARCHING", 1)
    time_left_of, _ = held

    def calling(address, seed):
        body = json.dumps(EXAMPLE | {"agent": "master", "seed": seed}).encode()
        caller = socket.create_connection(address)
        caller.sendall(HEAD % len(body) + body)
        return caller

    def left(address):
        answer = httpx.get("http://{}:{}/metrics".format(*address), trust_env=False)
        return counts(answer, "okey_requests_total").get("caller_left")

    with listening(Server().app) as address:
        with calling(address, 1):
            wait_until(lambda: time_left_of)
            calling(address, 2).close()
            wait_until(lambda: left(address) == 1)
            assert time_left_of[1]() > 0
        wait_until(lambda: left(address) == 2)
    assert {seed: time_left() for seed, time_left in time_left_of.items()} == {1: 0}


@pytest.mark.parametrize("answered", [b"", b"HEAD /health HTTP/1.1\r\nHost: localhost\r\n\r\n"])
def test_headers_that_trickle_in_are_given_up(answered, monkeypatch):
    with listening(Server().app) as address, socket.create_connection(address, 60) as caller:
        if answered:
            caller.sendall(answered)
            assert caller.recv(1024).startswith(b"HTTP/1.1 200")
        monkeypatch.setattr(limits, "MAX_HEADER_SECONDS", 0.1)
        with socket.create_connection(address, 60) as fresh, pytest.raises(ConnectionError):
            trickling = caller if answered else fresh
            trickling.sendall(b"GET /health HTTP/1.1\r\nSlow: ")
            wait_until(lambda: trickling.sendall(b"."), seconds=30)


def test_a_silent_caller_is_given_up_but_not_one_that_waits_for_its_answer(held, monkeypatch):
    monkeypatch.setattr(limits, "MAX_HEADER_SECONDS", 0.5)
    (begun, release), body = held, json.dumps(EXAMPLE | {"seed": 1}).encode()
    with listening(Server().app) as address, socket.create_connection(address, 60) as waiting:
        waiting.sendall(HEAD % len(body) + body)
        wait_until(lambda: begun)
        with socket.create_connection(address, 60) as silent:
            assert silent.recv(1) == b""
        release.set()
        assert waiting.recv(1024).startswith(b"HTTP/1.1 200")
