"""What holds for every built-in agent, under any rules."""

import random

import numpy as np
import pytest

import okey_agents
from okey_env import BatchEnv, Encoding, Game, View
from okey_env.rules import as_rules
from okey_env.tables import Tables, masks_of
from rule_mixes import random_rules

pytestmark = pytest.mark.filterwarnings("ignore::okey_agents.champion.NearestChampionWarning")

QUICK = ["random", "easy", "medium", "hard", "champion", "champion@0.3"]
GAMES = ["classic", "101"]


def half_played(rng, rules, finisher):
    """Positions within a hand in which people play some of each turn, at random."""
    game = Game.deal(rules, seed=rng.randrange(10**9))
    while not game.over:
        yield game
        on_table = [move for move in game.legal_moves() if not move.startswith(("disc", "draw"))]
        if on_table and rng.random() < 0.5:
            game.play(rng.choice(on_table))
        else:
            game.play(finisher.act(game.view(game.seat)))


@pytest.mark.parametrize("game_name", GAMES)
@pytest.mark.parametrize("spec", QUICK)
def test_only_legal_actions_under_random_mixes_of_options(spec, game_name, cases):
    for rng in cases(12):
        rules = as_rules(random_rules(rng, game_name))
        agent = okey_agents.load(spec, rules)
        tables = Tables(rules, 8)
        tables.deal(tables.everyone(), [rng.getrandbits(63) for _ in range(8)])

        def checked(knowledge, agent=agent, rules=rules):
            actions = agent.decide(knowledge)
            assert masks_of(rules, knowledge)[np.arange(len(actions)), actions].all(), rules
            return actions

        tables.play_out(checked)


@pytest.mark.parametrize("game_name", GAMES)
@pytest.mark.parametrize("spec", [*QUICK, "master"])
def test_takes_over_a_turn_and_plays_it_alike_when_hidden_tiles_are_dealt_anew(
    spec, game_name, cases
):
    tried = 0
    for rng in cases(2 if spec == "master" else 6):
        rules = as_rules(random_rules(rng, game_name))
        for game in half_played(rng, rules, okey_agents.load("medium", rules)):
            if rng.random() > (0.1 if spec == "master" else 0.2):
                continue
            view = game.view(game.seat)
            anew = Game.from_view(View.from_dict(view.to_dict()), seed=rng.randrange(1000))
            moves = okey_agents.load(spec, rules, seed=3).turn(view)
            assert okey_agents.load(spec, rules, seed=3).turn(anew.view(view.seat)) == moves
            played = game.copy()
            for move in moves:
                played.play(move)
            assert played.over or played.seat != view.seat or moves[-1] == "draw"
            tried += 1
    assert tried


@pytest.mark.parametrize("game_name", GAMES)
@pytest.mark.parametrize("spec", QUICK)
def test_plays_the_same_from_a_batch_as_from_json(spec, game_name):
    batch, code = BatchEnv(game_name, tables=3, seed=5), Encoding(game_name)
    batch.reset()
    in_batch, alone = okey_agents.load(spec, game_name, 1), okey_agents.load(spec, game_name, 1)
    for _ in range(40):
        actions, game = in_batch.actions(batch), batch.game(1)
        for move in code.moves(game.view(game.seat), actions[1]):
            assert alone.act(View.from_dict(game.view(game.seat).to_dict())) == move
            game.play(move)
        batch.step(actions)


def test_an_agent_leaves_the_global_generators_alone():
    before = random.getstate(), np.random.get_state()[1].tolist()
    for spec in [*QUICK, "master"]:
        game = Game.deal("101", seed=1)
        okey_agents.load(spec, "101").turn(game.view(game.seat))
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_refuses_a_view_of_a_seat_that_is_not_to_move_or_of_the_other_game():
    game = Game.deal("classic", seed=1, starter=0)
    with pytest.raises(okey_agents.AgentError, match="seat 0 moves"):
        okey_agents.load("medium", "classic").act(game.view(1))
    with pytest.raises(okey_agents.AgentError, match="loaded for 101"):
        okey_agents.load("medium", "101").act(game.view(0))
