"""The deals that search plays on."""

import numpy as np
import pytest

import okey_agents
from okey_agents.sampling import sample_deals
from okey_env import Game
from okey_env.rules import as_rules
from rule_mixes import random_rules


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
