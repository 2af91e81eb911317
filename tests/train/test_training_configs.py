import re

import pytest

from command_line import okey
from okey_train.config import config_type
from okey_train.config_files import ConfigError, config_text, read_config, shipped_configs
from tiny_runs import ROOT, tiny


def read(tmp_path, content):
    path = tmp_path / "mine.toml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_config(path)


@pytest.mark.parametrize("name", shipped_configs())
def test_a_shipped_config_reads_back_from_the_form_that_a_run_stores(name, tmp_path):
    config = read_config(name)
    assert read(tmp_path, config_text(config)).to_dict() == config.to_dict()


def test_a_config_as_windows_saves_it_and_people_type_it(tmp_path):
    clean = 'rules = "101"\nminutes = 2.0\n[ppo]\nlearning_rate = 0.001\nactions = "atomic"\n'
    typed = (
        '\ufeffRules = 101\r\n\r\nMINUTES=2\r\nlearner = "PPO"\r\n'
        '[PPO]\r\nLearning-Rate = 1e-3\r\nactions = "Atomic"'
    )
    assert read(tmp_path, typed).to_dict() == read(tmp_path, clean).to_dict()


def test_the_manual_lists_every_key():
    page = (ROOT / "docs" / "training.md").read_text("utf-8")
    first_cells = "".join(re.findall(r"^\| ([^|]*)", page, re.MULTILINE))
    for name, field in config_type().model_fields.items():
        keys = getattr(type(field.default), "model_fields", [name])
        assert [key for key in keys if f"`{key}`" not in first_cells] == []


def test_odd_text_survives_being_stored(tmp_path):
    config = tiny(start_from='C:\\koşu "1"\\🙂', ppo={"net_options": {"a b": [1, 2], "c": True}})
    assert read(tmp_path, config_text(config)).to_dict() == config.to_dict()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("seed = 1\nminuts = 2", 'line 2: unknown key "minuts"; did you mean "minutes"?'),
        ("[ppo]\n\nentropi = 1", 'line 3: unknown key "entropi"; did you mean "entropy"?'),
        ("[leage]\npast_share = 1", 'line 1: unknown key "leage"; did you mean "league"?'),
        ("[ppo]\nminutes = 2", 'line 2: unknown key "minutes" here; it belongs above the first'),
        ("clip = 0.1", "it belongs under [ppo]"),
        ("threshold = 51", "it belongs under [rules]"),
        ('[rules]\ngame = "101"\ntreshold = 5', 'line 3: unknown option "treshold"; did you mean'),
        ("seed = 1\nppo.tables = 0", 'line 2: "tables" should be greater than or equal to 1'),
        ('minutes = "2,5"', 'line 1: "minutes" should be a valid number, not "2,5"'),
        ("minutes = inf", "should be a finite number"),
        ("steps = true", "should be a valid integer, not true"),
        ("minutes = 1\nsteps = 5", 'give "minutes" or "steps", not both'),
        ("seed = 1\nSeed = 2", '"seed" is given twice'),
        ('learner = "ppp"', 'did you mean "ppo"?'),
        ("seed = 1\n[td]\ntrace = 0.5", 'line 2: [td] is unused, as the learner is "ppo"'),
        ("# nothing", "the file has no keys"),
        ("format = 2", 'line 1: "format" should be 1, not 2'),
        ("ppo = 3", "should be a section, [ppo]"),
        ("[league]\nagents_share = 0.7\npast_share = 0.7", "add up to more than 1"),
        ("seed = 1\nminutes = 2,5", "line 2"),
        ("seed = 1".encode("utf-16"), "save it as UTF-8"),
        pytest.param("a = " + "[" * 9000, "nested too deeply", id="deep"),
        pytest.param("#" * 70_000, "at most 65,536 characters", id="long"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(content, message, tmp_path):
    with pytest.raises(ConfigError, match=f"mine.toml.*{re.escape(message)}"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["clasic"], 'did you mean "classic"?'),
        (["classic", "--minutes", "0"], '"minutes" should be greater than 0'),
        (["classic", "--device", "tpu"], "must be cpu, cuda or cuda:N"),
        (["classic", "--device", "cuda:99"], "cannot train on cuda:99"),
        (["classic", "--start-from", "nowhere/run"], "no such checkpoint"),
        (["classic", "--set", "learning_rate=0.1"], "td.learning_rate"),
        (["ppo", "--rules", "101-v1"], "--task"),
        ([ROOT / "examples/own_learner.toml", "--task", "101-v1"], "cannot use this net"),
    ],
)
def test_a_refused_command_leaves_no_run_behind(arguments, message, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    outcome = okey("train", *arguments, "--out", tmp_path / "run")
    assert outcome.status == 2 and message in outcome.err
    assert not (tmp_path / "run" / "config.toml").exists()
