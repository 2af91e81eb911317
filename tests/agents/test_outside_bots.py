"""A cmd: bot is held to the protocol, and leaves nothing running."""

import copy
import json
import shlex
import sys
import tempfile
from contextlib import closing

import pytest

import faulty_bot
from okey_agents import load
from okey_agents.one_seat import OneSeatEnv
from okey_agents.outside import BotError
from okey_env import Game, View
from okey_eval import evaluate
from positions import position, rack
from processes import ROOT, wait_until_gone


@pytest.fixture(autouse=True)
def failures_go_to_the_test_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "exited with status 1"),
        ("signal", "killed by signal 9"),
        ("hang", "no answer in 2 s"),
        ("endless_log", "no answer in 2 s"),
        ("endless_line", "flooded its output"),
        ("endless_lines", "more than one line"),
        ("nonsense", 'unknown move "hello"'),
        ("bytes", "cannot read the move"),
        ("empty", "no move"),
        ("illegal", "cannot pass"),
        ("refusal", "I do not play this game"),
        ("overrun", "after the end of its turn"),
    ],
)
def test_a_failure_names_the_bot_and_the_cause_and_saves_the_view(fault, cause, tmp_path):
    game, spec = Game.deal("classic", seed=1), faulty_bot.spec(fault, 0, tmp_path / "pids")
    view = game.view(game.seat)
    with pytest.raises(BotError, match=cause) as failure:
        load(spec, "classic", move_timeout=2 if "no answer" in cause else 60).act(view)
    (saved,) = tmp_path.glob("okey-bot-failure-*.json")
    assert spec in str(failure.value)
    assert str(saved) in str(failure.value)
    report = json.loads(saved.read_text())
    assert View.from_dict(report["view"]) == view
    assert "thinking" in report["stderr"] or fault == "endless_log"
    assert len(report["stderr"]) <= 65_536
    wait_until_gone(tmp_path / "pids")


def test_an_answer_may_come_as_windows_writes_it(tmp_path):
    game = Game.deal("classic", seed=1)
    with closing(load(faulty_bot.spec("windows", 0, tmp_path / "pids"))) as bot:
        first_legal = game.legal_moves()[0]
        game.play(bot.act(game.view(game.seat)))
    assert game.moves == [first_legal]
    wait_until_gone(tmp_path / "pids")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [("cmd:", "a command must follow"), ("cmd:./no-bot", "No such file"), ("cmd:'a", "quotation")],
)
def test_a_command_that_cannot_start_says_why(spec, cause):
    with pytest.raises(BotError, match=cause):
        load(spec)


def answering_once(answer):
    return closing(load(f"cmd:sh -c 'read view; echo \"{answer}\"; read view; exit 3'", "101"))


def test_a_whole_turn_in_one_line_is_asked_for_once():
    game = position("101", table=["K5 K6 K7"], rack="R1 R2 R3 R4 K8 B1 B9", opened="runs")
    with answering_once("run R1 R2 R3 R4; add K8 0; discard B9") as bot:
        while game.seat == 0:
            game.play(bot.act(game.view(0)))
    assert rack(game) == "B1"


def test_a_bot_is_asked_again_once_it_has_drawn():
    game = position("101", rack="R1 R5 B9", left="K2")
    with answering_once("draw; discard B9") as bot:
        game.play(bot.act(game.view(0)))
        with pytest.raises(BotError, match="status 3"):
            bot.act(game.view(0))


@pytest.mark.needs("node")
@pytest.mark.parametrize("rules", ["classic", "101", "masabasi"])
def test_the_javascript_example_beats_random(rules):
    result = evaluate(f"cmd:node '{ROOT}/examples/bot.js'", "random", rules, hands=60, workers=2)
    assert result.edge_ci95[0] > 0


def test_a_copied_environment_starts_a_bot_of_its_own():
    bot = f"cmd:{shlex.join([sys.executable, '-m', 'okey_app', 'bot', 'easy'])}"
    with OneSeatEnv("classic", bot) as env:
        action = env.reset(seed=1)[0]["action_mask"].argmax()
        with copy.deepcopy(env) as twin:
            twin.step(action)
        env.step(action)
        assert twin.game.moves == env.game.moves
