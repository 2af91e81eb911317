import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import torch

from okey_agents import load
from okey_agents.nets.checkpoint import Checkpoint, CheckpointError, pack
from okey_agents.nets.torch_nets import scores_in_play
from okey_env import Game
from okey_eval import evaluate
from okey_train.config_files import changed, read_config
from okey_train.loop import train
from tiny_runs import ROOT, child_environment

FORMATS = ROOT / "tests" / "formats"
STORED = FORMATS / "checkpoint-1.safetensors"


@pytest.mark.parametrize("stored", [STORED, FORMATS / "checkpoint-encoding-2.safetensors"])
def test_a_checkpoint_of_format_1_still_plays_well(stored):
    assert evaluate(stored, "random", "classic", hands=200).edge_ci95[0] > 1


@pytest.mark.parametrize("inputs", ["1", "features-2"])
@pytest.mark.parametrize("game", ["classic", "101"])
def test_a_value_net_of_format_1_still_plays_well(game, inputs):
    stored = FORMATS / f"value-{game}-{inputs}.safetensors"
    assert evaluate(stored, "easy", game, hands=400).edge_ci95[0] > 0


@pytest.mark.parametrize(
    ("net", "rules", "first_scores"),
    [("flat-atomic", "101", [-0.0857, -0.0568]), ("sequence", "classic", [1.1826, 0.7752, 1.1839])],
)
def test_the_other_kinds_of_policy_net_still_give_their_scores(net, rules, first_scores):
    agent = load(FORMATS / f"checkpoint-{net}.safetensors", rules)
    game, medium = Game.deal(rules, seed=1), load("medium", rules)
    while len((view := game.view(game.seat)).history) < 9:
        game.play(medium.act(view))
    seen = agent.encoding.observe(view)
    mask = torch.from_numpy(seen["action_mask"][None] > 0)
    scores = scores_in_play(agent.policy.net, torch.from_numpy(seen["observation"][None]), mask)
    assert scores[mask][:3].tolist() == pytest.approx(first_scores, abs=1e-4)


def test_a_stored_copy_of_easy_still_errs_as_its_source_does():
    copy = FORMATS / "value-classic-imitated.safetensors"
    assert evaluate(copy, "easy", "classic", hands=2000).edge == pytest.approx(0, abs=0.1)


def test_a_run_of_format_1_still_resumes_from_its_config(tmp_path):
    run = shutil.copytree(FORMATS / "run-1", tmp_path / "run")
    config = changed(read_config(FORMATS / "config-1.toml"), steps=21)
    status = train(config, run, resume=True)
    assert [point.step for point in status.curve] == [0, 20, 21]


@pytest.mark.parametrize("name", ["run-features-2", "run-tiles", "run-dmc"])
def test_a_later_run_still_resumes_from_its_own_folder_alone(name, tmp_path):
    run = shutil.copytree(FORMATS / name, tmp_path / "run")
    status = train(changed(read_config(run / "config.toml"), steps=3), run, resume=True)
    assert [point.step for point in status.curve] == [0, 2, 3]


def test_reading_a_checkpoint_needs_no_torch():
    code = (
        "import sys; from okey_agents.spec import Checkpoint;"
        "assert Checkpoint.read(sys.argv[1]).weights and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, STORED], env=child_environment(), check=True)


def test_a_policy_chooses_the_same_when_the_hidden_tiles_are_dealt_anew():
    agent, game = load(STORED), Game.deal("classic", seed=3)
    while not game.over:
        view = game.view(game.seat)
        assert agent.act(view) == agent.act(Game.from_view(view, seed=1).view(game.seat))
        game.play(agent.act(view))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: b"", "is damaged"),
        (lambda whole: whole[:-1], "is damaged"),
        (lambda whole: whole[:-1] + bytes([whole[-1] ^ 1]), "do not match their checksum"),
        (lambda whole: whole.replace(b"planned", b"plannet"), "do not match their checksum"),
        (lambda whole: b"\x80\x04cos\nsystem\n.", "is not a checkpoint"),
        (lambda whole: safetensors.numpy.save({"w": np.ones(1)}), "not an Okey checkpoint"),
        (lambda whole: pack({"format": 2}, {}), "has format 2"),
        (lambda whole: pack({}, {}), "is not a net's checkpoint"),
    ],
)
def test_a_damaged_or_foreign_file_says_so(damage, message, tmp_path):
    path = tmp_path / "bad.safetensors"
    path.write_bytes(damage(STORED.read_bytes()))
    with pytest.raises(CheckpointError, match=f"bad.safetensors.*{message}"):
        load(path)


@pytest.mark.parametrize(
    ("fields", "shape", "message"),
    [
        ({"input_version": 3}, {}, "trained on encoding 3"),
        ({"kind": "forest"}, {}, "which this release cannot play"),
        ({"weights": {"w": np.array([np.nan])}}, {}, "not numbers"),
        ({}, {"hints": False}, "does not fit this net and its encoding"),
        ({}, {"options": {"width": 10**6}}, "does not fit this net"),
        ({}, {"options": {"layers": 10**9}}, "more than 64 layers"),
        ({}, {"options": None}, "cannot build the net"),
    ],
)
def test_weights_that_do_not_fit_are_refused(fields, shape, message, tmp_path):
    stored = Checkpoint.read(STORED)
    replace(stored, net=stored.net | shape, **fields).save(tmp_path / "best.safetensors")
    with pytest.raises(CheckpointError, match=message):
        load(tmp_path)


def test_a_value_net_of_a_later_release_is_refused_for_its_features(tmp_path):
    stored = Checkpoint.read(FORMATS / "value-classic-1.safetensors")
    replace(stored, input_version=99).save(tmp_path / "best.safetensors")
    with pytest.raises(CheckpointError, match="on features 99, and this release has features 1"):
        load(tmp_path)


def test_a_checkpoint_is_for_one_game():
    with pytest.raises(CheckpointError, match="game classic, and these rules are for 101"):
        load(STORED, "101")


def test_a_missing_checkpoint_is_named(tmp_path):
    with pytest.raises(CheckpointError, match="a folder without a checkpoint"):
        load(str(tmp_path))
    with pytest.raises(CheckpointError, match="no such checkpoint"):
        load("runs/none")
