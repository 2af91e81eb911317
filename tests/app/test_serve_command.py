"""`okey serve` as an operator runs it, and the page that tells a studio how to call it."""

import json
import re
import socket
import time
from pathlib import Path

import httpx
import psutil
import pytest

from command_line import okey
from move_requests import Server, counts, refusal
from okey_agents import load
from okey_app.server import limits
from okey_app.server.benchmark import own_server
from okey_app.server.refusals import Reason
from okey_app.server.running import Connection
from okey_app.server.schema import EXAMPLE
from okey_env import Game
from processes import has_gone, wait_until
from tiny_runs import tiny_file

PAGE = Path(__file__).parents[2] / "docs" / "serving.md"


@pytest.fixture
def checkpoint(tmp_path):
    path = tmp_path / "house.safetensors"
    load("champion", "classic").checkpoint.save(path)
    return path


def test_workers_serve_a_checkpoint_under_its_name(checkpoint):
    with (
        own_server("--workers", "2", "--agent", f"House={checkpoint}") as (port, _),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client,
    ):
        assert client.get("/health").json()["agents"][-1] == "house"
        champion = client.post("/v1/move", json=EXAMPLE).json()
        assert client.post("/v1/move", json=EXAMPLE | {"agent": "house"}).json() == champion
        assert champion["moves"][0] == "take"
        assert refusal(client.post("/v1/move", content=b" " * 2_000_000))[1] == "too_large"
    with pytest.raises(ConnectionError):
        socket.create_connection(("127.0.0.1", port))


def test_dead_workers_are_replaced_their_counts_are_kept_and_none_outlives_its_parent():
    options = ("--workers", "2", "--cors", "https://game.example/", "--keep-alive", "600")
    with own_server(*options) as (port, pid):

        def call(method, path, **options):
            url = f"http://127.0.0.1:{port}{path}"
            return httpx.request(method, url, timeout=120, trust_env=False, **options)

        def workers():
            children = psutil.Process(pid).children()
            return [each for each in children if "--multiprocessing-fork" in each.cmdline()]

        answer = call("POST", "/v1/move", json=EXAMPLE, headers={"Origin": "https://game.example"})
        assert answer.headers["Access-Control-Allow-Origin"] == "https://game.example"
        # They die while their parent waits to hear from one of them.
        first = workers()
        first[0].suspend()
        time.sleep(1)
        for worker in first:
            worker.kill()
        wait_until(lambda: not any(worker.is_running() for worker in first), seconds=30)
        assert call("POST", "/v1/move", json=EXAMPLE).json() == answer.json()
        assert counts(call("GET", "/metrics"), "okey_requests_total") == {"ok": 2}
        second = workers()
        assert len(second) == 2
        psutil.Process(pid).kill()
        wait_until(lambda: all(has_gone(worker.pid) for worker in second), seconds=30)


def test_keep_alive_reaches_the_connections(monkeypatch):
    given = {}
    monkeypatch.setattr("uvicorn.run", lambda app, **options: given.update(options))
    assert okey("serve", "--port", 0, "--keep-alive", 75).status == 0
    assert (given["timeout_keep_alive"], given["http"]) == (75, Connection)


def test_a_checkpoint_is_read_once_and_plays_only_its_game(checkpoint):
    server = Server(house=checkpoint)
    checkpoint.unlink()
    team, other = Game.deal("team", seed=1), Game.deal("101", seed=1)
    team.play(server.moves(team.view(team.seat).to_dict(), "house")[0])
    assert refusal(server.ask(other.view(other.seat).to_dict(), "house"))[1] == "wrong_game"


@pytest.mark.parametrize("actions", ["planned", "atomic"])
def test_a_trained_policy_plays_whole_turns_as_it_would_move_by_move(tmp_path, actions):
    config = tiny_file(tmp_path, rules={"game": "101", "threshold": 34}, ppo={"actions": actions})
    assert okey("train", config, "--out", tmp_path / "run").status == 0
    game, server = Game.deal({"game": "101", "threshold": 34}, 2), Server(own=tmp_path / "run")
    agent = load(tmp_path / "run", game.rules)
    while not game.over:
        seat = game.seat
        for move in server.moves(game.view(seat).to_dict(), "own"):
            assert move == agent.act(game.view(seat))
            game.play(move)
        assert move == "draw" or game.over or game.seat != seat


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--agent", "house"], "NAME=PATH"),
        (["--cors", "example.com"], "such as https://example.com"),
        (["--cors", "https://example.com/okey"], "with no path"),
        (["--cors", "https://*.example.com"], "needs * or an origin"),
        (["--keep-alive", "0"], "--keep-alive"),
        (["--agent", "champion-2=net"], 'already an agent named "champion-2"'),
        (["--agent", "Champion=net"], 'already an agent named "champion"'),
        (["--agent", "a=net", "--agent", "A=net"], 'already an agent named "a"'),
        (["--agent", "my bot=net"], "cannot name an agent"),
        (["--agent", "house=py:bot:make"], "no such checkpoint"),
    ],
)
def test_a_bad_option_stops_it_before_it_starts(options, words):
    outcome = okey("serve", "--port", 0, *options)
    assert outcome.status == 2
    assert words in outcome.err


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = okey("serve", "--port", port)
    assert outcome.status == 2
    assert f"cannot listen on 127.0.0.1, port {port}" in outcome.err


def test_each_request_of_the_page_gets_the_answer_that_it_shows():
    server, pattern = Server(), r"-d '(.*?)'\n```\n\n```json\n(.*?)```"
    exchanges = re.findall(pattern, PAGE.read_text("utf-8"), re.DOTALL)
    assert len(exchanges) == 3
    for request, answer in exchanges:
        assert server.post(request).json() == json.loads(answer)


def test_the_page_states_every_error_and_limit():
    page = PAGE.read_text("utf-8")
    assert [each for each in Reason if f"| {each.status} | `{each.code}` |" not in page] == []
    stated = {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}
    assert [name for name, value in stated.items() if f"{value:,} " not in page] == []
