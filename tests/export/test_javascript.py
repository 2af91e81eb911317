"""The npm package gives the server's answers, in Node and in a browser."""

import json
import shutil
import subprocess
from collections import Counter
from itertools import chain, islice
from pathlib import Path

import pytest

from exchanges import answer_of, damaged_requests, is_alike, sound_requests
from okey_app.server.schema import EXAMPLE
from okey_env import Game, Rules
from packages import HOUSE_RULES, page_of

pytestmark = [
    pytest.mark.needs("node"),
]
each_game = pytest.mark.parametrize("game", ["classic", "101"])
HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"


def in_node(folder, requests, tmp_path):
    (file := tmp_path / "requests.jsonl").write_text(
        "".join(f"{json.dumps(r)}\n" for r in requests)
    )
    command = ["node", HERE / "answers.mjs", folder, file]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=900).stdout
    return [json.loads(line) for line in lines.splitlines()]


def with_rules(request, game):
    """The server has no rules of its own."""
    if isinstance(view := request.get("view"), dict) and view.get("rules") is None:
        return request | {"view": view | {"rules": game}}
    return request


def differences(folder, requests, game, tmp_path):
    """The requests with other answers than the server's, and how often each code came."""
    different, codes = [], Counter()
    for request, answer in zip(requests, in_node(folder, requests, tmp_path), strict=True):
        message, expected = answer.pop("message", None), answer_of(with_rules(request, game), game)
        codes[answer.get("code", "ok")] += 1
        if not is_alike(answer, expected):
            different.append((json.dumps(request), answer, message, expected))
    print(f"{game}: {len(different)} of {len(requests)} answers differ; {dict(codes)}")
    return different, codes


@each_game
def test_it_gives_the_servers_answers_under_random_rules(exported, game, scale, tmp_path):
    requests = list(islice(sound_requests(game, seed=1), 2_000 * scale))
    different, codes = differences(exported(game, "js"), requests, game, tmp_path)
    assert codes["ok"] > 0.9 * len(requests)
    # A near tie may fall the other way.
    assert len(different) <= len(requests) // 10_000, different[0]


@each_game
def test_damage_gets_the_servers_code_and_spoils_no_later_call(exported, game, scale, tmp_path):
    pairs = zip(damaged_requests(game, seed=2), sound_requests(game, seed=3), strict=True)
    requests = [
        request
        for number, (damaged, sound) in enumerate(islice(pairs, 3_000 * scale))
        for request in (damaged, *[sound] * (number % 10 == 0))
    ]
    different, codes = differences(exported(game, "js"), requests, game, tmp_path)
    assert not different, different[0]
    assert codes["bad_view"] > 1_000 and codes["bad_request"] and codes["unknown_agent"]


def test_each_refusal_names_its_cause(exported, tmp_path):
    view = EXAMPLE["view"]
    cases = [
        ({"view": view | {"stock": 47}}, "bad_view", "the tiles add up to 105, not 106"),
        ({"view": view | {"rack": "R1 R1 R1" + view["rack"][8:]}}, "bad_view", "have 3 of R1"),
        ({"view": view | {"piles": ["Y6", "", "", ""]}}, "bad_view", "write O for the okey"),
        ({"view": view | {"rack": "red 1"}}, "bad_view", '"rack": a tile such as R7'),
        ({"view": view | {"hand": -3}}, "bad_view", '"hand": a whole number from 0'),
        ({"view": view | {"history": [[0, "draw"]]}}, "bad_view", '"history"'),
        ({"view": view | {"rules": {"game": "classic", "treshold": 1}}}, "bad_view", "treshold"),
        ({"view": view | {"rules": "cezali"}}, "wrong_game", "for the game classic"),
        ({"view": view | {"seat": 2, "turn": {"seat": 1}}}, "not_to_move", "seat 1 is to move"),
        ({"agent": "grandmaster"}, "unknown_agent", "these are random, easy"),
        ({"agent": "easy@0.5"}, "unknown_agent", "a skill"),
        ({"agent": "champion:rash"}, "unknown_agent", "hasty, bold or careful"),
        ({"alternatives": 9}, "bad_request", "from 1 to 8"),
    ]
    answers = in_node(exported("classic", "js"), [EXAMPLE | each for each, _, _ in cases], tmp_path)
    for answer, (_, code, words) in zip(answers, cases, strict=True):
        assert answer["code"] == code and words in answer["message"], answer


def test_101s_master_with_a_deadline_gives_a_legal_turn(exported, tmp_path):
    games = [Game.deal("101", seed) for seed in range(5)]
    asked = [{"view": g.view(g.seat).to_dict(), "agent": "master", "time_ms": 20} for g in games]
    for game, answer in zip(games, in_node(exported("101", "js"), asked, tmp_path), strict=True):
        for move in answer["moves"]:
            game.play(move)
        assert game.moves[-1].startswith(("discard", "finish"))


def test_a_request_without_rules_is_under_those_of_the_export(small_package, tmp_path):
    game = Game.deal(HOUSE_RULES, seed=3)
    asked = {"view": game.view(game.seat).to_dict(), "agent": "champion", "alternatives": 3}
    bare = asked | {"view": {key: asked["view"][key] for key in asked["view"] if key != "rules"}}
    (answer,) = in_node(small_package, [bare], tmp_path)
    assert is_alike(answer, answer_of(asked, "101"))


@each_game
@pytest.mark.needs("chromium")
def test_whole_hands_in_a_worker_with_no_network_are_the_servers(exported, game, tmp_path):
    shutil.copytree(exported(game, "js"), tmp_path / "bots")
    shutil.copy(HERE / "hands_worker.js", tmp_path)
    with page_of(tmp_path) as page:
        page.evaluate(
            """async () => {
                window.worker = new Worker("hands_worker.js", { type: "module" });
                await new Promise((resolve) => (worker.onmessage = resolve));
            }"""
        )
        page.context.set_offline(True)
        hands = page.evaluate(
            """(count) => new Promise((resolve, reject) => {
                worker.onmessage = ({ data }) => resolve(data);
                worker.onerror = (error) => reject(error.message);
                worker.postMessage(count);
            })""",
            6,
        )
    exchanges = list(chain(*hands))
    assert len(hands) == 6 and len(exchanges) > 100
    for request, answer in exchanges:
        assert is_alike(answer, answer_of(json.loads(request), game)), request


@each_game
@pytest.mark.needs("chromium")
def test_the_example_page_plays_a_hand_to_its_scores(exported, game, tmp_path):
    shutil.copytree(EXAMPLES / "web", site := tmp_path / "web", ignore=lambda *_: ["bots"])
    shutil.copytree(exported(game, "js"), site / "bots")
    with page_of(site, "?seed=1&pace=0") as page:
        while not page.get_by_role("button", name="Next hand").is_visible():
            page.locator("#actions button:enabled").first.wait_for()
            page.evaluate("document.querySelector('#advice:enabled')?.click()")
        rows = [row.split("\t") for row in page.locator("#scores tr").all_inner_texts()[1:]]
    start = Rules(game).start_points
    assert len(rows) == 4 and any(int(row[2]) for row in rows)
    assert [int(row[3]) for row in rows] == [start + int(row[2]) for row in rows]
