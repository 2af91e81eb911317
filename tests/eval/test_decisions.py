"""Judging by decisions: the estimate, the kinds of its leaks, and `okey rate`."""

import json
import random
from itertools import chain

import numpy as np
import pytest

import random_hands
from command_line import okey
from okey_agents import load
from okey_agents.spec import parse
from okey_env import Game, Rules
from okey_env.core.state import Table
from okey_env.errors import OkeyError
from okey_env.jit.structs import as_rows, row_bytes
from okey_env.notation.tiles import listed
from okey_env.objectives import payoffs_at
from okey_env.tables import Tables
from okey_eval import evaluate
from okey_eval.mistakes import player_loss
from okey_eval.mistakes.judge import Effort, Forks, play_out
from okey_eval.mistakes.kinds import DiscardOutcome, kind_of
from okey_eval.mistakes.redealing import HandSoFar, Redealer
from okey_eval.mistakes.turns import Hand, decisions_in, rows_of
from okey_eval.play import by_decisions
from positions import position


@pytest.fixture(autouse=True)
def little_effort(monkeypatch):
    monkeypatch.setattr(by_decisions, "EFFORTS", {"classic": Effort(8), "101": Effort(4, swaps=4)})
    monkeypatch.setattr(by_decisions, "_REFERENCE_DEALS", 8)
    monkeypatch.setitem(player_loss.EFFORTS, "classic", Effort(8))
    monkeypatch.setitem(player_loss.EFFORTS, "101", Effort(4))


class NeverTakes:
    def __init__(self, rules):
        self._medium = load("medium", rules)

    def act(self, view):
        return "draw" if "draw" in view.legal else self._medium.act(view)


def test_the_reference_itself_has_no_leak():
    result = evaluate("medium", "medium", "101", 16, by_decisions=True)
    assert (result.decision_edge, result.leaks, result.reference) == (0, [], "medium")


@pytest.mark.parametrize(
    ("a", "b", "rules"), [("random", "medium", "101"), ("easy", "random", "team")]
)
def test_the_decisions_estimate_the_edge(a, b, rules):
    judged, plain = (
        evaluate(a, b, rules, 48, by_decisions=True),
        evaluate(a, b, rules, 1000, seed=1),
    )
    low, high = judged.decision_edge_ci95
    assert low < plain.edge < high
    assert low * high > 0


def test_a_planted_flaw_is_the_top_leak_and_the_leaks_add_up():
    result = evaluate(NeverTakes("classic"), "medium", hands=96, by_decisions=True)
    top = result.leaks[0]
    assert (top.kind, top.loss_ci95[0] > 0) == ("passed_tile", True)
    assert (top.examples[0].played, top.examples[0].better[0]) == (["draw"], "take")
    assert sum(leak.loss for leak in result.leaks) == pytest.approx(-result.decision_edge)


def test_the_number_of_workers_changes_no_leak():
    one, two = (evaluate("easy", "medium", "101", 32, by_decisions=True, workers=n) for n in (1, 2))
    assert one == two


def test_what_cannot_be_judged_is_refused():
    with pytest.raises(OkeyError, match="NeverTakes is neither"):
        evaluate("easy", NeverTakes("classic"), hands=4, by_decisions=True)
    with pytest.raises(OkeyError, match="not matches"):
        evaluate("easy", "easy", matches=4, by_decisions=True)
    assert "need --by-decisions" in okey("eval", "easy", "easy", "--reference", "hard").err


def hidden_tiles(table):
    racks = zip(table["rack_once"], table["rack_twice"], strict=True)
    return [*(listed(*rack) for rack in racks), table["stock"][: table["public"]["stock"]].tolist()]


@pytest.mark.parametrize("rules", [Rules("101"), Rules("101").replace(indicator_drawable=True)])
def test_redealt_racks_hold_the_same_tiles_and_lead_to_the_same_moves(rules):
    players, seating = [parse("medium").player(rules)] * 2, np.array([0, 1, 1, 1])
    for seed in range(4):
        game = Game.deal(rules, seed, starter=seed)
        dealt = row_bytes(game.rows)
        while not game.over and game.rows[0].public.number < 1 + 4 * seed:
            game.play(players[0].agent.act(game.view(game.seat)))
        *earlier, last = decisions_in(rules, Hand(dealt, game.moves, seating))
        redealer = Redealer(rules, players, [HandSoFar(last.table, earlier, seating)])
        true, other = (
            rows_of([last.table])[0],
            redealer.sample(1, 300, np.random.default_rng(0))[0, 0],
        )
        before, now = hidden_tiles(true), hidden_tiles(other)
        assert sorted(chain(*before)) == sorted(chain(*now))
        assert (before[0], [*map(len, before)]) == (now[0], [*map(len, now)])
        assert before[1:4] != now[1:4]
        assert other["public"].tobytes() == true["public"].tobytes()
        for turn in redealer._turns:
            then = Game.from_table(rules, turn, None)
            (real,) = (each for each in earlier if each.table.startswith(row_bytes(turn.public)))
            assert players[0].agent.turn(then.view(then.seat))[: len(real.moves)] == real.moves


def test_a_rollouts_draw_is_each_tile_of_the_stock_equally_often():
    rules = Rules("classic").replace(max_turns=2)
    game = position(rules, rack="R1 R2 R3 R4 Y9 Y10 Y11 B4 B5 B6 B7 K8 K9 K1", left="Y1")
    table = rows_of([row_bytes(game.rows)])
    stock = table["stock"][0, : table["public"]["stock"][0]].tolist()
    table["public"]["number"] = 1
    forks = Forks(np.tile(table, (1, 2, len(stock))), np.zeros((1, 2), int), np.zeros((1, 4), int))
    players, edges = [parse("medium").player(rules)], []
    for tile in stock:
        one = Tables(rules, 1)
        one.rows[0] = as_rows(Table, table.copy())[0]
        one.rows[0].stock[len(stock) - 1] = tile
        one.step(one.everyone(), np.zeros(1, int))
        while len(which := one.playing()):
            one.step(which, players[0].agent.decide(one.know(which)))
        edges.append(payoffs_at(one.rows)[0, 0])
    played = play_out(rules, players, forks, np.random.default_rng(0))
    assert played.tolist() == [[pytest.approx(np.mean(edges))] * 2]
    assert np.mean(edges) > 0


OPENS = "R10 R11 R12 R13 Y11 B11 K11 B7 B8 B9 K1 K1 K2 K2 Y1 Y1 R2 R2 B3 B3 K8 Y8"
RUNS = "run R10 R11 R12 R13; set Y11 B11 K11; run B7 B8 B9"
PAIRS = "pair K1 K1; pair K2 K2; pair Y1 Y1; pair R2 R2; pair B3 B3"
OPENED = {"table": ["K5 K6 K7"], "opened": "runs", "rack": "R1 R2 R3 O B1 B12 Y9"}
CLASSIC = {"rack": "R1 R2 R3 R4 Y9 Y10 Y11 B4 B5 B6 B7 K8 K9 K11 Y1"}


@pytest.mark.parametrize(
    ("kind", "facts", "played", "better"),
    [
        ("early_opening", {"rack": OPENS}, f"{RUNS}; discard K8", "discard K8"),
        ("missed_opening", {"rack": OPENS}, "discard K8", f"{RUNS}; discard K8"),
        ("wrong_opening", {"rack": OPENS}, f"{PAIRS}; discard K8", f"{RUNS}; discard K8"),
        ("laid_okey", OPENED, "run R1 R2 R3 O; discard B12", "run R1 R2 R3; discard B12"),
        ("kept_okey", OPENED, "run R1 R2 R3; discard B12", "run R1 R2 R3 O; discard B12"),
        ("missed_lay", OPENED, "discard B12", "run R1 R2 R3; discard B12"),
        ("early_lay", OPENED, "run R1 R2 R3; discard B12", "discard B12"),
        ("kept_costly_tiles", OPENED | {"rack": "B1 B12 Y9"}, "discard B1", "discard B12"),
        ("needless_penalty", OPENED, "discard O", "discard B12"),
        ("kept_dead_tiles", CLASSIC, "discard K8", "discard K11"),
        ("setback", CLASSIC, "discard R2", "discard Y1"),
    ],
)
def test_a_mistake_gets_the_name_that_says_what_to_fix(kind, facts, played, better):
    game, turns = position("classic" if facts is CLASSIC else "101", **facts), []
    for turn in (played, better):
        copy = game.copy()
        for move in turn.split("; "):
            copy.play(move)
        turns.append(copy.moves[len(game.moves) :])
    assert kind_of(game.view(0), *turns, DiscardOutcome.LEFT) == kind


@pytest.fixture
def records(tmp_path):
    path = tmp_path / "hands.jsonl"
    evaluate(NeverTakes("classic"), "other=medium", hands=16, records=path)
    return path


def test_rate_finds_the_flaw_in_records_and_shows_its_positions(records, tmp_path):
    records.write_text(records.read_text().replace("NeverTakes", "<script>"))
    page = tmp_path / "leaks.html"
    result = okey("rate", records, "--agent", "<script>", "--report", page, "--json").json
    assert (result["hands"], result["reference"]) == (16, "champion-2")
    assert result["decisions"] > result["leaks"][0]["count"] > 0
    assert result["leaks"][0]["kind"] == "passed_tile"
    assert sum(leak["loss"] for leak in result["leaks"]) == pytest.approx(result["loss"])
    example = result["leaks"][0]["examples"][0]
    record = json.loads(records.read_text().splitlines()[example["hand"] - 1])
    assert record["agents"][example["seat"]] == "<script>"
    assert f"discard {example['offered']}" in record["moves"]
    html = page.read_text("utf-8")
    assert ("<script" in html, "&lt;script&gt;" in html, 'class="tile' in html) == (
        False,
        True,
        True,
    )


def test_rate_goes_on_past_bad_lines_house_scores_and_other_games(records, tmp_path):
    lines = records.read_text().splitlines()[:4]
    lines[1] = json.dumps(json.loads(lines[1]) | {"scores": [9, 9, 9, 9]})
    lines += [
        "nope",
        json.dumps(random_hands.play_out(Game.deal("101", 0), random.Random(0)).record()),
    ]
    records.write_text("\n".join(lines))
    with pytest.warns(UserWarning, match="line 5|house rules|1 hand not of the game") as notices:
        result = okey("rate", records, "--seat", 2, "--reference", "easy", "--json").json
    assert (result["hands"], result["skipped"], result["rescored"], len(notices)) == (4, 1, 1, 3)


def test_rate_leaves_out_hands_that_were_abandoned(records):
    rate = ("rate", records, "--agent", "NeverTakes", "--reference", "medium", "--json")
    whole, lines = okey(*rate).json, records.read_text().splitlines()
    left = [json.loads(line) | {"end": None, "finisher": None, "scores": None} for line in lines]
    lines += [json.dumps(hand | {"moves": hand["moves"][:cut]}) for hand in left for cut in (0, 5)]
    records.write_text("\n".join(lines))
    with pytest.warns(UserWarning, match="left out 32 hands not played out"):
        assert okey(*rate).json == whole | {"left_out": 32}


def test_the_leaks_of_one_deal_have_no_interval(records, tmp_path):
    records.write_text("\n".join(records.read_text().splitlines()[:4]))
    page = tmp_path / "leaks.html"
    told = okey("rate", records, "--agent", "NeverTakes", "--reference", "medium", "--report", page)
    for text in (told.out, page.read_text("utf-8")):
        assert text.count("one deal gives no interval") > 1
        assert "-inf" not in text and "+inf" not in text


def test_rate_says_who_could_be_rated(records):
    assert 'the players are "other", "NeverTakes"' in okey("rate", records, "--agent", "me").err
    assert "with --agent" in okey("rate", records).err
    assert "cannot write" in okey("rate", records, "--seat", 0, "--report", "no/such.html").err
