"""What the page of leaks says."""

import re
from html import unescape

import pytest

from command_line import okey
from okey_eval.mistakes.judge import Departure, Effort
from okey_eval.mistakes.kinds import WORDS
from okey_eval.mistakes.leaks import Leak, LeakTally
from okey_eval.play import by_decisions
from okey_eval.reports.leaks import leak_lines, what_to_fix, write_leaks
from positions import play, position


def leak(kind, low, high, count=5):
    return Leak(kind, (low + high) / 2, (low, high), count, [])


def text_of(html):
    return " ".join(unescape(re.sub(r"<small>.</small>|<[^>]*>", " ", html)).split())


@pytest.fixture
def page_of(tmp_path):
    def written(leaks):
        write_leaks(tmp_path / "leaks.html", "", "", leaks, "medium", deals=50)
        return (tmp_path / "leaks.html").read_text("utf-8")

    return written


@pytest.mark.parametrize(
    ("leaks", "deals", "advice"),
    [
        ([("setback", 5, 9), ("missed_lay", 1, 4)], 50, 'Fix "broke a meld" first'),
        ([("weaker_move", 8, 12), ("setback", 5, 9)], 50, 'Fix "broke a meld" first'),
        ([("setback", 5, 9), ("missed_lay", 1, 6)], 50, 'but "laid too little" may cost more'),
        ([("missed_lay", -1, 19), ("setback", 5, 9)], 50, 'but "laid too little" may cost more'),
        ([("setback", -1, 9)], 50, "no named leak is sure to cost points"),
        ([("setback", 5, 9)], 6, "is not settled yet"),
    ],
)
def test_a_leak_is_the_first_to_fix_only_if_it_stands_clear(leaks, deals, advice):
    assert advice in what_to_fix([leak(*each) for each in leaks], deals)


def test_each_name_is_explained_and_a_leak_that_never_happened_is_left_out(page_of):
    leaks = [leak("setback", 5, 9), leak("fed_finish", -2, 0, count=0)]
    shown = text_of(page_of(leaks))
    assert WORDS["setback"].meaning in shown
    assert "fed a finish" not in shown + "".join(leak_lines(leaks, "medium", 50))


def test_a_position_shows_the_meld_that_a_move_names_and_marks_what_differs(page_of):
    def turn(moves):
        play(after := game.copy(), moves)
        return after.moves

    game = position("101", rack="B7 R1 R2 R3 K9 Y13", table=["B4 B5 B6"], opened="runs")
    played, better = turn("run R1 R2 R3; discard K9"), turn("add B7 0; run R1 R2 R3; discard Y13")
    tally = LeakTally(100.0)
    tally.add([Departure(0, game.view(0), played, better, "missed_lay", 7.0, False)], [0], [1])
    marked = re.findall(r'"group differs">(.*?)\n</span>', page_of(tally.leaks()), re.DOTALL)
    assert list(map(text_of, marked)) == ["discard 9", "add 7 to 4 5 6", "discard 13"]


@pytest.mark.parametrize(("hands", "is_too_few"), [(24, True), (40, False)])
def test_the_verdict_has_an_interval_only_if_it_trusts_it(tmp_path, monkeypatch, hands, is_too_few):
    monkeypatch.setattr(by_decisions, "EFFORTS", {"classic": Effort(4)})
    page = tmp_path / "leaks.html"
    okey("eval", "easy", "medium", "--hands", hands, "--by-decisions", "--report", page)
    verdict = re.search(r'class="verdict">(.*?)</p>', page.read_text("utf-8"))[1]
    assert "edge by decisions" in verdict
    assert ("too few hands" in verdict, "95%:" in verdict) == (is_too_few, not is_too_few)
