"""Records as an app writes them, through `okey replay`, a review and the server."""

import json
from dataclasses import asdict
from itertools import islice

import pytest

from command_line import okey
from conformance import stored_hands
from move_requests import Server, refusal
from mutations import as_logged, tiles_in
from okey_app.coach import review
from okey_app.server import limits
from okey_env import Game, OkeyError
from okey_env.formats.records import read_records
from okey_eval import evaluate


def saved(records, folder):
    (path := folder / "logs.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


@pytest.fixture(scope="module")
def house_hands(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "hands.jsonl"
    evaluate(
        "medium",
        "easy",
        {"game": "101", "threshold": 81, "unopened_penalty": 303},
        24,
        records=path,
    )
    return [record for _, record in read_records(path)]


@pytest.mark.parametrize("name", ["classic-options", "101-options"])
def test_a_log_with_named_tiles_and_only_the_drawn_stock_is_the_same_hand(name):
    for record in islice(stored_hands(name), 25):
        game, clean = Game.from_record(as_logged(record)), Game.from_record(record)
        assert game.view(0).to_dict() == clean.view(0).to_dict()
        assert Game.from_record(game.record()).scores == record["scores"]


@pytest.mark.parametrize("verb", ["Draw", "take"])
def test_a_named_tile_is_checked(verb, house_hands):
    logs = (as_logged(each) for each in house_hands)
    log = next(each for each in logs if any(move.startswith(verb) for move in each["moves"]))
    place = next(at for at, move in enumerate(log["moves"]) if move.startswith(verb))
    log["moves"][place] = f"{verb} {'F' if log['moves'][place].endswith('O') else 'O'}"
    with pytest.raises(OkeyError, match=f"move {place + 1}: cannot {verb.lower()}") as refused:
        Game.from_record(log)
    assert refused.value.code == f"wrong_{verb.lower()}"


def test_a_stock_that_is_neither_whole_nor_just_the_draws_is_refused():
    record = next(each for each in stored_hands("classic") if 2 < each["moves"].count("draw") < 40)
    for tiles in (record["moves"].count("draw") + step for step in (-1, 1)):
        with pytest.raises(OkeyError, match=f'"stock": .* this has {tiles}'):
            Game.from_record(record | {"stock": record["stock"].split()[:tiles]})


def test_the_rest_of_a_short_stock_is_made_up_alike_at_each_reading():
    dealt = Game.deal({"game": "101", "indicator_drawable": True}, 1).record() | {"stock": ""}
    game = Game.from_record(dealt)
    assert game.record() == Game.from_record(dealt).record()
    assert tiles_in(game) == dict.fromkeys(range(53), 2)


def test_an_unreadable_move_is_named_though_the_short_stock_goes_on_past_it(house_hands):
    log = as_logged(house_hands[0])
    log["moves"][0] = "discard R77"
    with pytest.raises(OkeyError, match="move 1: cannot read"):
        Game.from_record(log)


def test_replay_counts_each_kind_of_difference_until_the_rules_are_right(house_hands, tmp_path):
    path = saved([each | {"rules": {"game": "ours"}} for each in house_hands], tmp_path)
    words = ("replay", path, "--keep-going", "--rules", "101", "--set", "threshold=81")
    wrong = okey(*words, "--json")
    (difference,) = (summary := json.loads(wrong.out))["differences"]
    assert (wrong.status, summary["hands"], difference["code"]) == (1, 24, "scores")
    assert summary["passed"] + difference["count"] == 24
    assert f"line {difference['line']}:" in difference["message"]
    assert "for unopened" in difference["message"] in okey(*words).out
    assert "opening_out_of_reach: " in okey(*words[:5]).out
    assert okey(*words, "--set", "unopened_penalty=303", "--json").json["passed"] == 24
    assert okey(*words[:2], *words[3:]).status == 2


def test_replay_goes_on_past_bad_lines_and_changes_each_records_own_rules(house_hands, tmp_path):
    path = saved([house_hands[0], [], house_hands[1] | {"moves": []}, house_hands[2]], tmp_path)
    path.write_text(path.read_text() + '{"rules": ')
    summary = json.loads(okey("replay", path, "--keep-going", "--json").out)
    found = {each["code"]: each["line"] for each in summary["differences"]}
    assert (summary["passed"], found) == (2, {"bad_record": 2, "end": 3, "cut_off": 5})
    assert " 0 passed" in okey("replay", path, "--keep-going", "--set", "threshold=999").out
    for words in ((path, "--set", "treshold=1"), (tmp_path / "none",)):
        assert okey("replay", *words, "--keep-going").status == 2


def test_replay_under_given_rules_follows_a_match_to_its_smaller_tables(tmp_path):
    evaluate("easy", "easy", "masabasi", matches=4, records=(path := tmp_path / "hands.jsonl"))
    assert min(len(record["racks"]) for _, record in read_records(path)) < 4
    assert okey("replay", path, "--rules", "masabasi", "--keep-going").status == 0


def test_the_server_reviews_a_log_as_the_command_does_and_refuses_a_bad_one(monkeypatch):
    game, server = Game.deal({"game": "classic", "max_turns": 3}, 4, starter=0), Server()
    while not game.over:
        game.play(game.legal_moves()[game.seat - 1])
    log = as_logged(game.record()) | {"scores": [9] * 4}

    def ask(**changes):
        return server.send("POST", "/v1/review", json={"record": log, "seat": 1} | changes)

    answer = ask(seed=3).json()
    assert answer == asdict(review(game.record(), 1, 3)) and answer["decisions"]
    for changes, code in (
        ({"seat": 4}, "bad_request"),
        ({"agent": "easy"}, "bad_request"),
        ({"record": log | {"moves": ["pass"]}}, "bad_record"),
        ({"record": log | {"rules": "house.toml"}}, "bad_record"),
        ({"record": log | {"moves": ["take"] * 1001}}, "bad_record"),
    ):
        assert refusal(ask(**changes))[:2] == (422, code)
    monkeypatch.setattr(limits, "MAX_WAITING_REVIEWS", -limits.MAX_REVIEWING)
    assert refusal(ask())[:2] == (429, "busy")
    assert "/v1/review" in server.send("GET", "/openapi.json").json()["paths"]
