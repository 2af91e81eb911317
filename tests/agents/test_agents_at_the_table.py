"""Positions with one right answer. The indicator is Y5."""

import pytest

from okey_agents import load
from okey_env import Game
from okey_eval import evaluate
from positions import position

SKILLED = ["easy", "medium", "hard", "champion@-1", "champion@0", "champion", "master"]


def turn(spec, game, seed=0):
    return [str(move) for move in load(spec, game.rules, seed).turn(game.view(0))]


@pytest.mark.parametrize("spec", SKILLED)
def test_finishes_classic_with_the_okey_when_it_can(spec):
    game = position("classic", rack="R1 R2 R3 R4 B5 B6 B7 B8 K9 K10 K11 R13 Y13 B13 O")
    assert turn(spec, game) == ["finish O"]


@pytest.mark.parametrize("spec", SKILLED)
def test_takes_the_tile_that_completes_a_classic_rack(spec):
    game = position("classic", rack="R1 R2 R3 R4 B5 B6 B7 B8 K9 K10 K11 R13 Y13 K2", left="B13")
    assert turn(spec, game) == ["take", "finish K2"]


@pytest.mark.parametrize("spec", SKILLED)
def test_swaps_for_the_okey_and_finishes_101_with_it(spec):
    game = position("101", table=["B4 O B6", "R7 R8 R9"], rack="B5 R10", opened="runs")
    assert turn(spec, game) == ["swap 0 B5", "add R10 1", "finish O"]


@pytest.mark.parametrize("spec", SKILLED)
def test_never_throws_an_okey_or_a_playable_tile(spec):
    rack = "R1 R4 R10 R13 Y1 Y2 Y8 Y11 B2 B3 B7 B10 B13 K1 K4 K5 K8 K11 K12 R6 B6 O"
    game = position("101", table=["R7 R8 R9"], rack=rack)
    for seed in range(1 if spec == "master" else 20):
        assert turn(spec, game, seed)[-1] not in ("discard O", "discard R6", "discard R10")


@pytest.mark.parametrize("spec", SKILLED)
def test_shows_the_indicator(spec):
    deals = (Game.deal("classic", seed=seed, starter=0) for seed in range(100))
    assert turn(spec, next(game for game in deals if "show" in game.legal_moves()))[0] == "show"


def test_medium_keeps_the_two_sided_wait():
    game = position("classic", rack="R1 R2 R3 R4 B5 B6 B7 B8 K9 K10 K11 Y9 Y10 K2 K4")
    assert {turn("medium", game, seed)[0] for seed in range(20)} == {"discard K2", "discard K4"}
    assert len({turn("easy", game, seed)[0] for seed in range(40)}) == 4


def test_hard_waits_to_open_where_medium_opens():
    rack = "R11 R12 R13 Y11 Y12 Y13 B10 B11 B12 K1 K4 K7 K9 R1 R4 R6 Y1 Y8 B2 B3 B6 K12"
    game = position("101", rack=rack, stock="K2 K2 K3 K3 K5 K5 K6 K6 K8 K8 K10 K10")
    assert turn("medium", game)[0].startswith(("run", "set"))
    assert turn("hard", game)[0].startswith("discard")


def test_hard_keeps_the_loose_tile_that_one_draw_would_let_it_lay_off():
    rack = "R1 R2 R3 R4 R5 R6 R7 Y1 Y2 Y3 Y4 B3 B4 B5 B6 B7 R12 Y12 B12 K12 K6 Y9"
    game = position("101", rack=rack, table=["K2 K3 K4"])
    assert turn("hard", game) == ["discard Y9"]


def test_master_values_a_thrown_okey_far_below_its_choice():
    game = position("101", table=["R7 R8 R9"], rack="O K2 B13 Y1", opened="runs")
    (thrown,) = [move for move in game.legal_moves() if move == "discard O"]
    best, *_, worst = load("master", "101").appraise(game.view(0), also=[[thrown]])
    assert worst.moves == (thrown,)
    assert best.value - worst.value > 90


# Fewer hands make this harder to pass. Classic needs more, since luck decides more of it.
@pytest.mark.parametrize("rules", ["classic", "101"])
@pytest.mark.parametrize(
    ("better", "worse", "in_classic", "in_101"),
    [
        ("easy", "random", 400, 400),
        ("medium", "easy", 2000, 2000),
        ("hard", "medium", 8000, 2000),
        ("champion", "medium", 4000, 800),
        ("champion", "champion@0", 400, 200),
    ],
)
def test_each_level_beats_the_one_below(rules, better, worse, in_classic, in_101):
    hands = in_101 if rules == "101" else in_classic
    assert evaluate(better, worse, rules, hands=hands, seed=0, workers=1).edge_ci95[0] > 0
