"""`Game.breakdown`: the parts of each score, and their causes."""

import pickle
from itertools import islice
from math import prod

import pytest

from conformance import stored_hands
from okey_env import Game
from positions import play, position
from random_hands import random_move
from rule_mixes import random_rules

CHARGES = ("discard_penalty", "take_fine", "swap_fine", "bonus")


def parts(game):
    return [[tuple(part.values()) for part in seat] for seat in game.breakdown]


def assert_adds_up(game):
    assert [sum(part["points"] for part in seat) for seat in game.breakdown] == game.scores
    for line in game.score_lines():
        assert not line.factors or prod(line.factors) == abs(line.points)
        assert line.part not in CHARGES or (line.points < 0) == (line.part == "bonus")
        assert line.part not in ("penalties", "score")


def test_a_score_of_101_is_explained_part_by_part():
    game = position(
        "101", rack="O", opened="runs", others={1: "B3 B4 O"}, openings={1: ("pairs", 5)}
    )
    assert game.breakdown is None
    play(game, "finish O")
    assert game.breakdown[0] == [{"part": "finished", "points": -202}]
    assert parts(game)[1:3] == [
        [("held_after_pairs", 28), ("held_okeys", 101)],
        [("unopened", 404)],
    ]
    assert [line.factors for line in game.score_lines()[:3]] == [[101, 2], [7, 2, 2], [101]]


def test_a_team_of_classic_loses_the_finish_and_the_show_once():
    game = position("team", rack="R1 R2 R3 R4 B1 B2 B3 B4 K1 K2 K3 Y9 B9 K9 O")
    game.rows[0].public.shown_by = 2
    play(game, "finish O")
    lost = [("opponent_finished", -4), ("twin_shown", -1)]
    assert parts(game) == [[("finished", 0)], lost, [("partner_finished", 0)], lost]


def test_each_charge_has_its_tile_and_the_seat_that_caused_it():
    game = position(
        "cezali", rack="R10 R11 K6 K4 B1", left="R12", table=["2: K5 O K7"], threshold=30
    )
    play(game, "take; run R10 R11 R12; swap 0 K6; discard K4")
    for same in (game, game.copy(), pickle.loads(pickle.dumps(game))):
        assert [tuple(line) for line in same.score_lines()] == [
            (3, "take_fine", 120, [12, 10], "R12", 1, 0),
            (2, "swap_fine", 101, [101], "K6", 2, 0),
            (0, "discard_penalty", 101, [101], "K4", 3, 0),
        ]


def test_penalties_from_before_a_position_are_one_part():
    game = position("101", rack="K1", opened="runs")
    game.rows[0].public.penalties[0] = 202
    play(game, "finish K1")
    assert parts(game)[0] == [("finished", -101), ("penalties", 202)]


def test_a_hand_that_is_known_only_from_its_end_has_its_scores_whole():
    game = Game.from_record(next(stored_hands("101")))
    assert parts(Game.from_view(game.view(0), 0)) == [[("score", each)] for each in game.scores]


def test_a_fine_and_a_bonus_that_cancel_out_both_have_their_part():
    for game in map(Game.from_record, stored_hands("101-house")):
        for seat in parts(game):
            charges = {part: points for part, points in seat if part in CHARGES}
            if charges and not sum(charges.values()):
                assert charges["bonus"] == -101
                return
    pytest.fail("no stored hand has such a seat")


@pytest.mark.parametrize("game", ["classic", "101"])
@pytest.mark.parametrize("kind", ["options", "rare", "house"])
def test_the_parts_add_up_to_the_stored_scores(game, kind):
    for record in islice(stored_hands(f"{game}-{kind}"), 60):
        assert_adds_up(Game.from_record(record))


def test_the_parts_add_up_under_any_rules(cases):
    for rng in cases(40):
        game = Game.deal(random_rules(rng, house=True, max_turns=40), rng.getrandbits(32))
        while not game.over:
            game.play(random_move(game, rng))
        assert_adds_up(game)
