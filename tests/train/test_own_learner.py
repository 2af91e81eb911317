"""A `module:Class` learner gets the run's folder, resuming, curves and the league."""

import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import okey_agents
from command_line import okey
from driving import random_actions
from okey_agents.nets.checkpoint import Checkpoint, CheckpointError
from okey_env import Rules
from okey_eval import evaluate
from okey_train.league import League, LeagueSettings, SelfPlayEnv
from okey_train.state import RunStatus, State, pack_state
from tiny_runs import ROOT, state_of

SMALL = [f"--set={key}" for key in ("select.hands=8", "select.final_hands=8", "select.times=1")]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("own_learner.py", "own_learner.toml"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.delitem(sys.modules, "own_learner", raising=False)
    return tmp_path


def test_the_example_learns_resumes_and_says_how_it_is_loaded(folder):
    assert len((folder / "own_learner.py").read_text().splitlines()) < 100
    keys = ("--set=league.past_share=0.25", "--set=learner_options.tables=128")
    command = ("train", "own_learner.toml", "--out", "run", *SMALL, *keys)
    assert "As an agent, py:okey_train:load_run:run plays" in okey(*command, "--steps", 3).out
    spec = okey(*command, "--steps", 8, "--resume", "--json").json["agent"]
    assert len(state_of(folder / "run").past_selves) == 1
    assert b"reward" in b"".join(file.read_bytes() for file in (folder / "run/curves").iterdir())
    before, after = (
        evaluate(f"{spec}/checkpoints/step-000000{step}.safetensors", "random", "classic", 100)
        for step in (0, 8)
    )
    assert after.edge_ci95[0] > max(before.edge_ci95[1], 1)

    again = ("train", "own_learner.toml", "--out", "next", *SMALL, "--start-from", "run")
    assert okey(*again, "--steps", 1).status == 0
    start = Checkpoint.read("next/checkpoints/step-0000000.safetensors")
    assert np.array_equal(start.weights["end.weight"], Checkpoint.read("run").weights["end.weight"])

    del sys.modules["own_learner"]
    with pytest.raises(CheckpointError, match="load it as py:okey_train:load_run:run"):
        okey_agents.load("run")
    assert okey("plot", "run", "--out", "run.svg").status == 0
    assert "own_learner" not in sys.modules


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('learner = "nowhere:Learner"', "cannot import the learner nowhere:Learner"),
        ('learner = "own_learner:Net"', "must be a subclass of okey_train.Learner"),
        ('learner = "bare:Bare"', "the __init__ of Bare must set self.net"),
        ('learner = "own_learner:Reinforce"\n[learner_options]\ntable = 2', 'mean "tables"'),
        ('learner = "own_learner:Reinforce"\n[ppo]\ntables = 2', "line 2: [ppo] is unused"),
        ("[learner_options]\ntables = 2", 'write learner = "module:Class"'),
    ],
)
def test_a_learner_that_cannot_be_used_says_why(config, cause, folder):
    (folder / "bare.py").write_text(
        "import okey_train\nclass Bare(okey_train.Learner):\n    def update(self, progress): ...\n"
    )
    (folder / "bad.toml").write_text(config)
    outcome = okey("train", "bad.toml", "--out", "run")
    assert outcome.status == 2 and cause in outcome.err
    assert not (folder / "run" / "config.toml").exists()


def test_the_learner_is_asked_only_for_its_own_seats_and_gets_every_hands_rewards():
    league = League(LeagueSettings(agents_share=0.5), Rules.preset("101"), seed=0)
    env, rng = SelfPlayEnv(league, 8, seed=0, encoding=2), np.random.default_rng(0)
    out, hands = env.reset(), np.zeros(8)
    for _ in range(60):
        assert out.seat[:4].tolist() == [0, 1, 2, 3]
        for table in (1, 6):
            seen = env.encoding.observe(env.game(table).view(out.seat[table]))
            assert np.array_equal(seen["observation"], out.observation[table])
        out = env.step(random_actions(rng, out.action_mask))
        edges = (out.scores.sum(axis=1, keepdims=True) - 4 * out.scores) / 3
        np.testing.assert_allclose(out.rewards * 101, edges, atol=1e-3)
        assert np.array_equal(out.scores.any(axis=1), out.done)
        hands += out.done
    assert hands[:4].min() > hands[4:].max() > 0


@pytest.mark.parametrize("edit", [{"out_features": 3}, {"out_features": 2, "bias": False}])
def test_a_net_that_was_edited_since_the_last_save_is_refused(edit):
    def learner(**shape):
        net = torch.nn.Linear(2, **shape)
        setup = SimpleNamespace(league=SimpleNamespace(past=[]), start=None)
        return SimpleNamespace(net=net, optimizer=torch.optim.Adam(net.parameters()), setup=setup)

    state = State(pack_state(RunStatus(), learner(out_features=2)), "the state")
    with pytest.raises(CheckpointError, match="the state does not fit the net"):
        state.restore(learner(**edit))
