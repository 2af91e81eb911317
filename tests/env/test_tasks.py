import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest

from okey_env import TASKS, BatchEnv, Encoding, OkeyError, Rules, env

FIXED = {
    "classic-v1": ("classic", "planned", True),
    "classic-raw-v1": ("classic", "planned", False),
    "101-v1": ("101", "planned", True),
    "101-raw-v1": ("101", "atomic", False),
    "team101-v1": ("team101", "planned", True),
    "duel101-v1": ({"game": "101", "players": 2}, "planned", True),
}
MAKERS = {
    "Encoding": lambda **options: Encoding(**options),
    "env": lambda **options: env(**options).encoding,
    "registered": lambda **options: (
        pettingzoo.make("aec", "okey_env/okey-v0", **options).unwrapped.encoding
    ),
    "BatchEnv": lambda **options: BatchEnv(tables=1, **options).encoding,
    "Okey-v0": lambda **options: gymnasium.make("Okey-v0", **options).unwrapped.encoding,
    "vector": lambda **options: gymnasium.make_vec("OkeyVector-v0", 2, **options).encoding,
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_every_environment_takes_every_task(make):
    assert tuple(FIXED) == TASKS
    for task, (rules, actions, hints) in FIXED.items():
        for agreeing in ({}, {"rules": rules, "hints": hints, "encoding": 2}):
            made = make(task=task, **agreeing)
            assert (made.rules, made.actions) == (Rules.from_dict(rules), actions)
            assert (made.hints, made.version) == (hints, 2)


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_an_option_that_contradicts_the_task_is_refused_though_it_is_the_default(make):
    defaults = {"rules": "classic", "actions": "planned", "hints": True, "encoding": 1}
    for name, value in (*defaults.items(), ("episode", "match"), ("reward", "win")):
        with pytest.raises(OkeyError, match=f"101-raw-v1 fixes {name} as"):
            make(task="101-raw-v1", **{name: value})


def test_rules_given_by_place_are_checked_too():
    assert env("101", task="101-v1").task == "101-v1"
    for make in (env, BatchEnv, Encoding):
        with pytest.raises(OkeyError, match="players=2"):
            make("101", task="duel101-v1")


def test_a_task_is_named_as_people_type_it():
    assert Encoding(task=" Classic_Raw-V1").task == "classic-raw-v1"
    with pytest.raises(OkeyError, match='did you mean "101-v1"'):
        env(task="101-v2")
    with pytest.raises(OkeyError, match="the tasks are classic-v1"):
        env(task=101)


def test_a_task_leaves_the_ways_of_training_free():
    free = {"tables": 2, "shaping": 1.0, "reward_scale": 1, "on_illegal": "random"}
    batch = pickle.loads(pickle.dumps(BatchEnv(task="101-v1", **free)))
    same = BatchEnv("101", encoding=2, **free)
    assert np.array_equal(batch.reset().observation, same.reset().observation)


def test_a_contradiction_can_be_reported_by_another_process():
    with pytest.raises(OkeyError) as refused:
        Encoding(task="101-v1", hints=False)
    received = pickle.loads(pickle.dumps(refused.value))
    assert (str(received), received.option) == (str(refused.value), "hints")
