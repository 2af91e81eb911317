import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import frozen
from okey_agents import AgentError, load
from okey_agents.champion.shipped import NearestChampionWarning
from okey_agents.spec import CODE_VERSIONS, Kind, parse, path_spec
from okey_env import Game, Rules


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("meduim", 'did you mean "medium"'),
        ("champion@2", "from -1 to 1"),
        ("champion@nan", "from -1 to 1"),
        ("hard@0.5", "value nets take a skill, not hard"),
        ("champion:blod", 'did you mean "bold"'),
        ("master:", "a style is hasty, bold or careful"),
        ("hard:bold", "value nets take a style, not hard"),
        ("hard:search", "value nets take search, not hard"),
        ("champion:search=0", "from 1 to 1000000 rollouts"),
        ("champion:search=many", "from 1 to 1000000 rollouts"),
        ("champion@0.5:search", "searches takes no skill"),
        ("champion:serach", 'did you mean "search"'),
        ("champion:bold,hasty", "one style"),
        ("champion@-1.1", "from -1 to 1"),
        ("runs/none@0.5", "no such checkpoint"),
        ("py:nothing", "py:module:factory"),
        ("py:no_such_module:make", "no_such_module"),
        ("py:builtins:slice", "no act"),
        ("py:json:dumps:x", r'calls dumps\(rules, seed, "x"\) of .*json'),
        ("bot.py", "looks like a program"),
        ("node bots/bot.js --fast", "looks like a program"),
    ],
)
def test_a_bad_spec_names_its_fault(spec, message):
    with pytest.raises(AgentError, match=message):
        load(spec, "classic")


def test_a_name_is_read_in_any_case_and_a_skill_with_a_comma():
    view = Game.deal("classic", seed=2, starter=0).view(0)
    assert load(" Champion@0,5 ", "classic").act(view) == load("champion@0.5", "classic").act(view)


def test_a_python_agent_comes_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "first_mover.py").write_text(
        "class Bot:\n"
        "    def __init__(self, rules, seed): self.made_with = rules.game, seed\n"
        "    def act(self, view): return view.legal[0]\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert load("py:first_mover:Bot", "101", seed=4).made_with == ("101", 4)


def test_the_first_champion_says_when_it_is_only_the_nearest():
    with pytest.warns(NearestChampionWarning, match="net for team101.*threshold"):
        load("champion-1", Rules.preset("team101", threshold=77))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("preset", ["classic", "team", "101", "team101"])
def test_the_first_champion_has_a_net_for_each_preset(preset):
    assert load("champion-1", preset).checkpoint.rules == Rules.preset(preset)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("presets", [("classic", "team", "counted"), ("101", "team101", "cezali")])
def test_one_small_net_plays_a_game_under_any_rules(presets):
    first, *others = (load("champion", preset).checkpoint for preset in presets)
    assert all(other is first for other in others)
    assert sum(each.nbytes for each in first.weights.values()) < 240_000


def test_no_built_in_agent_imports_torch():
    for spec in ("medium", "hard", "master"):
        load(spec, "classic").warm_up()  # or the child would have to import the compiler
    script = (
        "import sys, okey_agents, okey_env\n"
        "view = okey_env.Game.deal('classic', seed=0, starter=0).view(0)\n"
        "for spec in ('medium', 'hard', 'master'): okey_agents.load(spec, 'classic').act(view)\n"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_run_takes_a_skill_and_a_style_as_the_champion_does(tmp_path):
    load("champion", "101").checkpoint.save(tmp_path / "best.safetensors")
    views = [Game.deal("101", seed, starter=0).view(0) for seed in range(20)]
    own = load(f"{tmp_path}@0.2:Careful", "101").act_batch(views)
    assert own == load("champion@0.2:careful", "101").act_batch(views)
    assert own != load(tmp_path, "101").act_batch(views)


@pytest.mark.parametrize("name", ["champion", "champion-1", "master-2", "easy", "champion@0.5"])
def test_a_built_in_name_wins_and_a_file_of_that_name_needs_its_folder(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(frozen.FORMATS / "value-101-1.safetensors", name)
    assert parse(name).is_built_in
    for spelling in (f"./{name}", Path(name), path_spec(name)):
        assert Path(load(spelling, "101").checkpoint.source) == Path(name)


def test_a_file_that_is_named_like_a_program_is_told_by_what_it_holds(tmp_path):
    shutil.copy(frozen.FORMATS / "value-101-1.safetensors", net := tmp_path / "net.py")
    assert load(net, "101").checkpoint.kind == "value"
    (script := tmp_path / "bot.py").write_text("print('draw')")
    with pytest.raises(AgentError, match="looks like a program"):
        load(script, "101")


def test_a_path_may_have_the_signs_of_a_spec_in_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (parse("lr=easy").name, parse("lr=easy").target) == ("lr", "easy")
    for folder in ("lr=easy", "runs/lr=1", "a", "a@b:c"):
        Path(folder).mkdir(parents=True)
        spec = parse(folder)
        assert (spec.name, spec.kind, spec.target) == (folder, Kind.CHECKPOINT, folder)
    assert (parse("a@b:c@0.5").target, parse("a@b:c@0.5").skill) == ("a@b:c", 0.5)
    for text in ("cmd:env A=1 bot", "py:bot:make:depth=2", "a:search=20"):
        assert parse(text).name == text


def test_an_identity_is_the_weights_the_modifiers_and_the_code(tmp_path, monkeypatch):
    rules = Rules("101")
    load("champion", rules).checkpoint.save(tmp_path / "best.safetensors")
    same = [
        ["champion", "champion-3", "mine=Champion", tmp_path],
        ["master", "master-3", "champion:search", f"{tmp_path}:search"],
        ["master:bold,search=50", "champion:search=50, bold"],
        *(
            [spec]
            for spec in ("champion-1", "champion@0", "champion@0.5", "champion:match", "easy")
        ),
    ]
    identities = [[parse(spec).identity(rules) for spec in specs] for specs in same]
    assert all(each == group[0] for group in identities for each in group)
    assert len({str(group[0]) for group in identities}) == len(same)
    assert parse("py:bot:make").identity(rules) is parse("cmd:bot").identity(rules) is None
    monkeypatch.setitem(CODE_VERSIONS, "search", 0)
    assert parse("champion").identity(rules) == identities[0][0]
    assert parse("master").identity(rules) != identities[1][0]


def test_a_spec_keeps_the_weights_that_it_first_read(tmp_path):
    load("champion", "101").checkpoint.save(tmp_path / "best.safetensors")
    spec, rules = parse(tmp_path), Rules("101")
    identity = spec.identity(rules)
    load("champion-1", "101").checkpoint.save(tmp_path / "best.safetensors")
    assert spec.load(rules).checkpoint.digest == identity["weights"]
    assert parse(tmp_path).identity(rules) != identity


def test_any_value_net_searches_as_master_does(tmp_path):
    load("champion", "101").checkpoint.save(tmp_path / "best.safetensors")
    views = [Game.deal("101", seed, starter=0).view(0) for seed in range(20)]

    def moves(spec):
        return load(spec, "101", seed=3).act_batch(views)

    assert moves(f"{tmp_path}:search,bold") == moves("master:bold") != moves("champion:bold")
    assert moves("champion:search=700") == moves("master") != moves("champion:search=20")


def test_classic_is_searched_only_with_a_number_of_rollouts():
    views = [Game.deal("classic", seed, starter=0).view(0) for seed in range(20)]
    plain, short, asked = (
        load(f"champion{words}").act_batch(views) for words in ("", ":search", ":search=200")
    )
    assert plain == short != asked


# By the part of the code and its version: an agent that uses it, and the digest of its play.
PLAY = {
    ("skill", 1): ("champion-2@0.3", "61217ecc741e898d"),
    ("style", 1): ("champion-2:bold", "e4d2d13ba1c84bff"),
    ("match", 1): ("champion-2:match", "d5a2ace9de248175"),
    ("search", 4): ("champion-2:search=16", "f4e61097217e999d"),
}


@pytest.mark.parametrize("part", ["skill", "style", "match", "search"])
def test_code_that_plays_otherwise_has_another_version(part):
    spec, digest = PLAY[part, CODE_VERSIONS[part]]
    assert frozen.baseline_digest(spec, "101") == digest, f"raise CODE_VERSIONS[{part!r}]"
