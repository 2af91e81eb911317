import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import okey_agents
from okey_agents import AgentError, load
from okey_agents.champion.shipped import NearestChampionWarning
from okey_env import Game, Rules


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("meduim", 'did you mean "medium"'),
        ("champion@2", "from 0 to 1"),
        ("champion@nan", "from 0 to 1"),
        ("hard@0.5", "value nets take a skill, not hard"),
        ("champion:blod", 'did you mean "bold"'),
        ("master:", "a style is hasty, bold or careful"),
        ("hard:bold", "value nets take a style or match, not hard"),
        ("py:nothing", "py:module:factory"),
        ("py:no_such_module:make", "no_such_module"),
        ("py:builtins:slice", "no act"),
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
    script = (
        "import sys, okey_agents, okey_env\n"
        "view = okey_env.Game.deal('classic', seed=0, starter=0).view(0)\n"
        "for spec in ('medium', 'hard', 'master'): okey_agents.load(spec, 'classic').act(view)\n"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def is_shipped(spec):
    return "weights" in Path(okey_agents.load(spec, "101").checkpoint.source).parts


def test_a_run_takes_a_skill_and_a_style_as_the_champion_does(tmp_path):
    load("champion", "101").checkpoint.save(tmp_path / "best.safetensors")
    views = [Game.deal("101", seed, starter=0).view(0) for seed in range(20)]
    own = load(f"{tmp_path}@0.2:Careful", "101").act_batch(views)
    assert own == load("champion@0.2:careful", "101").act_batch(views)
    assert own != load(tmp_path, "101").act_batch(views)


def test_a_users_own_run_wins_over_a_name_that_was_not_built_in_at_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert is_shipped("champion-1")
    for name in ("champion-1", "champion"):
        Path(name).mkdir()
        shutil.copy(
            Path(__file__).parents[1] / "formats/value-101-1.safetensors",
            f"{name}/best.safetensors",
        )
    assert not is_shipped("champion-1")
    assert is_shipped("champion")
