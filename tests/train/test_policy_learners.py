import sys

import numpy as np
import pytest
import torch

import okey_agents
from command_line import okey
from okey_agents.nets.candidates import CandidateNet
from okey_agents.nets.checkpoint import Checkpoint, CheckpointError
from okey_env import BatchEnv
from okey_env.core.moves import TAKE
from okey_env.errors import OkeyError
from okey_eval import evaluate
from okey_train.config_files import on_task, read_config, with_keys
from okey_train.learners.policy.actor import Timestep, advantages_of, with_choices
from okey_train.loop import built_learner, own_torch, train
from tiny_runs import tiny, tiny_file

SMALL = {"tables": 64, "horizon": 48, "minibatches": 12, "width": 16, "learning_rate": 0.01}
OWN_NET = """
import torch
from okey_agents.nets.policy import load_policy

class Net(torch.nn.Module):
    def __init__(self, encoding, scale=1.0):
        super().__init__()
        self.layer, self.scale = torch.nn.Linear(encoding.size, encoding.action_count), scale

    def forward(self, observation, mask):
        return self.scale * self.layer(observation)

def make(rules, seed):
    return load_policy("run", rules, seed, Net)
"""


def moment(seat, value, rewards=(0, 0), done=False):
    """At one table of two. A seat of None stands for a forced move."""
    seats = np.array([] if seat is None else [seat], int)
    values = np.full(len(seats), value, np.float32)
    return Timestep(seats * 0, seats, values, np.array([rewards], np.float32), np.array([done]))


def test_a_transition_runs_to_the_seats_own_next_choice_and_gathers_its_rewards():
    hand = [
        moment(0, 1.0, rewards=(0.5, 0)),
        moment(1, 2.0),
        moment(None, 0, rewards=(0.25, 0)),
        moment(0, 3.0, rewards=(10, -10), done=True),
    ]
    next_hand = [moment(1, 4.0), moment(1, 6.0)]
    advantages = advantages_of(hand + next_hand, discount=1, gae_lambda=0.5)
    last_of_seat_0 = 10 - 3
    first_of_seat_0 = 0.5 + 0.25 + 3 - 1 + 0.5 * last_of_seat_0
    np.testing.assert_array_equal(advantages, [first_of_seat_0, -10 - 2, last_of_seat_0, 2, np.nan])
    returns = advantages_of(hand + next_hand, discount=1, gae_lambda=None)
    np.testing.assert_array_equal(returns, [10.75 - 1, -10 - 2, 10 - 3, np.nan, np.nan])


@pytest.mark.parametrize("gae_lambda", [0, None])
def test_a_choice_that_waits_for_its_outcome_gets_the_same_advantage_later(gae_lambda):
    random = np.random.default_rng(0)
    moments = [
        moment(seat, value, rewards, done)
        for seat, value, rewards, done in zip(
            random.choice([0, 1, None], 60),
            random.integers(9, size=60),
            random.integers(9, size=(60, 2)),
            np.arange(60) % 15 == 14,
            strict=True,
        )
    ]
    waiting, found = [], []
    for first in range(0, 60, 4):
        advantages = advantages_of(waiting := waiting + moments[first : first + 4], 1, gae_lambda)
        found += advantages[~np.isnan(advantages)].tolist()
        waiting = with_choices(waiting, np.isnan(advantages))
    assert not waiting and sorted(found) == sorted(advantages_of(moments, 1, gae_lambda))


@pytest.mark.parametrize(
    ("rules", "options", "steps", "hands"),
    [
        ("classic", {}, 6, 400),
        ("classic", {"encoding": 1}, 6, 400),
        ("101", {"encoding": 2}, 8, 400),
        ("classic", {"hints": False, "shaping": 4.0, "encoding": 2}, 12, 400),
        ("101", {"actions": "atomic", "encoding": 2}, 8, 120),
    ],
    ids=["classic", "encoding 1", "101", "no hints", "atomic"],
)
def test_ppo_learns(rules, options, steps, hands):
    assert_learns(tiny(rules=rules, ppo=SMALL | options), steps, hands)


@pytest.mark.parametrize("name", ["mmd", "dmc"])
def test_the_other_reference_learners_learn(name):
    config = on_task(read_config(name), "101-v1")
    sizes = [f"{config.learner}.{key}={value}" for key, value in SMALL.items()]
    assert_learns(with_keys(config, sizes), steps=8, hands=400)


def assert_learns(config, steps, hands):
    with own_torch(config), built_learner(config) as learner:
        agents = [learner.agent(learner.checkpoint())]
        for _ in range(steps):
            learner.update(0)
        agents.append(learner.agent(learner.checkpoint()))
    before, after = (evaluate(agent, "random", config.rules, hands) for agent in agents)
    assert after.edge_ci95[0] > max(before.edge_ci95[1], 0)


def test_mirror_descent_stays_nearer_to_the_policy_that_played_the_higher_its_proximity():
    def divergence(proximity):
        config = tiny(ppo=SMALL | {"proximity": proximity, "clip": 1000.0}, league={})
        with own_torch(config), built_learner(config) as learner:
            return sum(learner.update(0)[1]["policy/kl"] for _ in range(2))

    assert divergence(10.0) < divergence(0.0) / 2


@pytest.mark.parametrize(
    ("rules", "options"),
    [
        ({"game": "classic", "players": 2}, {"net": "flat", "epochs": 2, "encoding": 2}),
        ({"game": "101", "players": 3, "visible_discards": "top"}, {"hints": False}),
        ("team101", {"actions": "atomic", "hints": False, "reward": "win"}),
    ],
)
def test_any_table_trains_with_a_league_and_gives_an_agent(rules, options, tmp_path):
    train(tiny(rules=rules, steps=2, ppo=options, select={"hands": 2, "final_hands": 2}), tmp_path)
    assert evaluate(tmp_path, "easy", rules, hands=2).hands >= 2


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_take_is_described_by_the_tile_that_was_just_discarded(players):
    batch = BatchEnv({"game": "classic", "players": players}, tables=8)
    net, out = CandidateNet(batch.encoding), batch.reset()
    discards = batch.encoding.action_layout["discard"]
    for _ in range(6):
        tiles = discards.of(out.action_mask).argmax(axis=1)
        out = batch.step(discards.offset + tiles)
        assert out.action_mask[:, TAKE].all()
        assert net._on_offer(torch.from_numpy(out.observation)).tolist() == tiles.tolist()
        out = batch.step(np.zeros(8, int))


def test_a_net_of_ones_own_trains_but_its_checkpoint_never_imports_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "own_net.py").write_text(OWN_NET)
    config = tiny_file(tmp_path, ppo={"net": "own_net:Net", "net_options": {"scale": 0.5}})
    assert okey("train", config, "--out", "run").status == 0
    assert Checkpoint.read("run").net["options"] == {"scale": 0.5}
    del sys.modules["own_net"]
    with pytest.raises(CheckpointError, match="never causes an import"):
        okey_agents.load("run")
    assert "own_net" not in sys.modules
    assert okey("eval", "py:own_net:make", "easy", "--hands", 4, "--json").json["hands"] == 4
    by_factory, by_run = (
        evaluate(spec, "easy", "classic", 4, seed=0).edge
        for spec in ("py:own_net:make", "py:okey_train:load_run:run")
    )
    assert by_factory == by_run


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"net": "candidate"}, 'did you mean "candidates"'),
        ({"net": "no_such_module:Net"}, "cannot import the net no_such_module:Net"),
        ({"net_options": {"depth": 3}}, "unexpected keyword argument 'depth'"),
        ({"minibatches": 1000}, "too few for 1000 minibatches"),
        ({"learning_rate": 1e30}, "diverged"),
    ],
)
def test_settings_that_cannot_work_say_why(options, message, tmp_path):
    with pytest.raises(OkeyError, match=message):
        train(tiny(ppo=options), tmp_path)


@pytest.mark.parametrize(
    ("rules", "options"),
    [("classic", {}), ("101", {}), ("101", {"actions": "atomic", "hints": False})],
)
def test_candidates_get_their_own_tiles_hints_alike_compiled_and_in_torch(rules, options):
    batch = BatchEnv(rules, tables=16, encoding=2, **options)
    code, medium, out = batch.encoding, okey_agents.load("medium", rules), batch.reset()
    net, discards = CandidateNet(code), code.action_layout["discard"]
    for _ in range(40):
        out = batch.step(medium.actions(batch))
        given = torch.from_numpy(out.observation), torch.from_numpy(out.action_mask > 0)
        rows, actions, features = compiled = net._compiled(*given)
        torch.testing.assert_close(compiled, net._gathered(*given))
        if code.hints:
            # The first hint, `spare`, follows the faces around the tile and the take's hints.
            spare = code.expanded_layout["discard_hints"].of(code.expand(given[0]))[..., 0]
            place, tiles = 16 + code.layout["take_hints"].size, actions - discards.offset
            chosen = (tiles >= 0) & (tiles < discards.size)
            assert torch.equal(features[chosen, place], 4 * spare[rows[chosen], tiles[chosen]] - 1)


def test_a_sequence_net_plays_a_view_as_it_would_in_its_environment(tmp_path):
    options = {"encoding": 2, "net": "sequence", "net_options": {"window": 8}}
    train(tiny(rules="101", steps=2, ppo=options, select={"hands": 2, "final_hands": 2}), tmp_path)
    agent, batch = okey_agents.load(tmp_path, "101"), BatchEnv("101", tables=4, encoding=2)
    net, code, out = agent.policy.net, batch.encoding, batch.reset()
    for _ in range(50):
        observation, mask = torch.tensor(out.observation), torch.tensor(out.action_mask > 0)
        scores = net(observation, mask).detach()
        actions = scores.where(mask, -torch.inf).argmax(dim=1).numpy()
        game = batch.game(0)
        for move in code.moves(game.view(game.seat), actions[0]):
            assert agent.act(game.view(game.seat)) == move
            game.play(move)
        out = batch.step(actions)
    code.layout["move_tiles"].of(observation)[:] = 0
    assert not torch.equal(net(observation, mask), scores)


def test_ppo_trains_on_whole_matches_for_their_win(tmp_path):
    ppo = {"encoding": 2, "episode": "match", "reward": "win", "shaping": 0.0, "horizon": 128}
    config = tiny(rules={"game": "101", "hands": 2}, ppo=ppo)
    with own_torch(config), built_learner(config) as learner:
        learner.update(0)
        assert learner.env.tables.column("hand").max() == 1
    assert train(config, tmp_path).is_settled
