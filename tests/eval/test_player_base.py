"""`okey rate --all`."""

import csv
import json

import pytest

from command_line import okey
from okey_agents import load
from okey_agents.champion.shipped import shipped_net
from okey_env import Game
from okey_env.formats.records import read_records
from okey_eval import evaluate
from okey_eval.mistakes import player_base
from okey_eval.mistakes.by_values import ValueJudge
from random_hands import random_move
from rule_mixes import random_rules


def records(game, hands, path):
    evaluate("random", ["easy", "champion", "medium"], game, hands, independent=True, records=path)
    return [record for _, record in read_records(path)]


@pytest.mark.parametrize("game", ["classic", "101"])
def test_quick_losses_follow_strength_and_the_reference_has_none(game, tmp_path):
    records(game, 40, path := tmp_path / "hands.jsonl")
    players = okey("rate", path, "--all", "--quick", "--workers", 1, "--json").json["players"]
    assert [each["name"] for each in players] == ["champion", "medium", "easy", "random"]
    assert {each["hands"] for each in players} == {40}
    assert abs(players[0]["loss"]) < players[2]["loss_ci95"][0] / 20


@pytest.mark.parametrize("game", ["classic", "101"])
def test_any_move_under_any_rules_has_a_value_that_owes_nothing_to_hidden_tiles(game, cases):
    for rng in cases(12):
        hand = Game.deal(
            random_rules(rng, game, visible_discards="all", max_turns=30), rng.getrandbits(32)
        )
        judge, medium = ValueJudge(shipped_net(hand.rules), hand.rules), load("medium", hand.rules)
        for _ in range(40):
            after = hand.copy()
            after.play(
                random_move(hand, rng) if rng.random() < 0.5 else medium.act(hand.view(hand.seat))
            )
            hand = hand if after.over else after
        (loss,) = judge.losses(hand, [0])
        assert abs(loss) < 1e5
        assert judge.losses(Game.from_view(hand.view(0), seed=1), [0]) == [loss]


def test_waiting_to_open_is_not_overcharged_under_house_rules(tmp_path):
    evaluate("hard", "medium", "masabasi", 300, independent=True, records=(path := tmp_path / "h"))
    hard, medium = okey("rate", path, "--all", "--quick", "--workers", 1, "--json").json["players"]
    assert hard["name"] == "hard" and hard["loss"] < medium["loss"] - 5


def test_a_missed_show_costs_its_point_and_a_thrown_okey_costs_much():
    def loss(game, *moves):
        game = game.copy()
        for move in moves:
            game.play(move)
        return ValueJudge(shipped_net(game.rules), game.rules).losses(game, [0])[0]

    deals = (Game.deal("classic", seed, starter=0) for seed in range(999))
    game = next(each for each in deals if {"show", "discard O"} <= set(each.legal_moves()))
    (shown := game.copy()).play("show")
    best = load("champion").act(shown.view(0))
    assert loss(game, "show", best) == 0
    assert loss(game, best) == pytest.approx(1)
    assert loss(game, "show", "discard O") > 0.2


def test_workers_change_nothing_and_names_stay_text(tmp_path, monkeypatch):
    monkeypatch.setattr(player_base, "_QUICK_LINES", 3)
    hands = records("classic", 12, path := tmp_path / "hands.jsonl")
    names = [["=1+1", "Şule", None, f"once {number}"] for number in range(12)]
    lines = [json.dumps(hand | {"agents": each}) for hand, each in zip(hands, names, strict=True)]
    lines[7], lines[8] = "{}", json.dumps(Game.deal("classic", 1).record() | {"agents": names[0]})
    path.write_text("\n".join(lines))
    words = ("rate", path, "--all", "--quick", "--json", "--workers")
    with pytest.warns(UserWarning) as notices:
        one, two = okey(*words, 1).json, okey(*words, 2, "--csv", tmp_path / "a.csv").json
    assert one == two and "line 8" in str(notices[-2].message)
    assert (one["hands"], one["skipped"], one["left_out"], len(one["players"])) == (10, 1, 1, 12)
    rows = {
        row["name"]: row
        for row in csv.DictReader((tmp_path / "a.csv").read_text("utf-8").splitlines())
    }
    assert (rows["'=1+1"]["hands"], rows["Şule"]["hands"], rows["once 0"]["low"]) == (
        "10",
        "10",
        "",
    )


def test_without_quick_a_player_gets_the_loss_that_it_gets_alone(tmp_path):
    rules = {"game": "classic", "max_turns": 4}
    evaluate(
        "a=random", "medium", rules, 4, independent=True, records=(path := tmp_path / "a.jsonl")
    )
    words = ("rate", path, "--reference", "medium", "--json")
    players = {each["name"]: each for each in okey(*words, "--all", "--workers", 1).json["players"]}
    assert players["a"]["loss"] == pytest.approx(okey(*words, "--agent", "a").json["loss"])
    assert players["medium"]["hands"] == 12


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--all --seat 0", "for one player"),
        ("--seat 0 --quick", "need --all"),
        ("--all --quick --reference hard", "plain value net"),
        ("--all --csv no/such.csv", "folder is missing"),
        ("--all --csv FILE", "is the file of records"),
        ("--all --quick", 'no record that lists its "agents"'),
    ],
)
def test_what_cannot_be_rated_is_refused(words, cause, tmp_path):
    (path := tmp_path / "a.jsonl").write_text(json.dumps(Game.deal("classic", 1).record()))
    run = okey("rate", path, *(path if word == "FILE" else word for word in words.split()))
    assert run.status == 2 and cause in run.err
