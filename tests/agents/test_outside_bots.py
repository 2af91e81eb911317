"""A cmd: bot is held to the protocol, and leaves nothing running."""

import copy
import json
import re
import shlex
import sys
import tempfile
from collections import Counter
from contextlib import closing

import pytest

import faulty_bot
from frozen import stored
from okey_agents import load
from okey_agents.gym.one_seat import OneSeatEnv
from okey_agents.outside import BotError, process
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
    assert report.keys() >= stored("bot-failure-1.json").keys()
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


def python_bot(tmp_path, before="", each="", after=""):
    """A bot that plays the first legal move, with these statements around its loop and in it."""
    (tmp_path / "bot.py").write_text(
        f"import json, sys, time\n{before}\nfor count, line in enumerate(sys.stdin):\n"
        f"    view = json.loads(line)\n    {each}\n    print(view['legal'][0], flush=True)\n{after}"
    )
    return "mine=cmd:" + shlex.join([sys.executable, "-S", str(tmp_path / "bot.py")])


def test_starting_up_has_a_time_of_its_own(tmp_path):
    bot = python_bot(tmp_path, before="time.sleep(600)")
    with pytest.raises(BotError, match=r"no answer in 0\.2 s.*before its first answer"):
        evaluate(bot, "easy", hands=4, move_timeout=600, startup_timeout=0.2)
    bot = python_bot(tmp_path, before="time.sleep(1)", each="time.sleep(600 * count)")
    with pytest.raises(BotError, match=r"no answer in 0\.2 s") as failure:
        evaluate(bot, "easy", hands=4, move_timeout=0.2)
    assert "first answer" not in str(failure.value)


def test_logs_are_kept_to_the_last_word_and_never_overwritten(tmp_path):
    goodbye = "time.sleep(0.7); sys.stderr.write('x' * 200_000 + 'bye')"
    bot = python_bot(tmp_path, "sys.stderr.write('hello')", after=goodbye)
    for _ in range(2):
        evaluate(bot, "easy", hands=4, bot_logs=tmp_path / "logs")
    logs = {log.name: log.read_text() for log in (tmp_path / "logs").iterdir()}
    assert logs == dict.fromkeys(["mine-1.log", "mine-2.log"], f"hello{'x' * 200_000}bye")


def test_a_bot_that_does_not_exit_is_killed_with_a_notice(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "TIME_TO_EXIT", 0.1)
    with pytest.warns(UserWarning, match='"mine" was killed'):
        evaluate(python_bot(tmp_path, after="time.sleep(600)"), "easy", hands=4)


def test_random_plays_the_whole_of_a_forfeited_turn_and_the_bot_plays_on(tmp_path):
    note = "print(view['stock'], len(view['rack'].split()), file=sys.stderr, flush=True)"
    bot = python_bot(tmp_path, each=f"{note}; assert count < 20 or 'draw' not in view['legal']")
    with pytest.warns(UserWarning, match="forfeits each turn") as notices:
        result = evaluate(
            bot, "easy", hands=8, seed=0, on_failure="forfeit", bot_logs=tmp_path / "logs"
        )
    log = (tmp_path / "logs/mine-1.log").read_text()
    assert result.forfeits == {"mine": log.count("Traceback"), "easy": 0}
    assert (len(notices), result.hands, result.forfeits["mine"] > 1) == (1, 8, True)
    sizes = Counter(re.findall(r"^\d+ (14|15)$", log, re.MULTILINE))
    # It is asked to discard after each of its own draws, and in the two hands that it starts.
    assert sizes["15"] <= sizes["14"] - result.forfeits["mine"] + 2


def test_a_bot_that_never_answers_plays_as_random_and_is_soon_left_alone(tmp_path):
    bot = "mine=cmd:sh -c 'echo started >&2; read view'"
    with pytest.warns(UserWarning, match="forfeits each turn"):
        result = evaluate(bot, "easy", "101", 16, 0, on_failure="forfeit", bot_logs=tmp_path)
    assert result.edge == evaluate("random", "easy", "101", 16, independent=True).edge
    assert (tmp_path / "mine-1.log").read_text().count("started") <= 11 < result.forfeits["mine"]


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
    result = evaluate(
        f"cmd:node '{ROOT}/examples/bot.js'", "random", rules, hands=60, seed=0, workers=2
    )
    assert result.edge_ci95[0] > 0


@pytest.mark.needs("node")
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("node missing.js", "Cannot find module"),
        ("node -e 'null.rack'", "TypeError: Cannot read"),
        (shlex.join([sys.executable, "-c", "1 / 0"]), "ZeroDivisionError"),
    ],
)
def test_a_crash_is_told_in_the_runtimes_own_words(command, cause):
    game = Game.deal("classic", seed=1)
    with pytest.raises(BotError, match=cause):
        load(f"cmd:{command}").act(game.view(game.seat))


def test_a_copied_environment_starts_a_bot_of_its_own():
    bot = f"cmd:{shlex.join([sys.executable, '-m', 'okey_app', 'bot', 'easy'])}"
    with OneSeatEnv("classic", bot) as env:
        action = env.reset(seed=1)[0]["action_mask"].argmax()
        with copy.deepcopy(env) as twin:
            twin.step(action)
        env.step(action)
        assert twin.game.moves == env.game.moves
