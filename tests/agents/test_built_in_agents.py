"""What holds for every built-in agent, under any rules."""

import pickle
import random

import numpy as np
import pytest

import okey_agents
from okey_agents.gym.one_seat import OneSeatEnv
from okey_env import BatchEnv, Encoding, Game, Match, Rules, View
from okey_env.engines import ENGINES
from okey_env.rules import as_rules
from okey_env.tables import Tables
from okey_eval import evaluate
from positions import position
from rule_mixes import random_rules

QUICK = ["random", "easy", "medium", "hard", "champion", "champion@0.3:bold", "champion@-1"]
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
        while len(which := tables.playing()):
            actions = agent.decide(knowledge := tables.know(which))
            assert ENGINES[game_name].masks(knowledge)[np.arange(len(which)), actions].all(), rules
            tables.step(which, actions)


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


@pytest.mark.parametrize("spec", [*QUICK[1:], "champion-1", "master"])
@pytest.mark.parametrize("meld", ["K11 O K13", "K12 O", "R12 Y12 B12 O"])
def test_a_tile_that_would_free_an_okey_is_kept_where_its_discard_is_penalised(spec, meld):
    def discards(playable_swap):
        """K12 is the only tile that is near no other, and the rack is far from opening."""
        runs = "R1 R2 R3 R4 R5 R7 R8 B1 B2 B3 B4 B5 B7 B8 K1 K2 K3 K4 Y1 Y2 Y3"
        options = {"threshold": 200, "min_pairs": 10, "playable_swap": playable_swap}
        view = position("101", rack=f"{runs} K12", table=[meld], **options).view(0)
        return {okey_agents.load(spec, view.rules, seed).act(view) for seed in range(4)}

    assert "discard K12" not in discards(True)
    # The others keep such a tile anyway, in order to swap it later.
    assert spec != "medium" or discards(False) == {"discard K12"}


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


@pytest.mark.parametrize("spec", ["medium", "champion"])
def test_gives_an_atomic_batch_the_moves_that_it_would_make_from_views(spec):
    batch, opened = BatchEnv("101", tables=4, seed=5, actions="atomic"), False
    batch.reset()
    in_batch, alone = okey_agents.load(spec, "101"), okey_agents.load(spec, "101")
    for _ in range(100):
        actions, game = in_batch.actions(batch), batch.game(1)
        (move,) = batch.encoding.moves(game.view(game.seat), actions[1])
        assert alone.act(game.view(game.seat)) == move
        opened |= move.lays
        batch.step(actions)
    assert opened


def test_answers_views_from_any_iterable():
    views = [Game.deal("101", seed=seed, starter=0).view(0) for seed in range(3)]
    agent = okey_agents.load("easy", "101")
    assert agent.act_batch(view for view in views) == [agent.act(view) for view in views]
    assert agent.act_batch([]) == []


@pytest.mark.parametrize("spec", QUICK[1:])
def test_free_takes_do_not_go_round_for_ever(spec):
    rules = Rules.preset("masabasi", players=2, max_turns=10**9)
    tables, agent = Tables(rules, 150), okey_agents.load(spec, rules)
    tables.deal(tables.everyone(), tables.everyone())
    while len(which := tables.playing()):
        tables.step(which, agent.decide(tables.know(which)))
        assert tables.column("number").max() < 150


def test_master_plays_a_view_whose_table_is_not_the_one_that_it_was_loaded_for():
    game = Game.deal({"game": "101", "players": 2, "indicator_drawable": True}, seed=1)
    master = okey_agents.load("master", "team101")
    while not game.over:
        game.play(master.act(game.view(game.seat)))
    assert len(game.scores) == 2


def through_read_only_buffers(thing):
    """As Ray and joblib pass objects between processes."""
    buffers = []
    data = pickle.dumps(thing, 5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])


@pytest.mark.parametrize("spec", [*QUICK, "master"])
def test_an_agent_plays_on_from_read_only_buffers(spec):
    agent, view = okey_agents.load(spec, "101"), Game.deal("101", seed=1, starter=0).view(0)
    assert through_read_only_buffers(agent).act(through_read_only_buffers(view)) == agent.act(view)


def test_environments_and_matches_play_on_from_read_only_buffers():
    batch, one_seat = BatchEnv("101", tables=2, episode="match"), OneSeatEnv("101", "champion")
    actions = batch.reset().action_mask.argmax(axis=1)
    copied = through_read_only_buffers(batch).step(actions)
    assert np.array_equal(copied.observation, batch.step(actions).observation)
    action = one_seat.reset(seed=1)[0]["action_mask"].argmax()
    copied = through_read_only_buffers(one_seat).step(action)[0]
    assert np.array_equal(copied["observation"], one_seat.step(action)[0]["observation"])
    match = Match("101", seed=1)
    assert through_read_only_buffers(match).next_hand().record() == match.next_hand().record()


@pytest.mark.parametrize("option", [{"max_turns": 8}, {"threshold": 181}, {"threshold": 10**9}])
def test_the_champion_allows_for_a_turn_limit_and_for_a_high_threshold(option):
    rules = {"game": "101"} | option
    new, old = (
        evaluate(name, "medium", rules, 1200, workers=1) for name in ("champion", "champion-2")
    )
    assert new.edge > max(old.edge_ci95[1], 0)


def test_the_points_for_showing_do_not_upset_the_champion():
    usual, huge = ({"game": "classic", "show_points": points} for points in (2, 10**9))
    results = [evaluate("champion", "medium", rules, 80, workers=1) for rules in (usual, huge)]
    assert results[0].win_rate == results[1].win_rate
    assert results[0].play[0]["turns_to_finish"] == results[1].play[0]["turns_to_finish"]


@pytest.mark.parametrize("game", ["classic", "101"])
def test_under_other_rules_the_third_champion_values_all_as_the_second_does(game, cases):
    for rng in cases(6):
        rules = as_rules(random_rules(rng, game)).replace(max_turns=200)
        rules = (
            rules.replace(threshold=min(rules.threshold, 131))
            if game == "101"
            else rules.replace(show_points=min(rules.show_points, 2))
        )
        batch, agents = (
            BatchEnv(rules, 8, seed=0),
            [okey_agents.load(f"champion-{n}", rules) for n in (2, 3)],
        )
        batch.reset()
        for _ in range(40):
            second, third = (agent.weigh(batch.knowledge())[1] for agent in agents)
            assert second.tolist() == third.tolist()
            batch.step(agents[0].actions(batch))
