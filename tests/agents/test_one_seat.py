"""The Gymnasium environment."""

import copy
import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import okey_agents
import okey_env
from driving import lively_action, same
from okey_env import OkeyError


def make(**options):
    return gymnasium.make("okey_env:Okey-v0", **options)


class Spy:
    """An agent of a user's own, which plays as `medium` and notes its seats."""

    def __init__(self, rules):
        self.medium, self.seats = okey_agents.load("medium", rules), set()

    def act(self, view):
        self.seats.add(view.seat)
        return str(self.medium.act(view))


def play_hand(env, seed):
    rng, steps = random.Random(0), [env.reset(seed=seed)]
    while len(steps) == 1 or not (steps[-1][2] or steps[-1][3]):
        steps.append(env.step(0 if env.game.over else lively_action(rng, env)))
    return steps


@pytest.mark.parametrize(
    "options",
    [
        {"rules": "classic", "flat": True},
        {"rules": "team101", "opponents": ["easy", "random"], "partner": "medium"},
        {"rules": "masabasi", "episode": "match", "actions": "atomic", "seat": 2},
    ],
)
def test_gymnasium_accepts_it(options):
    check_env(make(on_illegal="random", **options))


@pytest.mark.parametrize("rules", ["team", "101"])
@pytest.mark.parametrize("own_agent", [False, True])
def test_it_agrees_with_the_aec_environment(rules, own_agent):
    options = {"rules": rules, "shaping": 1.0, "actions": "atomic"}
    env = make(opponents=Spy(rules) if own_agent else "medium", **options)
    steps, me = play_hand(env, seed=3), f"player_{env.seat}"
    table, seen = okey_env.env(**options), []
    table.reset(seed=3)
    for move in env.game.moves:
        if table.agent_selection == me:
            seen.append(table.last())
        table.step(table.encoding.action(table.game.view(table.game.seat), move))
    assert all(same(step[0], last[0]) for step, last in zip(steps[:-1], seen, strict=True))
    rewards = [last[1] for last in seen[1:]] + [table._cumulative_rewards[me]]
    assert [step[1] for step in steps[1:]] == pytest.approx(rewards, abs=1e-6)
    assert np.array_equal(steps[-1][0]["observation"], table.observe(me)["observation"])
    assert steps[-1][0]["action_mask"].any()
    assert steps[-1][4]["scores"].tolist() == env.game.scores


def test_opponents_sit_in_the_order_of_play_with_the_partner_across():
    first, partner, last = Spy("team"), Spy("team"), Spy("team")
    play_hand(make(rules="team", opponents=[first, last], partner=partner, seat=3), seed=0)
    assert (first.seats, partner.seats, last.seats) == ({0}, {1}, {2})


@pytest.mark.parametrize("opponents", ["random", okey_agents.load("random", "classic", seed=5)])
def test_a_seed_fixes_the_seat_and_the_opponents_play(opponents):
    env, other = make(opponents=opponents), make(opponents=opponents)
    play_hand(other, seed=1)
    play_hand(env, seed=2)
    play_hand(other, seed=2)
    assert (env.seat, env.game.record()) == (other.seat, other.game.record())
    assert {env.reset(seed=seed) and env.seat for seed in range(30)} == {0, 1, 2, 3}


def test_a_hand_that_ends_before_the_seat_moves_is_rewarded_by_any_one_step():
    rules = {"game": "101", "max_turns": 1}
    seat = (okey_env.Game.deal(rules, seed=0).seat + 1) % 4
    env = make(rules=rules, seat=seat, reward="points")
    seen, info = env.reset(seed=0)
    assert seen["action_mask"].all()
    assert not info["scores"].any()
    assert env.step(57)[1:4] == (-2, True, False)
    with pytest.raises(OkeyError, match="call reset"):
        env.step(0)


def test_the_episode_of_a_match_ends_when_the_seat_is_out():
    rules = {"preset": "masabasi", "limit": 300, "max_turns": 8}
    env = make(rules=rules, episode="match", opponents="medium", reward="points", seat=0)
    for seed in range(4):
        steps = play_hand(env, seed)
        points = sum(step[4]["scores"][0] for step in steps[1:])
        assert -101 * sum(step[1] for step in steps[1:]) == pytest.approx(points, abs=1e-3)
        assert points >= 300 or env.game.over


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_with_the_same_game(duplicate):
    env = make(opponents="easy", flat=True)
    env.reset(seed=0)
    twin = duplicate(env)
    for _ in range(6):
        action = env.action_masks().argmax()
        assert np.array_equal(env.step(action)[0], twin.step(action)[0])
    assert env.game.record() == twin.game.record()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seat": 4}, "seat must be"),
        ({"partner": "easy"}, "needs rules with teams"),
        ({"opponents": ["easy"] * 4}, "4 agents for 3 seats"),
        ({"opponents": "meduim"}, 'did you mean "medium"'),
        ({"opponents": 3}, r"with act\(view\)"),
        ({"opponents": okey_agents.load("easy", "101")}, "loaded for 101"),
    ],
)
def test_a_bad_line_up_is_named(options, message):
    with pytest.raises(OkeyError, match=message):
        make(**options)


def test_an_opponent_that_breaks_a_rule_is_blamed():
    cheat = Spy("classic")
    cheat.act = lambda view: "pass"
    with pytest.raises(OkeyError, match="made an illegal move"):
        play_hand(make(opponents=cheat), seed=0)
