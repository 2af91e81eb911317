"""A net or a learner of one's own may use any of torch, and every learner runs on any device."""

import sys

import numpy as np
import pytest
import torch

import okey_agents
from command_line import okey
from okey_agents.nets.torch_nets import device_of, twin_of
from okey_env import BatchEnv, Game
from okey_eval import evaluate
from okey_eval.process_group import ProcessGroup
from okey_train.config_files import config_of
from okey_train.loop import built_learner, own_torch
from okey_train.state import RunStatus, State, pack_state
from stand_in_device import stand_in_device
from tiny_runs import ROOT, last_weights

MODULE = """
import numpy as np, torch, okey_train
from torch import nn

class Net(nn.Module):
    reads_moves = False

    def __init__(self, encoding):
        super().__init__()
        self.expand = encoding.expand
        self.body = nn.Linear(encoding.expanded_size, 8)
        self.head = nn.Linear(8, encoding.action_count)
        {build}

    def forward(self, observation, mask):
        hidden = self.body(self.expand(observation).to(self.head.weight.dtype)).relu()
        {forward}
        return self.head(hidden)

class Mine(okey_train.Learner):
    def __init__(self, settings, setup):
        super().__init__(settings, setup)
        self.env = self.self_play(8, encoding=2)
        self.net = Net(self.env.encoding)
        body, head = self.net.body.parameters(), self.net.head.parameters()
        self.optimizer = torch.optim.Adam([dict(params=body, lr=1e-4), dict(params=head, lr=0.01)])
        {learner}
        self.out = self.env.reset()

    def update(self, progress):
        mask = torch.tensor(self.out.action_mask > 0)
        scores = self.net(torch.tensor(self.out.observation), mask).float().masked_fill(~mask, -1e9)
        policy = torch.distributions.Categorical(logits=scores)
        self.out = self.env.step((actions := policy.sample()).numpy())
        self.descend(-policy.log_prob(actions).mean(), np.float32(0.02))
        assert np.allclose([group["lr"] for group in self.optimizer.param_groups], [2e-4, 0.02])
        return 8, dict()
"""
USES = {
    "weight norm": {"build": "nn.utils.weight_norm(self.body)"},
    "spectral norm": {"build": "nn.utils.spectral_norm(self.body)"},
    "a parametrization": {"build": "nn.utils.parametrizations.spectral_norm(self.body)"},
    "a kept tensor": {"forward": "self.kept = [hidden]"},
    "bfloat16": {"build": "self.to(torch.bfloat16)"},
    "a lazy layer": {"build": "self.body = nn.LazyLinear(8)"},
    "torch.compile": {
        "build": "self.body = torch.compile(self.body, backend='eager')",
        "learner": "self.net = torch.compile(self.net, backend='eager')",
    },
}
SELECT = (
    "threads = 2\n[select]\ntimes = 1\nhands = 4\nfinal_hands = 4\n[league]\npast_share = 0.3\n"
)
PPO = '[ppo]\nnet = "mine:Net"\nencoding = 2\ntables = 8\nhorizon = 16\nminibatches = 2\n'


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("learner", ["ppo", "mine:Mine"])
@pytest.mark.parametrize("use", USES)
def test_it_trains_resumes_and_plays(use, learner, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    parts = {"build": "", "forward": "", "learner": ""} | USES[use]
    (tmp_path / "mine.py").write_text(MODULE.format(**parts))
    (tmp_path / "run.toml").write_text(f'learner = "{learner}"\n{SELECT}{PPO * (learner == "ppo")}')
    assert okey("train", "run.toml", "--out", "run", "--steps", 1).status == 0
    before = last_weights(tmp_path / "run")
    spec = okey("train", "run.toml", "--out", "run", "--steps", 2, "--resume", "--json").json[
        "agent"
    ]
    assert last_weights(tmp_path / "run")["head.weight"] != before["head.weight"]
    assert evaluate(spec, "easy", "classic", 4, seed=0, workers=1).hands == 4


def test_a_twin_plays_by_its_own_weights_though_a_method_was_compiled():
    net = torch.nn.Linear(2, 1, bias=False)
    net.forward = torch.compile(net.forward, backend="eager")
    (twin := twin_of(net)).weight.data.fill_(3)
    assert twin(torch.ones(2)).item() == 6


SMALL = {"tables": 4, "horizon": 16, "minibatches": 2, "width": 4}
LEARNERS = {
    "ppo": {"ppo": SMALL | {"layers": 2}},
    "atomic": {"rules": "101", "ppo": SMALL | {"actions": "atomic", "hints": False}},
    "candidates": {"ppo": SMALL | {"encoding": 1}},
    "sequence": {"ppo": SMALL | {"net": "sequence", "encoding": 2}},
    "flat": {"ppo": SMALL | {"net": "flat", "encoding": 2}},
    "td": {"learner": "td", "td": {"tables": 4, "minibatches": 1, "minibatch": 8, "hidden": [4]}},
    "imitate": {"learner": "imitate", "imitate": {"minibatches": 1, "minibatch": 8, "hidden": [4]}},
    "the example": {
        "learner": "own_learner:Reinforce",
        "learner_options": {"tables": 4, "moves": 2},
    },
}


@pytest.mark.filterwarnings("ignore:.*copying from a non-meta parameter")
@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_runs_on_another_device(name, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr(
        sys.modules["torch.optim.adam"], "_device_dtype_check_for_fused", lambda _: None
    )
    options = LEARNERS[name]
    if name == "imitate":
        evaluate("easy", "easy", "classic", 8, records=(records := tmp_path / "hands.jsonl"))
        options = options | {"imitate": options["imitate"] | {"records": str(records)}}
    config = config_of(options)
    with stand_in_device() as device, own_torch(config):
        with built_learner(config, ProcessGroup(device)) as learner:
            first = learner.checkpoint().weights
            learner.update(0)
            learner.check_weights()
            saved, second = pack_state(RunStatus(), learner), learner.checkpoint()
            game = Game.deal(config.rules, seed=0)
            assert learner.agent(second).act(game.view(game.seat)) in game.legal_moves()
        with built_learner(config, ProcessGroup(device), State(saved, "saved")) as learner:
            if name in ("ppo", "td"):
                learner.update(0)
            assert device_of(learner.net).type == device
    assert any((first[name] != second.weights[name]).any() for name in first)


@pytest.mark.parametrize(("rules", "hints"), [("classic", True), ("101", True), ("101", False)])
def test_expanding_on_a_device_gives_the_same_floats(rules, hints):
    batch, medium = BatchEnv(rules, 16, encoding=2, hints=hints), okey_agents.load("medium", rules)
    batch.reset()
    played = [batch.step(medium.actions(batch)).observation.copy() for _ in range(40)]
    noise = np.random.default_rng(0).integers(256, size=played[0].shape, dtype=np.uint8)
    rows = np.concatenate([*played, noise])
    with stand_in_device() as device:
        floats = batch.encoding.expand(torch.from_numpy(rows).to(device))
        assert floats.device.type == device
    np.testing.assert_array_equal(floats.inner.numpy(), batch.encoding.expand(rows))
