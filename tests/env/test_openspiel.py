import random
from collections import Counter

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import ismcts, mcts

import okey_agents
import okey_env.openspiel
from okey_env import TASKS, Game, IllegalMoveError, OkeyError


def load(task):
    return pyspiel.load_game("python_okey", {"task": task})


def states_of(task, rng):
    """One hand, in which `medium` makes most decisions, so that melds are laid."""
    game = load(task)
    state, medium = game.new_initial_state(), okey_agents.load("medium", game.encoding.rules)
    while not state.is_terminal():
        yield state
        if state.is_chance_node():
            (action,) = rng.choices(*zip(*state.chance_outcomes(), strict=True))
        elif game.encoding.is_atomic:
            view = state.hand.view(state.current_player())
            action = game.encoding.action(view, medium.act(view))
        else:
            action = int(medium.decide(state.hand.view(state.current_player()).knowledge)[0])
        state.apply_action(action)
    yield state


def all_that_it_sees(state, seat):
    return (
        state.information_state_string(seat),
        state.information_state_tensor(seat),
        state.observation_string(seat),
        state.observation_tensor(seat),
        state.current_player() == seat and state.legal_actions(),
    )


@pytest.mark.parametrize("task", TASKS)
def test_it_passes_openspiels_own_test(task, scale):
    pyspiel.random_sim_test(load(task), num_sims=scale, serialize=True, verbose=False)


@pytest.mark.parametrize("task", ["classic-v1", "101-raw-v1", "team101-v1"])
def test_a_hand_is_the_environments_own_and_its_history_repeats_it(task):
    *_, last = states_of(task, random.Random(task))
    again, env = load(task).new_initial_state(), okey_env.env(task=task)
    env.reset(options={"record": last.hand.record() | dict.fromkeys(("moves", "end", "scores"))})
    for step in last.full_history():
        if step.player >= 0:
            seen = env.observe(f"player_{step.player}")
            assert again.observation_tensor() == env.encoding.expand(seen["observation"]).tolist()
            assert again.legal_actions() == np.flatnonzero(seen["action_mask"]).tolist()
            env.step(step.action)
        again.apply_action(step.action)
    assert again.is_terminal() and str(again) == str(last)
    assert again.returns() == pytest.approx(list(env.rewards.values()))


@pytest.mark.parametrize("task", ["classic-v1", "101-raw-v1", "duel101-v1"])
def test_a_seat_sees_the_same_once_the_hidden_tiles_are_dealt_anew(task, cases):
    for rng in cases(1):
        differences = []
        for state in states_of(task, rng):
            if rng.random() < 0.3 or state.is_terminal():
                seat = rng.randrange(state.num_players())
                anew = state.resample_from_infostate(seat, rng.random)
                assert all_that_it_sees(anew, seat) == all_that_it_sees(state, seat)
                assert anew.current_player() == state.current_player()
                # Nor does the new deal owe anything to the old one.
                twice = (each.resample_from_infostate(seat, lambda: 0.5) for each in (state, anew))
                assert len(set(map(str, twice))) == 1
                differences.append(str(anew) != str(state))
        assert np.mean(differences) > 0.8


def test_chance_draws_each_tile_as_often_as_the_stock_holds_it():
    states = states_of("duel101-v1", random.Random(0))
    state = next(each for each in states if each.is_chance_node() and each.position.is_drawing)
    stock = Counter(state.hand.record()["stock"].split())
    outcomes = {state.action_to_string(a)[5:]: p for a, p in state.chance_outcomes()}
    assert outcomes == pytest.approx({tile: count / stock.total() for tile, count in stock.items()})
    seat, (tile, _) = state.hand.seat, state.chance_outcomes()[0]
    assert state.child(tile).hand.view(seat).draws == [next(iter(outcomes))]
    gone = next(each for each in range(53) if each not in state.legal_actions())
    with pytest.raises(IllegalMoveError, match="no possible outcome"):
        state.apply_action(gone)


def test_the_information_state_recalls_what_the_observation_does_not():
    game = load("classic-v1")
    *_, last = states_of("classic-v1", random.Random(0))
    observer = game.make_py_observer(pyspiel.IIGObservationType(perfect_recall=True))
    observer.set_from(last, 0)
    assert np.count_nonzero(observer.dict["move_codes"]) == len(last.hand.moves)
    assert last.information_state_string(0).endswith("; ".join(last.hand.moves))


def test_mistakes_are_named():
    with pytest.raises(OkeyError, match='did you mean "duel101-v1"'):
        load("duel101")
    with pytest.raises(OkeyError, match="the hand has"):
        load("101-v1").state_at(Game.deal("classic"))
    state = load("classic-v1").state_at(Game.deal("classic"))
    with pytest.raises(IllegalMoveError, match=r"\(draw\) is not legal"):
        state.apply_action(0)


def test_openspiels_ismcts_searches_it_unchanged():
    game, random_state = load("101-v1"), np.random.RandomState(0)
    state = game.state_at(Game.deal("101", seed=0))
    evaluator = mcts.RandomRolloutEvaluator(1, random_state)
    bot = ismcts.ISMCTSBot(game, evaluator, 2.0, 4, random_state=random_state)
    assert bot.step(state) in state.legal_actions()


def test_openspiels_nfsp_learns_from_it_unchanged():
    from open_spiel.python.pytorch import nfsp

    env = rl_environment.Environment("python_okey", task="duel101-v1")
    env.seed(0)
    sizes = env.observation_spec()["info_state"][0], env.action_spec()["num_actions"]
    small = {"batch_size": 8, "min_buffer_size_to_learn": 8, "learn_every": 8}
    agents = [
        nfsp.NFSP(seat, *sizes, [8], 100, 1.0, replay_buffer_capacity=100, **small)
        for seat in range(2)
    ]
    step = env.reset()
    while not step.last():
        step = env.step([agents[step.observations["current_player"]].step(step).action])
    assert all(np.isfinite(loss) for agent in agents for loss in agent.loss)
