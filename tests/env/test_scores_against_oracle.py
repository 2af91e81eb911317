"""Penalties and scores against a reading of the rules that shares nothing with the kernels."""

from collections import Counter

import pytest

from conformance import HANDS_IN, as_dealt, stored_hands
from okey_env import Game
from oracle_scores import charges, scores
from positions import rack
from random_hands import random_move
from random_positions import random_101_position, random_classic_position
from rule_mixes import random_rules


def play_and_check(game, move):
    view = game.view(game.seat).to_dict()
    game.play(move)
    penalties = game.view(0).to_dict()["penalties"]
    if game.rules.game == "101" and view["turn"]["drawn"]:
        added = [now - before for now, before in zip(penalties, view["penalties"], strict=True)]
        assert added == charges(view, move), (view, move)
    else:
        assert penalties == view["penalties"]
    if game.over:
        racks = [rack(game, seat) for seat in range(game.rules.players)]
        assert game.scores == scores(view, move, racks, penalties), (view, move, racks)


@pytest.mark.parametrize("name", HANDS_IN)
def test_the_oracle_scores_the_stored_hands_as_they_are_stored(name, cases):
    records = list(stored_hands(name))
    for rng in cases(8):
        record = rng.choice(records)
        game = Game.from_record(as_dealt(record))
        for move in record["moves"]:
            play_and_check(game, move)
        assert game.scores == record["scores"]


def test_dealt_hands_of_101(cases):
    for rng in cases(30):
        rules = random_rules(rng, "101", house=True, threshold=rng.choice([15, 34, 51]))
        game = Game.deal(rules, rng.getrandbits(32))
        while not game.over:
            play_and_check(game, random_move(game, rng))


@pytest.mark.parametrize("start", [random_101_position, random_classic_position])
def test_hands_that_begin_near_a_finish(start, cases):
    ends = Counter()
    for rng in cases(300):
        game = start(rng)
        while not game.over and len(game.moves) < 12:
            finishes = [move for move in game.legal_moves() if move.startswith("finish")]
            play_and_check(game, rng.choice(finishes) if finishes else random_move(game, rng))
        ends[game.view(0).to_dict().get("end")] += 1
    assert ends["finish"] >= 20
