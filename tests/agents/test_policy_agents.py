"""The tile net's inputs, and nets as agents."""

import numpy as np
import pytest
import torch

import okey_agents
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.tiles import gathering
from okey_agents.nets.tiles.inputs import TileInputs
from okey_agents.nets.tiles.net import TileNet
from okey_agents.nets.tiles.planes import PLANES
from okey_agents.nets.tiles.table_moves import table_moves
from okey_agents.nets.torch_nets import weights_of
from okey_env import BatchEnv, Encoding, Game
from okey_env.core.actions import FIRST_PLAN
from okey_env.core.tiles import TILES
from okey_env.notation.tiles import tile_names
from okey_eval import evaluate
from positions import position


def observed(rules, steps=50, **options):
    batch, medium = BatchEnv(rules, 16, encoding=2, **options), okey_agents.load("medium", rules)
    batch.reset()
    rows = [batch.step(medium.actions(batch)).observation.copy() for _ in range(steps)]
    return batch.encoding, torch.from_numpy(np.concatenate(rows))


@pytest.mark.parametrize(
    ("rules", "hints"),
    [
        ("classic", True),
        ({"game": "classic", "players": 2, "visible_discards": "top"}, False),
        ("101", True),
        ({"game": "101", "players": 3}, False),
    ],
)
def test_the_inputs_are_alike_compiled_and_in_torch(rules, hints):
    encoding, rows = observed(rules, hints=hints)
    inputs = TileInputs(encoding, with_outs=hints)
    torch.testing.assert_close(inputs.compiled(rows), inputs.in_torch(rows))
    noise = torch.randint(256, rows.shape, generator=torch.Generator().manual_seed(0))
    assert TileNet(encoding)(noise.byte(), None).isfinite().all()


def planes_of(game):
    encoding, view = Encoding(game.rules, hints=False, encoding=2), game.view(game.seat)
    planes, names = np.empty((1, len(PLANES)), np.int64), tile_names(view.indicator_face)
    places = TileInputs(encoding, with_outs=False)._places
    gathering.read_planes(encoding.observe(view)["observation"][None], places, planes)
    return {
        name: " ".join(names[tile] for tile in range(TILES) if mask >> tile & 1)
        for name, mask in zip(PLANES, planes[0].tolist(), strict=True)
    }


def test_the_planes_show_melds_outs_and_what_fits_the_table():
    table = ["B11 B12 B13", "K4 O K6", "R9 Y9 K9"]
    planes = planes_of(position("101", table=table, rack="R1 R2 R3 Y3 B3 K12", opened="runs"))
    assert (planes["in_run"], planes["in_set"]) == ("R1 R2 R3", "R3 Y3 B3")
    assert (planes["loose"], planes["run_outs"], planes["set_outs"]) == ("K12", "R4", "K3")
    assert (planes["playable"], planes["frees_okey"]) == ("B9 B10 K3 K7", "K5")


def test_each_atomic_move_is_described_by_the_tiles_that_it_lays():
    encoding, checked = Encoding("101", "atomic", encoding=2), set()
    table, medium = list(table_moves()), okey_agents.load("medium", "101")
    for seed in range(6):
        game = Game.deal("101", seed=seed)
        while not game.over:
            seen = encoding.observe(view := game.view(game.seat))
            melds = encoding.layout["melds"].of(seen["observation"]).astype(int)
            for move in np.flatnonzero(seen["action_mask"][FIRST_PLAN:]):
                kind, *faces, meld, by_base, by_size = table[move]
                faces[0] += by_base * (melds[meld, 1] - 1) + by_size * (melds[meld, 0] % 16)
                word, *tiles = encoding.moves(view, FIRST_PLAN + move)[0].split()
                if word != "swap" and (word != "add" or "O" not in tiles):
                    names = [
                        tile_names(view.indicator_face)[face] for face in faces if face < TILES
                    ]
                    assert sorted(names) == sorted(tiles[:1] if word == "add" else tiles)
                    checked.add(kind)
            game.play(medium.act(view))
    assert len(checked) >= 6


class ByViews:
    def __init__(self, agent):
        self.act = agent.act


class Recalling(torch.nn.Module):
    """Every byte of the observation, the moves too, bears on its whole-numbered scores."""

    def __init__(self, encoding):
        super().__init__()
        shape, seeded = (encoding.size, encoding.action_count), torch.Generator().manual_seed(0)
        self.weight = torch.nn.Parameter(torch.randint(9, shape, generator=seeded).float())
        self.dropout = torch.nn.Dropout()

    def forward(self, observation, mask):
        return self.dropout(observation.float() @ self.weight % 5)


@pytest.mark.parametrize("sample", [False, True])
@pytest.mark.parametrize(("rules", "actions"), [("classic", "planned"), ("101", "atomic")])
def test_an_outside_net_plays_in_batches_as_it_does_view_by_view(rules, actions, sample):
    encoding = Encoding(rules, actions, encoding=2)
    agent = okey_agents.from_net(net := Recalling(encoding), encoding, sample)
    in_batches, by_views = (evaluate(each, "easy", rules, 8, 3) for each in (agent, ByViews(agent)))
    assert in_batches.edge == by_views.edge and net.training
    assert in_batches.to_dict()["edge_ci95"] == by_views.to_dict()["edge_ci95"]


def test_a_sampling_agent_draws_by_its_probabilities_from_its_seed_and_its_view(tmp_path):
    encoding, view = Encoding(encoding=2), Game.deal("classic", seed=0, starter=0).view(0)
    torch.manual_seed(0)
    net, file = TileNet(encoding), tmp_path / "net.safetensors"
    net.discard.weight.data *= 30
    shape = {"name": "tiles", "options": {}, "actions": "planned", "hints": True}
    Checkpoint("policy", encoding.rules, 2, shape, weights_of(net)).save(file)
    agent, seen = okey_agents.load(f"{file}:sample"), encoding.observe(view)
    drawn = [agent.seeded(seed).decide(view.knowledge)[0] for seed in range(600)]
    mask = torch.tensor(seen["action_mask"] > 0)[None]
    scores = net(torch.tensor(seen["observation"])[None], mask).detach()
    chances = scores.where(mask, -torch.inf).softmax(dim=1)[0].numpy()
    assert 0.12 < chances.max() < 0.9
    np.testing.assert_allclose(np.bincount(drawn, minlength=len(chances)) / 600, chances, atol=0.06)
    again = okey_agents.load(f"{file}:sample", seed=7)
    assert again.decide(view.knowledge)[0] == drawn[7]


def test_what_cannot_be_an_agent_says_why():
    with pytest.raises(okey_agents.AgentError, match="only policy nets take sample"):
        okey_agents.load("champion:sample")
    with pytest.raises(okey_agents.AgentError, match="cannot use this net"):
        okey_agents.from_net(Recalling(Encoding(encoding=2)), Encoding("101", encoding=2))
    diverged = Recalling(encoding := Encoding(encoding=2)).requires_grad_(False)
    next(diverged.parameters()).fill_(torch.nan)
    with pytest.raises(okey_agents.AgentError, match="not numbers"):
        okey_agents.from_net(diverged, encoding)
