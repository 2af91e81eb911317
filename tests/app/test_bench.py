"""`okey bench` counts what was really played. How fast that is, no test says."""

from dataclasses import replace

import pytest

import okey_env
from command_line import okey
from okey_app.bench import environments, libraries, report
from okey_app.bench.environments import BatchPlay, LoopPlay
from okey_app.bench.figures import DECISIONS, Figure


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


def test_speeds_are_given_as_multiples_of_the_yardstick(monkeypatch):
    monkeypatch.setattr(environments, "TABLES", 4)
    monkeypatch.setattr(environments, "_LOOP_HANDS", 1)
    yardstick = Figure(libraries.YARDSTICK, 1000.0, DECISIONS, comparable=True)
    monkeypatch.setitem(report.PARTS, "libraries", lambda _: [yardstick])
    arguments = ("bench", "--only", "Environments, libraries", "--seconds", "0.001")
    figures = okey(*arguments, "--json").json["figures"]
    assert len(figures) == 13
    assert all(each["times_yardstick"] == each["value"] / 1000 for each in figures)
    assert "101, BatchEnv of 4, medium play, encoding 2" in okey(*arguments).out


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
