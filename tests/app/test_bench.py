"""`okey bench` counts what was really played. How fast that is, no test says."""

from dataclasses import replace

import pytest

import okey_env
from command_line import okey
from frozen import stored
from okey_app.bench import environments, libraries
from okey_app.bench.environments import BatchPlay, LoopPlay
from okey_app.bench.figures import Work, in_turns


@pytest.mark.parametrize("game", ["classic", "101"])
def test_a_replay_plays_the_recorded_hands_to_their_ends(game):
    loop = LoopPlay(game, "medium", hands=3)
    last_hand = loop.env.game.record()
    work = loop.replay()
    assert (work.hands, loop.env.game.record()) == (3, last_hand)
    assert work.decisions == sum(map(len, loop.hands))

    batch = BatchPlay(game, "medium", tables=4, steps=100)
    env = okey_env.BatchEnv(game, 4)
    env.reset()
    hands = sum(env.step(actions).done.sum() for actions in batch.actions)
    assert (batch.replay(threads=2).decisions, batch.hands) == (400, hands)


def test_a_raw_task_is_played_with_its_own_actions():
    play = BatchPlay("101-raw-v1", "medium", tables=2, steps=100)
    assert max(actions.max() for actions in play.actions) >= okey_env.Encoding("101").action_count
    assert play.replay().hands == play.hands > 0


def test_two_sides_take_turns_and_one_odd_round_changes_nothing():
    order = []

    def side(name, seconds):
        return lambda: order.append(name) or Work(60, 0, seconds.pop())

    ours, theirs = side("ours", [1, 2, 60, 2, 2]), side("theirs", [3, 6, 6, 6, 1])
    work, base, ratio = in_turns(ours, theirs, 0)
    assert (order, work.rate, base.rate, ratio) == (["ours", "theirs"] * 5, 30, 10, 3)


def test_speeds_are_given_as_multiples_of_the_yardstick(monkeypatch):
    monkeypatch.setattr(environments, "TABLES", 4)
    monkeypatch.setattr(environments, "STEPS", 4)
    monkeypatch.setattr(environments, "_LOOP_HANDS", 1)
    monkeypatch.setattr(libraries, "_OTHERS", ())
    monkeypatch.setattr(libraries, "yardstick", lambda: lambda: Work(1000, 1, 1.0))
    arguments = ("bench", "--only", "Environments, libraries", "--seconds", "0.001")
    now, then = okey(*arguments, "--json").json, stored("bench-1.json")
    figures = now["figures"]
    assert now.keys() >= then.keys() and figures[0].keys() >= then["figures"][0].keys()
    assert len(figures) == 17
    assert all(each["times_yardstick"] == each["value"] / 1000 for each in figures)
    monkeypatch.setattr(libraries, "yardstick", lambda: None)
    shown = okey(*arguments).out
    assert "101-raw-v1, BatchEnv of 4, medium play" in shown and "install the extra" in shown


def test_both_vector_environments_are_timed_on_the_same_play(monkeypatch):
    monkeypatch.setattr(environments, "VECTOR_TABLES", 3)
    ours, sync = (
        environments.RandomLearner(name, "101", 2) for name in ("OkeyVector-v0", "Okey-v0")
    )
    assert replace(ours.play(), seconds=0) == replace(sync.play(), seconds=0)
    assert ours.envs.game(2).record() == sync.envs.call("game")[2].record()


def test_an_unknown_part_is_named():
    refused = okey("bench", "--only", "librarys")
    assert refused.status == 2
    assert 'did you mean "libraries"' in refused.err
