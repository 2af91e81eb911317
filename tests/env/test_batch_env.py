"""Many tables at once."""

import copy
import pickle

import numpy as np
import pytest

import okey_agents
import okey_env
from driving import lively_action, random_actions, row_of, same
from okey_env import BatchEnv, IllegalMoveError, OkeyError
from rule_mixes import random_rules

FIELDS = ("observation", "action_mask", "seat", "rewards", "scores", "done", "truncated", "illegal")


def assert_equal(first, second):
    for field in FIELDS:
        assert np.array_equal(getattr(first, field), getattr(second, field)), field


def random_options(rng):
    return {
        "actions": rng.choice(["planned", "atomic"]),
        "hints": rng.random() < 0.7,
        "episode": rng.choice(["hand", "match"]),
        "reward": rng.choice(["edge", "points", "win"]),
        "shaping": rng.choice([0.0, 1.5]),
    }


def test_a_batch_and_the_aec_environment_agree_at_every_step(cases):
    for rng in cases(12):
        rules, options = random_rules(rng, hands=2), random_options(rng)
        env, batch = okey_env.env(rules, **options), BatchEnv(rules, 1, seed=9, **options)
        env.reset(seed=9)
        out = batch.reset()
        for _ in range(120):
            assert same(row_of(out), env.last()[0])
            assert np.array_equal(batch.state()[0], env.state())
            assert env.agent_selection == f"player_{out.seat[0]}"
            action = lively_action(rng, env)
            env.step(action)
            out = batch.step([action])
            assert out.rewards[0].tolist() == list(env.rewards.values())
            assert out.scores[0].tolist() == env.infos["player_0"]["scores"].tolist()
            assert out.done[0] == env.terminations["player_0"]
            if out.done[0]:
                env.reset()
        assert batch.game(0).record() == env.game.record()


def test_what_a_table_remembers_changes_no_observation(cases):
    for rng in cases(12):
        rules, numbers = random_rules(rng), np.random.default_rng(rng.randrange(999))
        batch = BatchEnv(rules, 48, shaping=rng.choice([0.0, 1.0]))
        out, medium = batch.reset(), okey_agents.load("medium", rules)
        careless = numbers.random(48) < 0.3
        for _ in range(100):
            actions = np.where(
                careless, random_actions(numbers, out.action_mask), medium.actions(batch)
            )
            out = batch.step(actions)
            observations, masks = batch.encoding.encode(batch.knowledge())
            assert np.array_equal(out.observation, observations)
            assert np.array_equal(out.action_mask, masks)
            assert np.abs(observations).max() <= 1
            assert masks.any(axis=1).all()


@pytest.mark.parametrize("rules", ["classic", "101"])
def test_results_do_not_depend_on_threads(rules, cases):
    for rng in cases(2):
        options = random_options(rng) | {"on_illegal": "random"}
        one, three = (BatchEnv(rules, 10, threads=threads, **options) for threads in (1, 3))
        assert_equal(one.reset(), three.reset())
        for _ in range(150):
            actions = [rng.randrange(110) for _ in range(10)]
            assert_equal(one.step(actions), three.step(actions))
        assert np.array_equal(one.state(), three.state())
        three.close()


def test_a_finished_table_keeps_its_final_reward_and_shows_its_next_hand():
    batch, medium = BatchEnv("101", 4, reward="points"), okey_agents.load("medium", "101")
    out, deals = batch.reset(), set()
    for _ in range(120):
        games, actions = [batch.game(table) for table in range(4)], medium.actions(batch)
        out = batch.step(actions)
        for table in np.flatnonzero(out.done):
            game = games[table]
            for move in batch.encoding.moves(game.view(game.seat), actions[table]):
                game.play(move)
            assert out.scores[table].tolist() == game.scores
            assert -101 * out.rewards[table] == pytest.approx(game.scores)
            fresh = batch.game(table)
            assert (fresh.moves, fresh.seat) == ([], out.seat[table])
            assert same(row_of(out, table), batch.encoding.observe(fresh.view(fresh.seat)))
            deals.add(fresh.record()["stock"])
        assert not out.rewards[~out.done].any()
    assert len(deals) >= 8


def test_a_long_hand_keeps_its_whole_record():
    batch = BatchEnv({"game": "classic", "max_turns": 400}, 2)
    out = batch.reset()
    for _ in range(700):
        out = batch.step(np.where(out.action_mask[:, 1], 1, 4 + out.action_mask[:, 4:].argmax(1)))
    assert len(okey_env.Game.from_record(batch.game(1).record()).moves) == 700


def test_an_illegal_action_names_its_table_and_steps_none():
    batch = BatchEnv("101", 5, threads=2)
    out = batch.reset()
    actions = out.action_mask.argmax(axis=1)
    out.action_mask[:] = 1
    for bad, error in ((2, IllegalMoveError), (-1, OkeyError), (114, OkeyError)):
        actions[3] = bad
        with pytest.raises(error, match="table 3"):
            batch.step(actions)
    assert [batch.game(table).moves for table in range(5)] == [[]] * 5


@pytest.mark.parametrize(
    "actions",
    [[4, 4], np.zeros((3, 1), int), np.zeros(3), [True] * 3, None, "abc", [[1], [2, 3], 4]],
)
def test_a_wrong_shape_or_dtype_is_refused(actions):
    batch = BatchEnv("classic", 3)
    batch.reset()
    with pytest.raises(OkeyError, match="one integer action for each of the 3 tables"):
        batch.step(actions)


def test_any_integer_dtype_will_do_and_the_actions_are_left_as_given():
    batch = BatchEnv("classic", 3, on_illegal="random")
    batch.reset()
    for dtype in (np.uint8, np.int64):
        actions = np.full(6, 2, dtype)[::2]
        assert batch.step(actions).illegal.all()
        assert actions.tolist() == [2, 2, 2]


def test_misuse_is_explained():
    with pytest.raises(OkeyError, match="call reset"):
        BatchEnv("classic", 1).step([0])
    with pytest.raises(OkeyError, match="tables must be from 1"):
        BatchEnv("classic", 0)
    batch = BatchEnv("classic", 2)
    batch.reset()
    with pytest.raises(OkeyError, match="from 0 to 1, not 2"):
        batch.game(2)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_with_the_same_games(duplicate):
    batch, medium = BatchEnv("101", 6, threads=2, shaping=1.0), okey_agents.load("medium", "101")
    batch.reset()
    for _ in range(20):
        batch.step(medium.actions(batch))
    twin = duplicate(batch)
    for _ in range(60):
        assert_equal(batch.step(medium.actions(batch)), twin.step(medium.actions(twin)))


def test_training_never_sees_the_deals_of_play():
    def deals(**options):
        batch = BatchEnv("classic", 20, **options)
        batch.reset()
        return {batch.game(table).record()["stock"] for table in range(20)}

    assert deals(seed=1) == deals(seed=1)
    assert len(deals(seed=1) | deals(seed=2) | deals(seed=1, purpose="train")) == 60
