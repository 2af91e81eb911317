"""Styles change how the champion plays, and leave it stronger than `medium`."""

from functools import cache

import pytest

from okey_agents import load
from okey_env import Game
from okey_eval import evaluate

HANDS = {"classic": 6000, "101": 1200}


@cache
def played(spec, game):
    return evaluate(spec, "medium", game, HANDS[game], seed=3, workers=1)


@pytest.mark.parametrize(
    ("style", "game", "habit", "least", "most"),
    [
        ("hasty", "101", "turns_to_open", 0, 0.88),
        ("bold", "101", "doubled_finish_rate", 1.2, 10),
        ("careful", "101", "taken_rate", 0, 0.8),
        ("hasty", "classic", "turns_to_finish", 0, 0.99),
        ("bold", "classic", "doubled_finish_rate", 2, 10),
        ("careful", "classic", "taken_rate", 0, 0.95),
    ],
)
def test_a_style_shows_in_its_habit(style, game, habit, least, most):
    styled, plain = played(f"champion:{style}", game), played("champion", game)
    assert least < styled.play[0][habit] / plain.play[0][habit] < most
    assert styled.edge_ci95[0] > 0


def test_master_keeps_its_style_through_the_search():
    opened = {"master": 0, "master:hasty": 0}
    for seed in range(12):
        game, hard = Game.deal("101", seed=seed), load("hard", "101")
        while not game.over and not any(move.lays for move in game.legal_moves()):
            game.play(hard.act(game.view(game.seat)))
        for spec in opened if not game.over else ():
            opened[spec] += load(spec, "101").act(game.view(game.seat)).lays
    assert opened["master:hasty"] > opened["master"]
