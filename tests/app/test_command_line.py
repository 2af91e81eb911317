"""What all commands share."""

import io
import os
import pkgutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer.core

from command_line import okey
from okey_app import cli, commands
from okey_app.server import running
from okey_env import memory
from processes import ENVIRONMENT, OKEY

COMMANDS = [found.name for found in pkgutil.iter_modules(commands.__path__) if found.name[0] != "_"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_listed_and_has_an_example(command):
    assert f"  {command} " in okey("--help").out
    assert f"okey {command}" in okey(command, "--help").out.partition("Example: ")[2]


@pytest.mark.parametrize("encoding", ["cp1252", "cp437"])
@pytest.mark.parametrize("command", COMMANDS)
def test_help_survives_an_encoding_without_turkish_letters(command, encoding, monkeypatch):
    whole = okey(command, "--help").out
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding, newline=""))
    with pytest.raises(SystemExit, match="0"):
        cli.main([command, "--help"])
    assert sys.stdout.buffer.getvalue() == whole.encode(encoding, "backslashreplace")


def test_a_result_survives_an_encoding_without_turkish_letters(tmp_path):
    command = [*OKEY, "rank", "easy", "random", "--hands", "40", "--out", tmp_path / "şık"]
    western = ENVIRONMENT | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, env=western, capture_output=True, check=True)
    assert rb"\u015f\u0131k" in done.stdout


def test_on_windows_a_star_stays_a_star_and_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    served, windows = [], SimpleNamespace(**vars(os) | {"name": "nt"})
    for module in (cli, typer.core):
        monkeypatch.setattr(module, "os", windows)
    monkeypatch.setattr(running, "serve", lambda host, *more: served.extend([host, *more[3]]))
    monkeypatch.setattr(sys, "argv", ["okey", "serve", "--cors", "*", "--host", "~"])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "README.md").touch()
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    assert served == [str(Path.home()), "*"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("rank random easy medium hard --hands 10000000", "10,000,000 hands for each pair need"),
        ("train classic --set td.tables=1000000", "1,000,000 tables need"),
        ("train classic --set td.minibatch=10000000", "0,000,000 positions need"),
        ("train classic-ppo --set ppo.tables=65536", "65,536 tables need"),
    ],
)
def test_what_memory_cannot_hold_is_refused_at_once(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "machine_memory", lambda: 2 * 10**8)
    outcome = okey(*arguments.split(), "--out", tmp_path)
    assert outcome.status == 2 and cause in outcome.err and "machine has 0.2 GB" in outcome.err
    assert [file for file in tmp_path.iterdir() if file.name != ".lock"] == []


def test_help_loads_no_engine():
    script = "import sys, okey_app.cli as cli; cli.build_app(); assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], env=ENVIRONMENT, check=True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("eval meduim easy", 'did you mean "medium"'),
        ("eval easy easy --rules 102", "102"),
        ("eval easy easy --set treshold=51", 'did you mean "threshold"'),
        ("eval easy easy --hands many", "--hands"),
        ("eval easy easy --hands 0", "hands must be"),
        ("rank easy", "at least two"),
        ("rank easy medium easy", "named twice"),
        ("rank easy medium --hands 8", "at least 40 hands"),
        (f"rank easy medium --out {__file__}", "test_command_line.py"),
        ("replay nowhere.jsonl", "nowhere.jsonl"),
        ("bot nobody", "nobody"),
    ],
)
def test_bad_input_gives_status_2_and_its_cause(arguments, cause):
    outcome = okey(*arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


def test_a_users_own_scripts_break_nothing_and_their_prints_stay_out_of_the_json(tmp_path):
    for name in ("train", "eval", "app"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported by mistake')")
    (tmp_path / "agents.py").write_text(
        "class First:\n"
        "    def __init__(self, rules, seed): print('hello')\n"
        "    def act(self, view): return view.legal[0]\n"
    )
    command = [*OKEY, "eval", "py:agents:First", "easy", "--hands", "4", "--json"]
    done = subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.stdout.startswith('{"format": 1, "agents": ["py:agents:First", "easy"]'), (
        done.stderr
    )
    assert "hello" in done.stderr
