"""The skill dial runs from a beginner to `easy`, and on in even steps to full strength."""

import numpy as np
import pytest

from okey_agents import load
from okey_env import Game
from okey_eval import evaluate
from positions import position


@pytest.mark.parametrize(("rules", "hands"), [("classic", 6000), ("101", 2000), ("cezali", 1000)])
def test_the_ends_and_the_middle_of_the_dial_lie_where_they_should(rules, hands):
    easy, *levels, full = (
        evaluate(spec, "medium", rules, hands, seed=3, workers=1).edge
        for spec in ("easy", "champion@0", "champion@0.5", "champion")
    )
    assert (np.array(levels) - easy) / (full - easy) == pytest.approx([0, 0.5], abs=0.14)


@pytest.mark.parametrize(("rules", "hands"), [("classic", 4000), ("101", 2000)])
def test_the_lowest_skill_loses_about_twice_as_much_as_easy(rules, hands):
    easy, half, lowest = (
        evaluate(spec, "medium", rules, hands, seed=3, workers=1).edge
        for spec in ("easy", "champion@-0.5", "champion@-1")
    )
    assert lowest < half < easy
    assert lowest / easy == pytest.approx(2, abs=0.4)


@pytest.mark.parametrize(
    ("setting", "verb"),
    [
        ({"rack": "R11 R12 K2 B5 Y9 Y1", "left": "R13", "opened": "runs"}, "take"),
        ({"rack": "R10 R11 K2 B5 Y9 Y1", "table": ["R7 R8 R9"], "opened": "runs"}, "add"),
        ({"rack": "R11 R12 R13 Y11 Y12 Y13 B11 B12 B13 K1 K4 Y2", "stock": "K2"}, ("run", "set")),
    ],
)
def test_a_beginner_sometimes_overlooks_a_take_a_lay_off_or_an_opening(setting, verb):
    view = position("101", **setting).view(0)

    def times_seen(spec):
        return sum(load(spec, "101", seed).act(view).startswith(verb) for seed in range(60))

    assert 15 < times_seen("champion@-1") < times_seen("champion@0") - 5


@pytest.mark.parametrize("rules", ["classic", "101", "masabasi"])
def test_a_beginner_never_throws_an_okey_away(rules):
    beginner = load("champion@-1", rules)
    for seed in range(40):
        game = Game.deal(rules, seed)
        while not game.over:
            game.play(beginner.act(game.view(game.seat)))
        assert "discard O" not in game.moves
