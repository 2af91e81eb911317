import pytest

import okey_agents
from command_line import okey
from okey_env import OkeyError
from okey_env.tasks import task_named
from okey_eval import score


def test_medium_has_exactly_zero_and_the_champion_is_level_with_itself():
    assert score("medium", "classic-v1", 16).score == 0
    assert score("champion-2", "classic-raw-v1", 16).edge_champion == 0


def test_the_score_is_the_edge_in_the_tasks_unit_for_a_spec_or_an_object():
    found = okey("score", "random", "--task", "classic-v1", "--hands", 58, "--json").json
    unit = task_named("classic-v1").champion_edge
    assert (found["task"], found["hands"], found["seed"]) == ("classic-v1", 60, 0)
    assert found["score_ci95"] == pytest.approx([each / unit for each in found["edge_ci95"]])
    assert found["score"] == pytest.approx(found["edge"] / unit) and found["score_ci95"][1] < 0
    assert found["edge_champion"] < found["edge_champion_ci95"][1] < 0
    assert (
        score(okey_agents.load("hard"), "classic-v1", 16).edge
        == score("hard", "classic-v1", 16).edge
    )


def test_an_outside_agent_gets_a_seed_that_it_cannot_know():
    first, second = (score("py:test_score:easy", "classic-v1", 4) for _ in range(2))
    assert first.independent and first.seed != second.seed
    assert score("py:test_score:easy", "classic-v1", 4, first.seed) == first


def easy(rules, seed):
    return okey_agents.load("easy", rules, seed)


def test_a_policy_that_sees_or_does_other_things_is_refused():
    with pytest.raises(OkeyError, match='fixes actions as "atomic", and the net of policy-1 has'):
        score("policy-1", "101-raw-v1")
    with pytest.raises(OkeyError, match=r"fixes hints as false, and the net of \w+ has true"):
        score(okey_agents.load("policy-1", "classic"), "classic-raw-v1")
