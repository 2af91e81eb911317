"""From a sweep on the command line to a figure that names its release."""

import re
import tomllib

import pytest

import okey_env
from command_line import okey
from okey_agents.nets.checkpoint import unpack
from okey_train.config_files import config_text, read_config, split_settings, with_keys
from okey_train.plot import read_run
from tiny_runs import ROOT, tiny, tiny_file


def test_dotted_names_set_keys_and_plain_ones_rule_options(tmp_path):
    keys = ("PPO.Learning-Rate=1e-3", "players=3", "rules.max_turns=40", "ppo.net=flat")
    keys += ("ppo.reward=Win", 'league.agents=["easy", "hard"]', "ppo.hints=false")
    run = tmp_path / "run"
    told = okey("train", tiny_file(tmp_path), "--out", run, "--json", *(f"--set={k}" for k in keys))
    config = read_config(run / "config.toml")
    assert (config.ppo.learning_rate, config.ppo.net, config.ppo.reward) == (0.001, "flat", "win")
    assert (config.league.agents, config.ppo.hints) == (["easy", "hard"], False)
    assert (config.rules.players, config.rules.max_turns) == (3, 40)

    version = okey_env.__version__
    assert told.json["okey_version"] == version and version in (run / "config.toml").read_text()
    for file in ("best.safetensors", "state.safetensors"):
        assert unpack((run / file).read_bytes(), file)[0]["okey_version"] == version


def test_a_value_keeps_its_dots_and_a_table_takes_new_keys():
    rule_options, keys = split_settings(["ppo.net_options.depth=2", "select.opponent=champion@0.5"])
    config = with_keys(tiny(), keys)
    assert (rule_options, config.ppo.net_options) == ([], {"depth": 2})
    assert config.select.opponent == "champion@0.5"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("ppo.learning_rat=1", 'did you mean "learning_rate"'),
        ("pop.width=1", 'did you mean "ppo"'),
        ("td.trace=0.5", 'a config for the learner "ppo" has no [td]'),
        ("ppo.learning_rate=0,1", '--set ppo.learning_rate=0,1: "learning_rate" should be a valid'),
        ("ppo.width", "key=value"),
        ("ppo.width.x=1", "has no keys of its own"),
        ("ppo.encoding=3", "must be 1 or 2"),
    ],
)
def test_a_bad_setting_is_named(setting, cause, tmp_path):
    outcome = okey("train", "classic-ppo", "--out", tmp_path / "run", "--set", setting)
    assert outcome.status == 2 and cause in outcome.err


def test_the_release_is_the_same_everywhere():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert okey("--version").out == f"okey {version}\n"
    assert re.search(f"^version: {version}$", (ROOT / "CITATION.cff").read_text(), re.MULTILINE)


def stored_run(path, points, **changes):
    path.mkdir()
    (path / "config.toml").write_text(config_text(tiny(**changes)))
    rows = (f"{at // 10},{at},1.0,{edge},{edge - 1},{edge + 1}\n" for at, edge in points)
    (path / "edges.csv").write_text("step,decisions,seconds,edge,low,high\n" + "".join(rows))
    return path


@pytest.mark.parametrize(("ending", "magic"), [("png", b"PNG"), ("PDF", b"PDF"), ("svg", b"xml")])
def test_seeds_become_one_curve_with_students_interval(ending, magic, tmp_path):
    runs = [
        stored_run(tmp_path / "a", [(0, 0), (100, 1)], seed=1),
        stored_run(tmp_path / "wide", [(0, 0), (50, 7)], ppo={"width": 8}),
        stored_run(tmp_path / "b", [(0, 0), (200, 4)], seed=2),
        stored_run(tmp_path / "c", [(0, 0), (100, 3), (150, 9)], seed=3, threads=2),
    ]
    out = tmp_path / f"figure.{ending}"
    seeds, alone = okey("plot", *runs, runs[0], "--out", out, "--json").json["curves"]
    assert (seeds["label"], len(seeds["runs"])) == ("ppo.width = 4", 3)
    assert (seeds["decisions"], seeds["edge"]) == ([0, 100], [0, 2])
    assert seeds["high"][1] == pytest.approx(2 + 4.3027 / 3**0.5, abs=1e-3)
    assert (alone["label"], alone["low"], alone["high"]) == ("ppo.width = 8", [-1, 6], [1, 8])
    assert magic in out.read_bytes()[:8]


def test_what_cannot_be_plotted_is_named(tmp_path):
    run, out = stored_run(tmp_path / "a", [(0, 0)]), tmp_path / "a.png"
    assert ".pdf" in okey("plot", run, "--out", tmp_path / "a.doc").err
    assert "not a run's folder" in okey("plot", tmp_path, "--out", out).err
    assert "1 curve" in okey("plot", run, "--out", out, "--label=a", "--label=b").err
    assert okey("plot", run, "--out", out, "--label", r"_$\x$").status == 0
    (run / "edges.csv").write_text("step;decisions\n0;0\n")
    assert "no rows under the columns decisions, edge" in okey("plot", run, "--out", out).err


@pytest.mark.parametrize(
    "text",
    [
        "step;decisions;seconds;edge;low;high\r\n4;2000;1,5;0,25;-0,1;0,4\r\n",
        "\ufeffMy run\n\nEdge\t Decisions\tLow\tHigh\t\n\t\t\t\n0,25\t2.000\t-1E-1\t0,4\t\n",
        "decisions;edge;low;high\n2 000;0,25;−0,1;0,4",
        "decisions;edge;low;high\n2000;0.25;-0.1;0.4",
        'decisions,edge,low,high\n"2,000","0.25",-0.1,0.4',
    ],
)
def test_edges_that_a_spreadsheet_saved_give_the_same_curve(text, tmp_path):
    run = stored_run(tmp_path / "a", [])
    (run / "edges.csv").write_bytes(text.encode())
    assert read_run(run, "decisions").points.tolist() == [[2000], [0.25], [-0.1], [0.4]]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0;1.234;0,1;2", 'line 2: "edge" must be a number such as 0,25, not "1.234"'),
        ("0;1;0;2\n5;nan;0;2", 'line 3: "edge" must be a number'),
        ("0;1;0", "line 2: 4 cells are needed, and it has 3"),
    ],
)
def test_an_unclear_row_of_edges_is_named(rows, cause, tmp_path):
    run = stored_run(tmp_path / "a", [])
    (run / "edges.csv").write_text(f"decisions;edge;low;high\n{rows}")
    assert cause in okey("plot", run, "--out", tmp_path / "a.png").err


def test_a_plot_keeps_the_earlier_file_expands_its_wildcard_and_prints_no_infinity(tmp_path):
    run, out = stored_run(tmp_path / "run-1", []), tmp_path / "paper.svg"
    (run / "edges.csv").write_text("decisions,edge,low,high\n0,0.5,-inf,inf\n")
    out.write_text("my own")
    with pytest.warns(UserWarning, match="kept as paper.svg.old-1"):
        told = okey("plot", tmp_path / "run-*", "--out", out)
    assert "ends at +0.500 (one deal gives no interval), from 1 seed" in told.out
    assert ((tmp_path / "paper.svg.old-1").read_text(), out.read_text()[:5]) == ("my own", "<?xml")
