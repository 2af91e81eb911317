"""`OkeyVector-v0` gives what `SyncVectorEnv` gives over `Okey-v0`."""

import pickle
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.wrappers import vector as wrappers

from driving import random_actions
from okey_agents.sb3 import as_vec_env
from okey_env import Game, IllegalMoveError, OkeyError

TABLES = 3
ELIMINATION = {"game": "classic", "start_points": 3, "at_limit": "eliminate", "max_turns": 60}


def native(tables=TABLES, **options):
    return gymnasium.make_vec("okey_env:OkeyVector-v0", tables, **options)


def both(mode="NextStep", **options):
    modes = {"autoreset_mode": mode}
    sync = gymnasium.make_vec("okey_env:Okey-v0", TABLES, vector_kwargs=modes, **options)
    return native(**modes, **options), sync


def agree(ours, theirs):
    assert data_equivalence(ours, theirs, exact=True)
    return ours


def play(envs, sync, steps, masked=True):
    """Return the number of episodes that ended."""
    rng, ended = np.random.default_rng(0), 0
    for _ in range(steps):
        masks = np.stack(agree(envs.call("action_masks"), sync.call("action_masks")))
        actions = random_actions(rng, masks if masked else np.ones_like(masks))
        _, _, terminated, truncated, _ = agree(envs.step(actions), sync.step(actions))
        ended += (terminated | truncated).sum()
    return ended


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({"flat": True, "shaping": 8}, 90),
        ({"rules": "101", "encoding": 2, "opponents": ["easy", "random"], "shaping": 1}, 50),
        ({"rules": "team101", "actions": "atomic", "partner": "hard", "seat": 2}, 40),
        ({"rules": ELIMINATION, "episode": "match", "encoding": 2, "shaping": 1}, 250),
        ({"rules": {"game": "classic", "max_turns": 2}, "opponents": "champion@0.3"}, 20),
        ({"rules": {"game": "101", "max_turns": 3}, "mode": "SameStep", "reward": "win"}, 20),
        ({"rules": {"game": "classic", "max_turns": 9}, "opponents": "champion"}, 20),
    ],
    ids=["classic", "101", "atomic", "match", "ends before a move", "same step", "champion"],
)
def test_it_steps_as_separate_environments_do(options, steps):
    envs, sync = both(**options)
    assert (envs.observation_space, envs.action_space) == (
        sync.observation_space,
        sync.action_space,
    )
    agree(envs.reset(seed=5), sync.reset(seed=5))
    agree(envs.call("state"), sync.call("state"))
    assert play(envs, sync, steps) >= TABLES
    agree(envs.reset(), sync.reset())
    assert envs.get_attr("seat") == sync.get_attr("seat")


def test_illegal_actions_are_replaced_alike():
    envs, sync = both(on_illegal="random", opponents="random")
    agree(envs.reset(seed=[9, 4, 4]), sync.reset(seed=[9, 4, 4]))
    play(envs, sync, 20, masked=False)


def test_a_python_opponent_gets_each_tables_seed(tmp_path, monkeypatch):
    (tmp_path / "seeded_bot.py").write_text(
        "class Bot:\n"
        "    def __init__(self, rules, seed): self.seed = seed\n"
        "    def act(self, view): return view.legal[self.seed % len(view.legal)]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    envs, sync = both(opponents=["py:seeded_bot:Bot", "easy"], render_mode="ansi")
    agree(envs.reset(seed=1), sync.reset(seed=1))
    play(envs, sync, 6)
    assert envs.render() == sync.render()


def test_some_tables_are_reset_to_a_recorded_position():
    envs, sync = both(encoding=2)
    agree(envs.reset(seed=0), sync.reset(seed=0))
    game = Game.deal("classic", seed=3)
    for _ in range(5):
        game.play(game.legal_moves()[0])
    options = {"reset_mask": np.array([True, False, True]), "record": game.record()}
    agree(envs.reset(options=options), sync.reset(options=dict(options)))
    play(envs, sync, 4)


def test_a_refused_step_plays_nothing_and_a_pickled_copy_goes_on_alike():
    envs = native(flat=True)
    with pytest.raises(OkeyError, match=r"call reset\(\) first"):
        envs.step([0] * TABLES)
    envs.reset(seed=0)
    copy, actions = pickle.loads(pickle.dumps(envs)), envs.action_masks().argmax(axis=1)
    with pytest.raises(IllegalMoveError, match="table 2"):
        envs.step([*actions[:2], 2])
    with pytest.raises(OkeyError, match="one integer action for each of the 3 tables"):
        envs.step(actions[:2])
    agree(envs.reset(seed=1), copy.reset(seed=1))
    play(envs, copy, 5)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_stable_baselines_gets_what_its_own_vector_environment_gives(mode):
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import DummyVecEnv

    options = {"rules": {"game": "classic", "max_turns": 12}, "flat": True}
    ours = as_vec_env(native(autoreset_mode=mode, **options))
    theirs = DummyVecEnv([lambda: gymnasium.make("okey_env:Okey-v0", **options)] * TABLES)
    for envs in (ours, theirs):
        envs.seed(7)
    agree(ours.reset(), theirs.reset())
    for _ in range(15):
        actions = np.stack(ours.env_method("action_masks")).argmax(axis=1)
        agree(ours.step(actions), theirs.step(actions))
    assert MaskablePPO("MlpPolicy", ours, n_steps=8, batch_size=24).learn(24).num_timesteps == 24


def test_each_table_of_the_adapter_takes_its_own_options():
    from stable_baselines3.common.vec_env import DummyVecEnv

    ours = as_vec_env(native(flat=True))
    theirs = DummyVecEnv([lambda: gymnasium.make("okey_env:Okey-v0", flat=True)] * TABLES)
    first, last = ({"record": Game.deal("classic", seed=seed).record()} for seed in (1, 2))
    for envs in (ours, theirs):
        envs.seed(7)
        envs.set_options([first, {}, last])
    agree(ours.reset(), theirs.reset())
    agree(ours.reset_infos, theirs.reset_infos)
    agree(ours.env_method("action_masks", indices=1), theirs.env_method("action_masks", indices=1))


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("as_list", [False, True])
def test_the_adapter_passes_on_what_wrappers_add_to_the_infos(mode, as_list):
    envs = wrappers.RecordEpisodeStatistics(native(autoreset_mode=mode, flat=True))
    ours, ends = as_vec_env(wrappers.DictInfoToList(envs) if as_list else envs), 0
    ours.seed(1)
    ours.reset()
    lengths = np.zeros(TABLES, int)
    for _ in range(40):
        _, rewards, done, infos = ours.step(ours.env_method("action_masks").argmax(axis=1))
        lengths += 1
        assert ["episode" in info for info in infos] == done.tolist()
        for table in np.flatnonzero(done):
            episode, ends = infos[table]["episode"], ends + 1
            assert (episode["r"], episode["l"]) == (pytest.approx(rewards[table]), lengths[table])
            lengths[table] = 0
    assert ours.get_attr("episode_count") == [ends] * TABLES and ends > TABLES


def test_the_adapter_refuses_wrappers_that_cannot_work():
    with pytest.raises(OkeyError, match=r"NormalizeObservation.*VecNormalize"):
        as_vec_env(wrappers.ClipReward(wrappers.NormalizeObservation(native(flat=True)), 0, 1))
    with pytest.raises(OkeyError, match=r"NormalizeReward.*SameStep"):
        as_vec_env(wrappers.NormalizeReward(native()))
    assert as_vec_env(wrappers.NormalizeReward(native(autoreset_mode="SameStep"))).reset()


def test_the_adapter_says_what_is_missing(monkeypatch):
    from okey_agents import sb3

    sb3._adapter_type.cache_clear()
    monkeypatch.setitem(sys.modules, "stable_baselines3.common.vec_env", None)
    with pytest.raises(OkeyError, match="needs Stable-Baselines3"):
        as_vec_env(native())
