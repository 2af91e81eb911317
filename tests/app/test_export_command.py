"""What `okey export` refuses before it compiles anything. tests/export has the rest."""

import importlib.util
from base64 import b64decode
from pathlib import Path

import pytest

from frozen import FORMATS, stored
from okey_agents.champion.styles import STYLE_NAMES
from okey_agents.export import folders
from okey_agents.export.bundle import Export
from okey_agents.export.package import _splices
from okey_agents.export.seeds import AGENT, PLAY, key_of
from okey_agents.nets.checkpoint import Checkpoint
from okey_app.cli import main
from okey_env import Rules
from okey_env.core.chance import key_for

NET = str(FORMATS / "value-classic-1.safetensors")


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit, match="2"):
        main(["export", *map(str, arguments)])
    return capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([FORMATS / "checkpoint-1.safetensors"], "it is a torch policy"),
        (["cmd:node bot.js"], "cannot export cmd:node bot.js"),
        (["mine=py:bots:make"], "cannot export py:bots:make"),
        (["champoin"], 'did you mean "champion"'),
        (["hard@0.5"], "take a skill, not hard"),
        (["a=easy", "A=hard"], 'two agents are named "a"'),
        (["champion@0.3", "champion"], 'two agents are named "champion"'),
        (["a-b=easy", "a.b=hard"], "only in punctuation"),
        ([NET, "--rules", "101"], "trained for the game classic"),
        (["easy", "--platform", "linux-arm"], 'did you mean "linux-arm64"'),
        (["easy", "--platform", "android-arm32"], "no library for 32-bit processors"),
        (["easy", "--platform", "WebGL"], "nor for Unity's WebGL"),
        (["easy", "--name", "my bots"], '"my bots" cannot name a package'),
        (["easy", "--platform", "ios-arm64", "--target", "js"], "--platform is for --target c"),
    ],
)
def test_what_cannot_be_exported_is_named(capsys, tmp_path, arguments, message):
    assert message in refusal(capsys, "--target", "c", "--out", tmp_path / "bots", *arguments)
    assert not any(tmp_path.iterdir())


def test_a_folder_is_never_overwritten(capsys, tmp_path):
    (tmp_path / "index.js").write_text("mine")
    assert "already exists" in refusal(capsys, "easy", "--target", "js", "--out", tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_without_the_linker_it_names_the_extra(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    assert ".[export]" in refusal(capsys, "easy", "--target", "js", "--out", tmp_path / "bots")


def test_an_agent_is_named_by_its_spec_unless_it_is_given_a_name():
    specs = ["Champion@0.5", "master:bold", "Novice=champion@0.1", NET]
    names = ["champion", "master", "novice", "value-classic-1"]
    assert list(Export.of(specs, Rules("classic")).agents) == names


def test_an_export_holds_the_skill_and_the_style_that_were_asked_for():
    (agent,) = Export.of(["champion@0.3:bold"], Rules("classic")).agents.values()
    for bot in (agent.values["bot"], agent.values["team_bot"]):
        assert (bot.values["skill"], STYLE_NAMES[bot.values["style"]]) == (0.3, "bold")


@pytest.mark.parametrize("seed", [0, 7, -1, 10**18, -(2**63), 2**63 - 1, 2**63, 2**64 - 1])
def test_a_seed_gives_an_export_the_key_that_it_gives_python(seed):
    for purpose, word in {"agent": AGENT, "play": PLAY}.items():
        assert key_of(word, seed - 2**64 * (seed >= 2**63), seed >= 0) == key_for(purpose, seed)


@pytest.mark.parametrize("name", [".", "../bots", "new/inner"])
def test_an_empty_folder_is_filled_and_not_replaced(name, tmp_path, monkeypatch):
    (tmp_path / "bots").mkdir()
    monkeypatch.chdir(tmp_path / "bots")
    monkeypatch.setattr(folders, "require_linker", lambda: None)
    with folders.building(Path(name)) as (folder, work):
        (folder / "index.js").touch()
        (work / "code.o").touch()
    files = [file for file in Path().rglob("*") if file.is_file() or file.name[0] == "."]
    assert [file.resolve() for file in files] == [Path(name, "index.js").resolve()]


def test_the_version_follows_the_agents_the_rules_and_the_code_but_not_the_name():
    def version(spec="champion", rules="classic", name=None, code=b""):
        return Export.of([f"expert={spec}"], Rules.preset(rules), name).manifest(code)["version"]

    others = [version("champion@0.3"), version(NET), version(rules="short"), version(code=b"\0")]
    assert len({version(), *others}) == 5 and version(name="@studio/okey") == version()


def test_the_manifest_keeps_its_fields():
    now = Export.of([f"house={NET}@0.5", "hard"], Rules("classic")).manifest()
    then = stored("manifest-1.json")
    assert now.keys() >= then.keys()
    assert now["agents"]["house"].keys() >= then["agents"]["house"].keys()


def test_the_manifest_has_a_nets_digest_but_not_the_folder_that_it_lay_in():
    agents = Export.of([f"house={NET}@0.5", "hard"], Rules("classic")).manifest()["agents"]
    assert agents["house"]["spec"] == "value-classic-1.safetensors@0.5"
    assert agents["house"]["weights"] == Checkpoint.read(NET).digest
    assert (agents["hard"]["spec"], agents["hard"]["weights"]) == ("hard", None)


def test_an_export_has_the_projects_licence(tmp_path):
    folders.write_texts(tmp_path, {}, {})
    assert (tmp_path / "LICENSE").read_text() == (FORMATS.parents[1] / "LICENSE").read_text()


@pytest.mark.parametrize("middle", [b"same", b"", b"SAME", b"longer than before"])
def test_splices_turn_one_module_into_the_other(middle):
    old, new = (bytes([len(part)]) + bytes(500) + part + b"data" * 99 for part in (b"same", middle))
    splices, spliced = list(_splices(old, new)), bytearray(old)
    for start, end, text in reversed(splices):
        spliced[start:end] = b64decode(text)
    assert spliced == new and sum(len(text) for _, _, text in splices) < 40
