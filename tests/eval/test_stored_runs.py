"""The folder of a comparison or a tournament goes on only with the agents that began it."""

import hashlib
import json
import shutil
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

from command_line import okey
from okey_agents import load
from okey_agents.champion.shipped import SHIPPED, plays_alike
from okey_agents.spec import CODE_VERSIONS, parse_all
from okey_env import Rules
from okey_env.errors import OkeyError
from okey_eval.play.folder import Folder
from okey_eval.play.forfeits import Forfeits
from okey_eval.play.schedule import Schedule

BOT = "import okey_agents\ndef make(rules, seed): return okey_agents.load('easy', rules, seed)\n"
KINDS = {"compare": "comparison", "rank": "tournament"}


@pytest.fixture(params=list(KINDS))
def run(request, tmp_path, monkeypatch):
    """The command for an agent and `easy`, with the folder `kept`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("stored_bot.py").write_text(BOT)

    def command(agent, *more):
        options = ["--hands", 40, "--workers", 1, "--out", "kept", "--json"]
        return okey(request.param, agent, "easy", *options, *more)

    command.settings = Path("kept", f"{KINDS[request.param]}.json")
    return command


def save_net(name, path="net.safetensors"):
    load(name, "classic").checkpoint.save(path)


def refusal(outcome):
    assert (outcome.status, outcome.out) == (2, "")
    return outcome.err


def files_of_deals():
    return sorted(Path("kept/deals").iterdir())


def to_format_1(settings, spec, digest=None, **more):
    """As a release wrote it, with this first agent."""
    stored = json.loads(settings.read_text())
    specs = [spec, *(agent["spec"] for agent in stored["agents"][1:])]
    weights = [digest] + [None] * len(specs[1:])
    settings.write_text(
        json.dumps(stored | {"format": 1, "agents": specs, "weights": weights} | more)
    )
    for file in files_of_deals():
        np.save(file, np.load(file))


@pytest.mark.parametrize("modifiers", ["", "@0.9", ":bold"])
def test_new_weights_are_another_agent_even_with_resume(modifiers, run):
    save_net("champion")
    first = run(f"mine=net.safetensors{modifiers}").json
    shutil.move("net.safetensors", "moved.safetensors")
    assert run(f"mine=moved.safetensors{modifiers}").json == first
    save_net("champion-1")
    for more in ([], ["--resume"]):
        assert "other weights" in refusal(run(f"mine=net.safetensors{modifiers}", *more))


def test_other_modifiers_and_other_code_are_another_agent(run, monkeypatch):
    assert run("champion@0.5").status == 0
    assert "the agent champion@0.5, not champion@0.6" in refusal(run("champion@0.6", "--resume"))
    monkeypatch.setitem(CODE_VERSIONS, "skill", 0)
    assert "other code" in refusal(run("champion@0.5", "--resume"))


def test_an_outside_agent_goes_on_only_with_resume_and_then_on_the_stored_seed(run):
    first = run("py:stored_bot:make").json
    assert "add --resume" in refusal(run("py:stored_bot:make"))
    assert "not py:stored_bot:other" in refusal(run("py:stored_bot:other", "--resume"))
    files_of_deals()[0].unlink()
    assert run("py:stored_bot:make", "--resume").json == first
    assert "with seed" in refusal(run("py:stored_bot:make", "--resume", "--seed", 1))


def test_a_new_champion_does_not_inherit_the_old_ones_deals(run, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setitem(SHIPPED, "champion", "champion-1")
        first = run("mine=champion@0.5").json
    assert "champion@0.5 meant champion-1@0.5" in refusal(run("mine=champion@0.5"))
    assert run("mine=champion-1@0.5").json == first
    files_of_deals()[0].unlink()
    with pytest.warns(UserWarning, match=r"mine plays as champion-1@0\.5"):
        assert run("mine=champion@0.5", "--resume").json == first


def test_a_champion_that_plays_alike_under_the_runs_rules_needs_no_resume(run, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setitem(SHIPPED, "champion", "champion-2")
        first = run("mine=champion@0.5").json
    assert run("mine=champion@0.5").json == first
    assert not plays_alike("champion-2", "champion-3", Rules("101", max_turns=12))
    assert not plays_alike("champion-2", "champion-3", Rules("101", threshold=181))


def test_the_first_releases_champion_goes_on_as_champion_1(run):
    first = run("mine=champion-1@0.5").json
    to_format_1(run.settings, "champion@0.5")
    assert "--resume" in refusal(run("mine=champion@0.5"))
    files_of_deals()[0].unlink()
    for _ in range(2):
        with pytest.warns(UserWarning, match="plays as champion-1"):
            assert run("mine=champion@0.5", "--resume").json == first
        assert json.loads(run.settings.read_text())["format"] == 2


@pytest.mark.parametrize("release", [{}, {"champion": "champion-2"}])
def test_an_earlier_releases_master_never_goes_on_with_todays_search(release, run):
    assert run("mine=master").status == 0
    to_format_1(run.settings, "master", **release)
    with warnings.catch_warnings(action="ignore"):
        assert "played with other code" in refusal(run("mine=master", "--resume"))


def test_an_older_folder_needs_resume_only_where_it_has_no_digest(run):
    save_net("champion")
    digest = hashlib.sha256(Path("net.safetensors").read_bytes()).hexdigest()
    first = run("mine=champion").json
    for spec, stored in (("champion", None), ("net.safetensors", digest)):
        before = run.settings.read_text()
        to_format_1(run.settings, spec, stored, champion="champion-2")
        assert run(f"mine={spec}").json == first
        if stored:
            save_net("champion-1")
            assert "other weights" in refusal(run(f"mine={spec}", "--resume"))
        run.settings.write_text(before)
    to_format_1(run.settings, "net.safetensors@1", champion="champion-2")
    assert "add --resume" in refusal(run("mine=net.safetensors@1"))
    assert run("mine=net.safetensors@1", "--resume").json == first


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole, other: whole[:128] + bytes(len(whole) - 128),
        lambda whole, other: whole[:130] + bytes([whole[130] ^ 1]) + whole[131:],
        lambda whole, other: whole.replace(b"}", b" ", 1),
        lambda whole, other: whole.replace(b"(10,)", b"( 9,)", 1),
        lambda whole, other: whole[:-32],
        lambda whole, other: whole[:40],
        lambda whole, other: b"",
        lambda whole, other: other,
    ],
)
def test_a_damaged_file_of_deals_is_named_and_can_be_played_again(damage, run):
    first, (file, other) = run("random").json, files_of_deals()
    file.write_bytes(damage(file.read_bytes(), other.read_bytes()))
    assert f"{file} is damaged" in refusal(run("random"))
    file.unlink()
    assert run("random").json == first


@pytest.mark.parametrize(
    "content", ["[]", "{", "null", '{"format": 2, "agents": [7]}', '{"format": 3}']
)
def test_damaged_settings_are_named(content, run):
    Path("kept").mkdir()
    run.settings.write_text(content)
    assert str(run.settings) in refusal(run("random"))


def test_a_folder_is_never_mixed_with_another_run_or_overwritten(run):
    assert "unknown agent" in refusal(run("nobody"))
    assert "cannot load" in refusal(run("py:nobody:make"))
    assert not Path("kept").exists()
    assert run("random").status == 0
    assert "with seed 0, not 1" in refusal(run("random", "--seed", 1))
    run.settings.unlink()
    assert "would be overwritten" in refusal(run("random"))


def test_resume_needs_a_folder():
    assert "as --out" in refusal(okey("compare", "easy", "random", "--resume"))


def test_a_folder_of_masabasi_from_before_max_hands_goes_on_under_its_stored_rules(run):
    then = run("random", "--rules", "masabasi", "--set", "max_hands=none").json
    with pytest.warns(UserWarning, match="stored rules"):
        assert run("random", "--rules", "masabasi").json == then
    assert "max_hands" in refusal(run("random", "--rules", "masabasi", "--set", "max_hands=5"))


def agreed_folder(path, seed=0):
    folder, schedule = Folder(path, "comparison"), Schedule(Rules("classic"), 40, seed)
    folder.agree(parse_all(["easy", "random"]), schedule, resume=False, on_failure="forfeit")
    return folder


def test_of_two_runs_that_start_together_only_one_gets_the_folder(tmp_path):
    first, second = agreed_folder(tmp_path, seed=1), agreed_folder(tmp_path, seed=2)
    refused = pytest.raises(OkeyError, match="would be overwritten")
    with first.opened("ab", 10), refused, second.opened("ab", 10):
        pass
    assert json.loads((tmp_path / "comparison.json").read_text())["seed"] == 1


@pytest.mark.parametrize("again", [Forfeits({(0, "crash"): 3}), Forfeits()])
def test_a_comparison_that_is_played_again_does_not_count_its_forfeits_twice(again, tmp_path):
    for forfeits in (Forfeits({(0, "crash"): 3}), again):
        (tmp_path / "deals/a.npy").unlink(missing_ok=True)
        with (folder := agreed_folder(tmp_path)).opened("ab", 10, in_step=True):
            folder.add({"a": np.ones(4), "b": np.ones(4)}, forfeits)
    with (folder := agreed_folder(tmp_path)).opened("ab", 10, in_step=True):
        assert folder.forfeits == again


def test_a_pair_that_is_played_again_does_not_count_its_forfeits_twice(tmp_path):
    with (folder := agreed_folder(tmp_path)).opened("ab", 10):
        folder.add({"a": np.ones(4)}, Forfeits({(0, "crash"): 3}))
        folder.add({"b": np.ones(4)}, Forfeits({(0, "crash"): 5}))
    (tmp_path / "deals/a.npy").unlink()
    with (folder := agreed_folder(tmp_path)).opened("ab", 10):
        folder.add({"a": np.ones(4)}, Forfeits({(0, "crash"): 3}))
        assert folder.forfeits == {(0, "crash"): 8}


def test_forfeits_of_format_1_are_kept_when_the_run_goes_on(tmp_path):
    with (folder := agreed_folder(tmp_path)).opened("ab", 10):
        folder.add({"a": np.ones(4)}, Forfeits())
    (tmp_path / "forfeits.json").write_text('{"0": 7}')
    with (folder := agreed_folder(tmp_path)).opened("ab", 10):
        folder.add({"b": np.ones(4)}, Forfeits({(0, "crash"): 3}))
    with (folder := agreed_folder(tmp_path)).opened("ab", 10):
        assert folder.forfeits == {(0, "unknown"): 7, (0, "crash"): 3}


@pytest.mark.parametrize("content", ["[7]", '{"2 crash": 1}', '{"0": -1}', '{"0": 1e999}'])
def test_damaged_forfeits_are_named(content, tmp_path):
    with agreed_folder(tmp_path).opened("ab", 10):
        (tmp_path / "forfeits.json").write_text(content)
    refused = pytest.raises(OkeyError, match=r"forfeits\.json")
    with refused, agreed_folder(tmp_path).opened("ab", 10):
        pass
