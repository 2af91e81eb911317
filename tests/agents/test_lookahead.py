"""What the nets and the search are told about a position."""

import numpy as np
import pytest

import okey_agents
from okey_agents.features.candidates import list_candidates
from okey_agents.features.okey101 import Row
from okey_agents.sampling import sample_deals
from okey_env import Game
from okey_env.core.actions import FIRST_DISCARD
from okey_env.core.records import dtype_of
from okey_env.notation.tiles import read_tiles
from okey_env.rules import as_rules
from positions import position
from rule_mixes import random_rules

# All but K11 and B9 is in melds.
NEARLY_OPEN = "R1 R2 R3 R4 R5 R6 R7 Y1 Y2 Y3 Y4 B3 B4 B5 B6 B7 K11 K12 B9 R12 Y12 B12"


def closing_after(game, discard):
    view = game.view(0)
    candidates = list_candidates("101", view.knowledge)
    (tile,) = read_tiles(discard, view.indicator)
    (row,) = np.flatnonzero(candidates.actions == FIRST_DISCARD + tile)
    return candidates.features[row].view(dtype_of(Row))[0]["closing"]


def test_a_rack_that_one_draw_would_open_and_finish_is_told_apart():
    game = position("101", rack=NEARLY_OPEN, table=["K2 K3 K4"], threshold=120)
    one_left = closing_after(game, "B9")
    assert one_left["sizes"].tolist() == [0, 1, 0, 0, 0]
    assert one_left["finishes"] > 0
    assert closing_after(game, "K11")["finishes"] < one_left["finishes"]


@pytest.mark.parametrize("game_name", ["classic", "101"])
def test_sampled_deals_give_the_seat_its_own_view(game_name, cases):
    for rng in cases(10):
        rules = as_rules(random_rules(rng, game_name))
        game, medium = Game.deal(rules, seed=rng.randrange(999)), okey_agents.load("medium", rules)
        view = game.view(game.seat)
        for _ in range(rng.randrange(60)):
            if not game.over:
                view = game.view(game.seat)
                game.play(medium.act(view))
        _, deals = sample_deals(view.knowledge, 4, np.random.default_rng(0))
        for table in deals:
            sampled = Game.from_table(rules, table, None)
            seen, tiles = sampled.view(view.seat).to_dict(), []
            assert {**seen, "history": None} == {**view.to_dict(), "history": None}
            for seat in range(rules.players):
                tiles += sampled.view(seat).rack
                assert len(sampled.view(seat).rack) == seen["rack_sizes"][seat]
            assert max(map(tiles.count, tiles)) <= 2
