"""Bots that answer in their own way, or play by slightly other rules."""

import shlex
import sys
import warnings
from collections import defaultdict
from pathlib import Path

import pytest

from command_line import okey
from okey_agents import load
from okey_agents.outside.agent import BotError
from okey_agents.outside.python import adopted
from okey_app.commands import _shared
from okey_env import Game, IllegalMoveError, View
from okey_env.options import OPTIONS
from okey_eval import evaluate
from positions import position, rack


class Answering:
    def __init__(self, answer):
        self.answers = [answer]

    def act(self, view):
        return self.answers.pop()


def played(answer, tiles):
    game = position("101", table=["K5 K6 K7"], rack=tiles, opened="runs")
    bot = adopted(Answering(answer), game.rules)
    while game.seat == 0 and not game.over:
        game.play(bot.act(game.view(0)))
    return game


@pytest.mark.parametrize("join", ["; ".join, list])
def test_a_python_bot_is_asked_once_for_a_whole_turn(join):
    turn = join(["run R1 R2 R3 R4", "add K8 0", "discard B9"])
    assert rack(played(turn, "R1 R2 R3 R4 K8 B1 B9")) == "B1"


@pytest.mark.parametrize(
    ("written", "meld"),
    [
        ("run R6 R4 R5", "R4 R5 R6"),
        ("run R6 R4 O", "R4 O R6"),
        ("run R12 R13 O", "O R12 R13"),
        ("run O R2 R1 R4", "R1 R2 O R4"),
        ("run R4 R5 O", "R4 R5 O"),
        ("set O K4 R4", "R4 K4 O"),
    ],
)
def test_a_meld_may_come_in_any_order_and_the_last_tile_may_be_discarded(written, meld):
    game = played(f"{written}; discard B9", f"{meld} B9")
    assert game.view(0).to_dict()["melds"][-1]["tiles"] == meld
    assert game.moves[-1] == "finish B9"


@pytest.mark.parametrize(
    ("answer", "code", "cause"),
    [
        ("run R5 R4 O", "not_a_run", "run O R4 R5 or run R4 R5 O"),
        ("run R4 R4 O", "not_a_run", "is no run"),
        ("discard B9; discard R4", "past_turn", "after the end"),
        (None, "unreadable_move", "a move is text"),
        ([], "unreadable_move", "no move"),
    ],
)
def test_an_answer_that_is_not_clear_is_refused(answer, code, cause):
    with pytest.raises(IllegalMoveError, match=cause) as refused:
        played(answer, "R4 R4 R5 O B9")
    assert refused.value.code == code


@pytest.mark.parametrize("visible", ["all", "top"])
def test_each_seat_of_each_hand_has_its_own_table_and_is_told_every_option(visible):
    seen, medium = defaultdict(list), load("medium", "101")

    class Noting:
        def act(self, view):
            seen[view.table].append(view.to_dict())
            return medium.act(view)

    evaluate("easy", Noting(), {"game": "101", "visible_discards": visible}, hands=8)
    assert len(seen) == 8 * 3
    for table, views in seen.items():
        assert len({(view["table"], view["seat"], view["indicator"]) for view in views}) == 1
        assert View.from_dict(views[0]).table == table
    assert set(views[0]["rules"]) == {name for name in OPTIONS if OPTIONS[name].game != "classic"}


def test_a_tables_name_owes_nothing_to_hidden_tiles():
    record = Game.deal("classic", seed=1, starter=0).record()
    racks = record["racks"]
    other = record | {"racks": [racks[0], *racks[:0:-1]], "stock": record["stock"].split()[::-1]}
    assert len({Game.from_record(each).view(0).for_bot().table for each in (record, other)}) == 1


SHAKY = """
import json, sys

class Bot:
    def __init__(self, rules=None, seed=None):
        print("started", file=sys.stderr)

    def act(self, view):
        return answer(view.to_dict())

def answer(view):
    if view["turn"]["number"] == 2:
        raise KeyError("lost")
    return "pass" if view["turn"]["drawn"] else "take; finish O; draw"

if __name__ == "__main__":
    Bot()
    for line in sys.stdin:
        print(answer(json.loads(line)), flush=True)
"""


@pytest.mark.parametrize("spec", ["py:shaky:Bot", f"cmd:{shlex.quote(sys.executable)} -S shaky.py"])
def test_a_stand_in_plays_each_failed_turn_and_only_a_crash_restarts(spec, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("shaky.py").write_text(SHAKY)
    rules = {"game": "101", "max_turns": 12}
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        result = evaluate(f"a={spec}", "easy", rules, 8, 0, on_failure="hard", bot_logs="logs")
    assert "hard plays it" in str(notices[0].message)
    assert result.edge == evaluate("hard", "easy", rules, 8, independent=True).edge
    codes = result.replaced["a"]
    assert (codes["crash"], codes["already_drawn"], result.replaced["easy"]) == (2, 2, {})
    assert result.forfeits["a"] == sum(codes.values()) > 8 * 2
    assert all(log.read_text().count("started") == 3 for log in Path("logs").glob("*.log"))


def test_minutes_end_a_run_at_whole_deals_and_a_log_shows_its_progress(monkeypatch):
    monkeypatch.setattr(_shared, "_SECONDS_BETWEEN_LINES", -1)
    run = okey("eval", "easy", "easy", "--minutes", 1e-9, "--workers", 1, "--json")
    assert (run.json["complete"], run.json["hands"] % 4) == (True, 0)
    assert f"hands: {run.json['hands']:,}\n" in run.err
    assert okey("eval", "easy", "easy", "--minutes", 9, "--hands", 8, "--json").json["hands"] == 8
    assert okey("eval", "easy", "easy", "--minutes", 0).status == 2


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("view.turn", "AttributeError"),
        ("open('weights.json')", "FileNotFoundError"),
        ("okey_env.analyse('R14', indicator=view.indicator)", "NotationError"),
    ],
)
def test_a_python_bots_error_is_told_with_its_own_line(line, error, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    source = "import okey_env\nclass Bot:\n def __init__(self, *_): ...\n def act(self, view):\n"
    (tmp_path / f"raises_{error}.py").write_text(f"{source}  {line}\n")
    with pytest.raises(BotError, match=f"raised {error}") as failure:
        evaluate(f"py:raises_{error}:Bot", "easy", "classic", 4)
    assert line in str(failure.value) and str(failure.value).count('File "') == 1
