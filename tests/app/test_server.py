"""The move server plays every agent's own turn, and refuses all that is bad in one way."""

import asyncio
import json

import pytest

from move_requests import Server, counts, refusal
from mutations import mutated
from okey_agents import load
from okey_agents.spec import BUILT_IN
from okey_app.server import limits
from okey_app.server.app import build_app, read_origin
from okey_app.server.roster import Roster
from okey_app.server.schema import EXAMPLE, View
from okey_env import Game
from okey_env.formats.fields import read_json
from okey_env.formats.view_input.partial import MAX_HISTORY
from random_hands import random_views

VIEW = EXAMPLE["view"]


@pytest.fixture(scope="module")
def server():
    return Server()


def play_turn(game, moves):
    """Play an answer, which must stop at its draw or at the end of the turn, and no sooner."""
    seat = game.seat
    for move in moves:
        assert game.seat == seat
        game.play(move)
    assert "draw" not in moves[:-1]
    assert moves[-1] == "draw" or game.over or game.seat != seat


@pytest.mark.parametrize("rules", ["classic", "team101"])
@pytest.mark.parametrize(
    "agent", [*BUILT_IN, "champion@0.3", "champion@-0.5", "champion:search=20"]
)
def test_a_hand_is_played_as_the_agent_itself_would_play_it(server, rules, agent):
    game = Game.deal(rules, seed=3)
    # Such a name stands for a numbered one, which plays the longer stretch.
    for seed in range(4 if f"{agent}-1" in BUILT_IN else 24):
        if not game.over:
            view = game.view(game.seat)
            moves = server.moves(view.to_dict(), agent, seed=seed)
            assert moves == load(agent, rules, seed).turn(view)
            play_turn(game, moves)


def test_an_answer_owes_nothing_to_earlier_requests(server):
    first = [server.moves(VIEW, "random", seed=seed) for seed in range(12)]
    again = [server.moves(VIEW, " Random ", seed=seed) for seed in reversed(range(12))]
    assert first == again[::-1]
    assert len({tuple(moves) for moves in first}) > 1


def test_a_body_may_be_saved_by_windows_and_sent_without_its_type(server):
    text = json.dumps(EXAMPLE | {"seed": 3.0, "time_ms": None}, indent=2).replace("\n", "\r\n")
    assert server.post(text.encode("utf-8-sig")).json() == {"moves": server.moves(VIEW, seed=3)}


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"view": None}, "bad_request", '"view" is missing'),
        ({"view": "R1 R2"}, "bad_request", "an object is needed"),
        ({"agent": 7}, "bad_request", '"agent"'),
        ({"timeMs": 50}, "bad_request", 'did you mean "time_ms"'),
        ({"seed": "1"}, "bad_request", '"seed"'),
        ({"seed": True}, "bad_request", '"seed"'),
        ({"time_ms": 0}, "bad_request", "from 1 to 10,000"),
        ({"time_ms": 10_001}, "bad_request", "from 1 to 10,000"),
        ({"time_ms": float("nan")}, "bad_request", "from 1 to 10,000"),
        ({"agent": "champoin"}, "unknown_agent", 'did you mean "champion"'),
        ({"agent": "champion@2"}, "unknown_agent", "skill"),
        ({"agent": "champion@nan"}, "unknown_agent", "skill"),
        ({"agent": "champion:search=50001"}, "unknown_agent", "50,000 rollouts"),
        ({"agent": "master@0.5"}, "unknown_agent", "skill"),
        ({"agent": "\ud800"}, "unknown_agent", "unknown agent"),
        ({"view": VIEW | {"stock": 40}}, "bad_view", "add up to 98"),
        ({"view": VIEW | {"rack": VIEW["rack"].replace("O", "Y6")}}, "bad_view", "write O"),
        ({"view": VIEW | {"history": [[0, "draw"]] * (MAX_HISTORY + 1)}}, "bad_view", "10,000"),
        ({"view": VIEW | {"seat": 2, "turn": {"seat": 1}}}, "not_to_move", "seat 1 is to move"),
    ],
)
def test_a_bad_request_is_told_its_cause(server, change, code, words):
    status, found, message = refusal(server.post(json.dumps(EXAMPLE | change)))
    assert (status, found) == (422, code)
    assert words in message


def test_a_hand_that_is_over_has_no_move(server):
    over = next(view for view in random_views([1], 0) if view.over)
    assert refusal(server.ask(over.to_dict())) == (422, "not_to_move", "the hand is over")


@pytest.mark.parametrize("body", [b"", b"{", b"\xff\xfe", b"[" * 100_000, b"9" * 10_000])
def test_what_is_not_json_is_refused(server, body):
    assert refusal(server.post(body))[:2] == (400, "bad_json")


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        ('"note": NaN', "NaN is not a number in JSON"),
        ('"legal": [-Infinity]', "-Infinity is not a number in JSON"),
        ('"stock": 3', 'the key "stock" is repeated'),
        ('"turn": {"seat": 0, "seat": 1}', 'the key "seat" is repeated'),
    ],
)
def test_a_view_that_only_python_would_read_is_refused_but_opens_as_a_file(server, extra, words):
    view = f"{{{extra}, {json.dumps(VIEW)[1:]}"
    status, code, message = refusal(server.post(f'{{"agent": "easy", "view": {view}}}'))
    assert (status, code, message) == (400, "bad_json", f"cannot read the body: {words}")
    assert read_json(view)["stock"] == VIEW["stock"]


def test_a_request_reaches_no_file_and_no_program(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    load("champion", "classic").checkpoint.save(tmp_path / "net.safetensors")
    (tmp_path / "served_bot.py").write_text("open('ran', 'w').close()")
    (tmp_path / "house.toml").write_text('game = "classic"')
    for spec in ("net.safetensors", "./net.safetensors", "py:served_bot:make", "cmd:touch ran"):
        assert refusal(server.ask(VIEW, spec))[1] == "unknown_agent"
    assert refusal(server.ask(VIEW | {"rules": "house.toml"}))[1] == "bad_view"
    assert not (tmp_path / "ran").exists()


def test_wrong_paths_and_methods_get_the_same_form_of_error(server):
    for path in ("/", "/v2/move", "/v1/move/", "/docs"):
        assert refusal(server.send("POST", path))[:2] == (404, "not_found")
    answer = server.send("GET", "/v1/move")
    assert refusal(answer)[:2] == (405, "method_not_allowed")
    assert answer.headers["allow"] == "POST"


def test_health_answers_head(server):
    answer = server.send("HEAD", "/health")
    assert (answer.status_code, answer.content) == (200, b"")


def test_metrics_count_by_code_and_time_by_agent_under_few_labels():
    server = Server()
    for agent in ("champion", "champion@0.3", "easy", "nobody", "no one"):
        server.ask(VIEW, agent)
    server.post("{")
    answer = server.send("GET", "/metrics")
    assert counts(answer, "okey_requests_total") == {"ok": 3, "unknown_agent": 2, "bad_json": 1}
    assert counts(answer, "okey_request_seconds_count") == {"champion": 2, "easy": 1}


def test_only_the_given_origins_may_read_answers_and_refusals(server):
    def allowed(server, origin, method="POST", **options):
        asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "a"}
        answer = server.send(method, "/v1/move", headers={"Origin": origin, **asking}, **options)
        return answer.status_code, answer.headers.get("Access-Control-Allow-Origin")

    game, shared = "https://game.example", Server()
    shared.app = build_app(Roster({}), [game])
    assert allowed(shared, game, "OPTIONS") == allowed(shared, game, json=EXAMPLE) == (200, game)
    assert allowed(shared, game, json={}) == (422, game)
    assert allowed(shared, "https://other.example", "OPTIONS") == (400, None)
    assert allowed(server, game, json=EXAMPLE) == (200, None)


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        (" HTTPS://Game.example:443/", "https://game.example"),
        ("http://localhost:5173", "http://localhost:5173"),
        ("capacitor://localhost", "capacitor://localhost"),
        ("*", "*"),
    ],
)
def test_an_origin_is_read_as_a_browser_would_send_it(typed, sent):
    assert read_origin(typed) == sent


def test_a_long_body_is_refused_as_soon_as_that_is_known(server):
    pieces = []

    async def endless():
        while True:
            pieces.append(b" " * 65_536)
            yield pieces[-1]

    declared = {"content-length": str(limits.MAX_BODY_BYTES + 1)}
    answer = server.send("POST", "/v1/move", content=endless(), headers=declared)
    assert (*refusal(answer)[:2], len(pieces)) == (413, "too_large", 0)
    assert (*refusal(server.post(endless()))[:2], len(pieces)) == (413, "too_large", 5)
    assert server.post(json.dumps(EXAMPLE).ljust(limits.MAX_BODY_BYTES)).status_code == 200


def test_a_body_that_stalls_is_given_up(server, monkeypatch):
    async def stalling():
        yield b"{"
        await asyncio.Event().wait()

    monkeypatch.setattr(limits, "MAX_BODY_SECONDS", 0.01)
    assert refusal(server.post(stalling()))[:2] == (408, "too_slow")


def test_a_damaged_view_gets_a_refusal_or_a_legal_turn(server, cases):
    views = [view.to_dict() for view in random_views(range(24), 0.1) if view.to_move]
    needed = ("rules", "seat", "indicator", "rack", "stock", "piles", "melds")
    statuses = []
    for rng in cases(800):
        whole = rng.choice(views)
        forms = [whole, whole | {"history": None}, {key: whole[key] for key in needed}]
        view = mutated(rng.choice(forms), rng)
        answer = server.ask(view, rng.choice(BUILT_IN), time_ms=1)
        statuses.append(answer.status_code)
        if answer.status_code == 200:
            play_turn(Game.from_view(view, seed=0), answer.json()["moves"])
        else:
            assert refusal(answer)[:2] in ((422, "bad_view"), (422, "not_to_move"))
    assert min(statuses.count(200), statuses.count(422)) > len(statuses) / 10


def test_the_schema_describes_real_views_and_every_error(server):
    for view in random_views(range(6), 0.1):
        if view.to_move:
            assert set(view.to_dict()) - set(View.model_fields) == {"legal"}
            View.model_validate(view.to_dict())
    View.model_validate(VIEW | {"penalties": [-101, 0, 0, 0]})
    openapi = server.send("GET", "/openapi.json").json()
    route = openapi["paths"]["/v1/move"]["post"]
    example = route["requestBody"]["content"]["application/json"]["example"]
    assert server.post(json.dumps(example)).status_code == 200
    assert {"200", "400", "413", "422", "429"} <= set(route["responses"])
    needed = ["rules", "seat", "indicator", "rack", "stock", "piles"]
    assert openapi["components"]["schemas"]["View"]["required"] == needed
