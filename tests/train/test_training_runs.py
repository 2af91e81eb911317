import errno
import os
import shutil
import signal
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

from command_line import okey
from okey_agents.nets.checkpoint import Checkpoint, pack, unpack
from okey_env.errors import OkeyError
from okey_train import loop, selection
from okey_train.config_files import changed
from okey_train.loop import built_learner, train
from okey_train.run_folder import RunFolder
from okey_train.state import pack_state
from processes import has_gone
from tiny_runs import ROOT, last_weights, state_of, tiny, tiny_file

QUICK = [f"--set={key}" for key in ("select.hands=4", "select.final_hands=4", "ppo.tables=8")]


def curve_steps(run, tag):
    events = EventAccumulator(str(run / "curves"))
    return [point.step for point in events.Reload().Tensors(tag)]


def test_one_seed_and_number_of_steps_give_the_same_weights(tmp_path):
    generator = torch.get_rng_state()
    for name, seed in (("a", 1), ("b", 1), ("other", 2)):
        train(tiny(seed=seed), tmp_path / name)
    assert last_weights(tmp_path / "a") == last_weights(tmp_path / "b")
    assert last_weights(tmp_path / "a") != last_weights(tmp_path / "other")
    assert torch.equal(generator, torch.get_rng_state())


def test_a_run_is_an_agent_and_has_its_curves(tmp_path):
    run = tmp_path / "run"
    report = okey("train", tiny_file(tmp_path), "--out", run, "--json").json
    assert report["complete"] and report["step"] == 3
    assert Checkpoint.read(run).training["step"] == report["best_step"]
    assert okey("eval", run, "easy", "--hands", 8, "--json").json["hands"] == 8
    assert curve_steps(run, "edge/medium") == [0, report["decisions"]]
    for tag in ("loss/policy", "loss/value", "policy/entropy", "speed/decisions_a_second"):
        assert len(curve_steps(run, tag)) == 3


def test_a_timed_run_stops_by_itself(tmp_path):
    status = train(tiny(steps=None, minutes=0.002), tmp_path)
    assert status.is_settled and status.seconds >= 0.12


def test_nothing_is_written_over(tmp_path):
    config, run = tiny_file(tmp_path), tmp_path / "run"
    assert okey("train", config, "--out", run).status == 0
    before = (run / "state.safetensors").read_bytes()
    assert "add --resume" in okey("train", config, "--out", run).err
    assert (
        "seed was 0, and is now 5"
        in okey("train", config, "--out", run, "--resume", "--seed", 5).err
    )
    assert "is not empty" in okey("train", config, "--out", tmp_path, "--resume").err
    assert "is a file" in okey("train", config, "--out", config).err
    assert okey("train", config, "--out", run, "--resume").status == 0
    assert (run / "state.safetensors").read_bytes() == before


def test_two_trainers_cannot_share_a_folder(tmp_path):
    with RunFolder(tmp_path).claimed(tiny(), resume=False):
        with pytest.raises(OkeyError, match="another process is training"):
            train(tiny(), tmp_path, resume=True)


def test_a_resume_restores_the_net_the_optimiser_and_the_league(tmp_path):
    train(tiny(), tmp_path)
    state = state_of(tmp_path)
    with built_learner(tiny(), state=state) as learner:
        assert len(learner.setup.league.past) == 3
        assert learner.optimizer.param_groups[0]["step"] == 6 and learner.optimizer.state
        assert pack_state(state.status, learner) == (tmp_path / "state.safetensors").read_bytes()


def test_a_resume_keeps_what_the_command_line_set_and_may_lengthen_the_run(tmp_path):
    begin = ("train", tiny_file(tmp_path), "--out", tmp_path / "run", "--json")
    assert okey(*begin, "--seed", 7, "--steps", 1).json["step"] == 1
    assert okey(*begin, "--resume").json["step"] == 1
    assert okey(*begin, "--resume", "--steps", 2).json["step"] == 2


def test_ctrl_c_saves_and_stops(tmp_path):
    def interrupt(status):
        if status.step == 2 and len(status.curve) == 1:
            signal.raise_signal(signal.SIGINT)

    stopped = train(tiny(steps=5), tmp_path, watch=interrupt)
    assert not stopped.is_settled and state_of(tmp_path).status.step == 3
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert train(tiny(steps=5), tmp_path, resume=True).step == 5


def test_a_second_ctrl_c_stops_at_once_and_the_last_save_stands(tmp_path, monkeypatch):
    def interrupt_twice(status):
        for _ in range(2 * (status.step == 1)):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(loop, "_ECHO_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(tiny(), tmp_path, watch=interrupt_twice)
    assert state_of(tmp_path).status.step == 0


@pytest.mark.filterwarnings("ignore:cannot update|the earlier")
@pytest.mark.parametrize("writes", range(9))
def test_a_run_goes_on_whichever_write_found_the_disk_full(writes, tmp_path, monkeypatch):
    room = iter(range(writes))

    def sync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    config = tiny(steps=2, select={"times": 2, "hands": 4})
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", sync)
        train(config, tmp_path)
    status = train(config, tmp_path, resume=True)
    assert [point.step for point in status.curve] == [0, 1, 2]
    assert Checkpoint.read(tmp_path).training["step"] == status.best.step
    assert len(curve_steps(tmp_path, "loss/value")) == 2


def test_a_killed_run_goes_on_from_its_last_save(tmp_path, warm_child):
    config, run = tiny_file(tmp_path, steps=100_000, save_seconds=0.001), tmp_path / "run"
    with warm_child("okey_app", "train", config, "--out", run, cwd=tmp_path) as child:
        while not (run / "state.safetensors").exists() or state_of(run).status.step < 3:
            assert not has_gone(child.pid), child.wait()
            time.sleep(0.05)
        child.kill()
    saved = state_of(run).status.step
    outcome = okey("train", config, "--out", run, "--resume", "--steps", saved + 2, "--json")
    assert f"Resuming from step {saved}" in outcome.err and outcome.json["step"] == saved + 2
    steps = curve_steps(run, "loss/value")
    assert steps == sorted(set(steps)) and len(steps) == saved + 2


@pytest.mark.parametrize("length", [0, 500])
def test_a_damaged_state_is_refused_and_kept(length, tmp_path):
    train(tiny(steps=1), tmp_path)
    state = tmp_path / "state.safetensors"
    state.write_bytes(state.read_bytes()[:length])
    with pytest.raises(OkeyError, match=r"state\.safetensors is damaged"):
        train(tiny(), tmp_path, resume=True)
    assert state.stat().st_size == length


@pytest.mark.parametrize(("peak", "margin", "kept"), [(1, 0.1, 1), (1, 0.3, 2), (0, 0.3, 0)])
def test_earlier_weights_need_a_clear_lead_unless_the_run_began_with_them(
    peak, margin, kept, tmp_path, monkeypatch
):
    def play(_, checkpoint, hands, stage):
        edge = 0.1 * (checkpoint.training["step"] == peak)
        return SimpleNamespace(edge=edge, edge_ci95=(edge - margin, edge + margin))

    monkeypatch.setattr(selection.Selection, "_play", play)
    assert train(tiny(steps=2, select={"times": 2}), tmp_path).best.step == kept


@pytest.fixture
def peaked(tmp_path, monkeypatch):
    """A finished run whose best weights are those of step 1 of 2, and stay the best."""

    def play(_, checkpoint, hands, stage):
        edge = {0: 0.6, 1: 0.9}.get(checkpoint.training["step"], 0.5)
        return SimpleNamespace(edge=edge, edge_ci95=(edge, edge))

    monkeypatch.setattr(selection.Selection, "_play", play)
    train(tiny(steps=2, select={"times": 2}), tmp_path)
    return RunFolder(tmp_path)


def resumed(folder, steps=4, **options):
    status = train(tiny(steps=steps, select={"times": 2}), folder.path, resume=True, **options)
    assert status.is_settled and status.step == steps
    assert Checkpoint.read(folder.path).training["step"] == status.best.step
    return status


@pytest.mark.parametrize(
    "harm",
    [
        lambda folder: folder.checkpoint(1).write_bytes(folder.checkpoint(1).read_bytes()[:-9]),
        lambda folder: shutil.rmtree(folder.checkpoint(1).parent),
        lambda folder: folder.best.unlink(),
    ],
    ids=["checkpoint damaged", "checkpoints pruned", "best deleted"],
)
def test_one_sound_copy_of_the_best_weights_is_enough(harm, peaked):
    best = peaked.best.read_bytes()
    harm(peaked)
    assert resumed(peaked).best.step == 1 and peaked.best.read_bytes() == best


def test_checkpoints_may_be_pruned_while_the_run_goes_on(peaked):
    def prune(_):
        shutil.rmtree(peaked.checkpoint(0).parent, ignore_errors=True)

    assert resumed(peaked, watch=prune).best.step == 1


@pytest.mark.parametrize(("lost", "left"), [([1], 0), ([0, 1, 2], 2)])
def test_with_no_sound_copy_the_best_that_is_left_takes_over(lost, left, peaked):
    peaked.best.write_text("damaged")
    for step in lost:
        peaked.checkpoint(step).unlink()
    with pytest.warns(UserWarning, match="is kept as|of step 1, are missing or damaged"):
        status = resumed(peaked, steps=2)
    assert status.best.step == left and [point.step for point in status.curve] == [0, 1, 2]
    assert (peaked.path / "best.safetensors.old-1").read_text() == "damaged"


@pytest.mark.parametrize("also_gone", ["best.safetensors", "checkpoints"])
def test_a_trained_run_without_its_state_is_not_begun_again(also_gone, peaked):
    peaked.state.unlink()
    (peaked.path / also_gone).rename(peaked.path / "elsewhere")
    before = {file: file.read_bytes() for file in peaked.path.rglob("*.safetensors")}
    with pytest.raises(OkeyError, match=r"state\.safetensors is gone.*--start-from"):
        resumed(peaked)
    assert {file: file.read_bytes() for file in peaked.path.rglob("*.safetensors")} == before


def test_a_spreadsheet_that_locks_the_edges_does_not_end_the_run(peaked, monkeypatch):
    def replace(partial, path):
        if path.name == "edges.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        os.replace(partial, path)  # noqa: PTH105

    with monkeypatch.context() as patch, pytest.warns(UserWarning, match=r"update .*edges\.csv"):
        patch.setattr(Path, "replace", replace)
        resumed(peaked)
    resumed(peaked)
    assert (peaked.path / "edges.csv").read_text().splitlines()[-1].startswith("4,")


@pytest.mark.parametrize("rate", [1e8, 1e30, 1e300])
@pytest.mark.parametrize("learner", ["ppo", "td"])
def test_a_run_that_diverges_says_so_and_its_last_save_stands(learner, rate, tmp_path):
    section = {"learning_rate": rate, "minibatches": 2, "tables": 16}
    section |= {"epochs": 1} if learner == "ppo" else {"hidden": [16]}
    with pytest.raises(OkeyError, match="has diverged"):
        train(tiny(learner=learner, save_seconds=1e-9, **{learner: section}), tmp_path)
    assert state_of(tmp_path).status.step == Checkpoint.read(tmp_path).training["step"] == 0


def test_a_run_may_start_from_another_under_new_rules(tmp_path):
    train(tiny(), tmp_path / "first")
    config = tiny(rules="team", start_from=str(tmp_path / "first"), seed=1)
    train(config, tmp_path / "second")
    begun = Checkpoint.read(RunFolder(tmp_path / "second").checkpoint(0))
    for name, tensor in Checkpoint.read(tmp_path / "first").weights.items():
        assert (begun.weights[name] == tensor).all()
    with pytest.raises(OkeyError, match="trained for the game classic"):
        train(changed(config, rules="101"), tmp_path / "third")


@pytest.mark.parametrize(("again", "chosen"), [({1: 0.3, 2: 0.4}, 2), ({1: 0.4, 2: 0.3}, 1)])
def test_an_earlier_best_must_beat_the_last_weights_on_new_deals(
    again, chosen, tmp_path, monkeypatch
):
    def play(_, checkpoint, hands, stage):
        edge = (again if stage else {0: 0.0, 1: 0.9, 2: 0.5})[checkpoint.training["step"]]
        return type("Result", (), {"edge": edge, "edge_ci95": (edge, edge)})

    monkeypatch.setattr(selection.Selection, "_play", play)
    train(tiny(steps=2, select={"times": 2}), tmp_path)
    assert Checkpoint.read(tmp_path).training["step"] == chosen


@pytest.mark.parametrize("is_first_release", [False, True])
def test_a_resumed_run_keeps_its_own_net_when_its_start_is_gone(is_first_release, tmp_path):
    def config(hidden, **more):
        td = {"hidden": hidden, "tables": 8, "minibatches": 1}
        return tiny(learner="td", td=td, league={"past_share": 0.0}, **{"steps": 1} | more)

    start, run = tmp_path / "start", tmp_path / "run"
    train(config([6, 3]), start)
    train(config([9], start_from=str(start)), run)
    shutil.rmtree(start)
    if is_first_release:
        header, tensors = unpack((run / "state.safetensors").read_bytes(), run)
        kept = {name: each for name, each in tensors.items() if not name.startswith("start/")}
        (run / "state.safetensors").write_bytes(pack({"standing": header["standing"]}, kept))
    assert train(config([9], start_from=str(start), steps=2), run, resume=True).step == 2
    assert Checkpoint.read(run / "checkpoints/step-0000002.safetensors").net == {"hidden": [6, 3]}


def test_a_run_that_an_older_shipped_config_began_goes_on_with_its_own_net(tmp_path):
    run = shutil.copytree(ROOT / "tests/formats/run-1", tmp_path / "run")
    begin, before = (
        ("train", ROOT / "configs/classic-ppo.toml", "--out", run, "--resume", "--json"),
        Checkpoint.read(run),
    )
    with pytest.warns(UserWarning, match="no longer has a use for"):
        assert okey(*begin, "--steps", 21).json["step"] == 21
    assert okey(*begin, "--steps", 22).json["edge"] == state_of(run).status.curve[-1].edge
    after = Checkpoint.read(RunFolder(run).checkpoint(22))
    assert after.net == before.net
    assert all(
        abs(after.weights[name] - before.weights[name]).max() < 0.1 for name in after.weights
    )
    assert "rules.game was classic" in okey("train", "101-ppo", "--out", run, "--resume").err


def test_a_run_may_be_as_long_as_so_many_decisions(tmp_path):
    done = okey(
        "train", tiny_file(tmp_path), "--out", tmp_path / "run", "--decisions", 700, "--json"
    )
    a_step = done.json["decisions"] / done.json["step"]
    assert done.json["complete"] and 700 <= done.json["decisions"] < 700 + 1.5 * a_step


def test_a_run_takes_the_net_that_it_starts_from_unless_it_states_another(tmp_path):
    train(tiny(steps=1, ppo={"width": 6, "layers": 2}), start := tmp_path / "start")
    begin = ("train", "classic-ppo", "--steps", 1, "--start-from", start, *QUICK)
    assert okey(*begin, "--out", run := tmp_path / "run").status == 0
    assert Checkpoint.read(RunFolder(run).checkpoint(0)).digest == Checkpoint.read(start).digest
    assert RunFolder(run).stored_config().ppo.width == 6
    assert "does not fit" in okey(*begin, "--out", tmp_path / "flat", "--set=ppo.net=flat").err


def test_the_command_that_began_a_run_resumes_it(tmp_path):
    begin = ("train", "classic-ppo", "--out", tmp_path, "--set=ppo.net=flat", "--json", *QUICK)
    assert okey(*begin, "--steps", 1).json["step"] == 1
    assert okey(*begin, "--steps", 2, "--resume").json["step"] == 2


def test_a_run_of_masabasi_from_before_max_hands_goes_on_under_its_stored_rules(tmp_path):
    run = tmp_path / "run"
    config = tiny_file(tmp_path, select={"hands": 2, "final_hands": 2})
    begin = ("train", config, "--out", run, "--rules", "masabasi", "--json")
    assert okey(*begin, "--set", "max_hands=none", "--steps", 1).json["step"] == 1
    with pytest.warns(UserWarning, match="stored rules"):
        assert okey(*begin, "--resume", "--steps", 2).json["step"] == 2
    assert "max_hands" not in (run / "config.toml").read_text()
    assert "rules.max_hands was not set" in okey(*begin, "--resume", "--set", "max_hands=5").err
