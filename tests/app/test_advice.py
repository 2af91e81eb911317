"""`okey advise` and `advise`. The indicator is Y5, so the okey is the yellow 6."""

from collections import Counter
from dataclasses import asdict

import pytest

from command_line import okey
from mutations import check_playable
from okey_app.coach import advise
from okey_app.coach.typed_position import typed_view
from okey_env import Game, OkeyError, Rules
from random_hands import random_views

WAITING = "R1 R2 R3 R4 Y9 Y10 Y11 B4 B5 B6 B7 K8 K9 K1"
SHORT_OF_101 = "R10 R11 R12 R13 Y9 B9 K9 B6 B7 K1 K2 K4 Y1 Y3 R2 R5 B1 B13 K12 Y12 R7"


def run(rack, *options):
    return okey("advise", "--indicator", "Y5", "--rack", rack, *options)


def advice(rack, *options):
    return run(rack, *options, "--json").json


def test_a_tile_that_finishes_is_taken():
    told = advice(WAITING, "--left", "K10")
    assert (told["move"], told["distance"]) == ("take", 1)
    assert told["choices"][0]["moves"] == ["take", "finish K1"]


def test_without_the_tile_on_the_left_the_move_is_to_draw():
    told = advice(WAITING)
    assert (told["move"], told["choices"], told["loose"]) == ("draw", [], "K1")
    assert sorted(told["groups"]) == ["B4 B5 B6 B7", "K8 K9", "R1 R2 R3 R4", "Y9 Y10 Y11"]
    assert "--left" in told["notes"][0]


def test_useful_tiles_are_counted_among_those_not_typed():
    assert advice(WAITING)["useful"] == {"K7": 2, "K10": 2, "O": 2}
    assert advice(WAITING, "--discards", "K7 K10 K10", "--stock", 3)["useful"] == {"K7": 1, "O": 2}


def test_a_discard_keeps_the_wait_and_the_choices_are_ranked():
    told = advice(f"{WAITING} B13")
    assert told["move"] in ("discard K1", "discard B13")
    assert told["useful"] == {"K7": 2, "K10": 2, "O": 2}
    best, *others = told["choices"]
    assert (best["behind"], best["margin"]) == (0, 0)
    assert others and sorted(others, key=lambda choice: choice["behind"]) == others
    assert all(best["value"] - each["value"] == pytest.approx(each["behind"]) for each in others)


def test_a_rack_is_read_as_typed_and_repeated_in_colour_words():
    typed = "kırmızı 1, KIRMIZI 2; 3r red4 sarı 9 yellow10 y11 mavi 4 b5 B6 · b7 siyah 8 k9 sarı 6"
    assert advice(typed) == advice(WAITING.replace("K1", "O"))
    said = run(typed).out
    assert "black 8" in said and "black 9, okey" in said and "the okey is the yellow 6" in said


def test_a_rack_and_a_table_are_read_as_advice_prints_them():
    told = advice(WAITING)
    assert advice(" | ".join([*told["groups"], told["loose"]])) == told
    typed = ("R1 R2 K9", "--rules", "101", "--table")
    assert advice(*typed, "0: R4 R5 R6 | 1: Y7 B7 K7") == advice(*typed, "R4 R5 R6; Y7 B7 K7")


def test_a_green_discard_is_not_advised_for_a_yellow_run():
    refused = run(WAITING.replace("Y", "sarı "), "--left", "yeşil 12")
    assert refused.status == 2 and "green and yellow" in refused.err


def test_a_rack_short_of_opening_is_told_its_worth_and_why_it_cannot_take():
    told = advice(SHORT_OF_101, "--rules", "101", "--left", "B8")
    assert (told["move"], told["value"], told["value_needed"]) == ("draw", 76, 101)
    assert told["useful"]["B8"] == 1 and "K5" not in told["useful"]
    assert "cannot take B8" in told["notes"][0] and "97" in told["notes"][0]
    lower = advice(SHORT_OF_101, "--rules", "101", "--set", "threshold=90", "--left", "B8")
    assert "take" in [choice["moves"][0] for choice in lower["choices"]]


def test_a_rack_with_many_pairs_is_arranged_in_pairs():
    rack = "R1 R1 Y3 Y3 B7 B7 K9 K9 R4 R6 R8 R12 Y1 Y8 Y11 B2 B5 B10 K2 K5 K13"
    told = advice(rack, "--rules", "101")
    assert (told["pairs"], told["groups"]) == (4, ["R1 R1", "Y3 Y3", "B7 B7", "K9 K9"])
    assert told["useful"]["K13"] == 1 and "R2" not in told["useful"]


@pytest.mark.parametrize(
    "table",
    [
        ["K5 K6 K7; R8 Y8 O"],
        ["k5 k6 k7, set r8 sarı 6 y8"],
        ["K7,K6,K5 | R8,Y8,okey"],
        ["K5 K7 K6\r\n\r\nR8 Y8 O\r\n"],
        ["run K5 K6 K7", "R8, Y8, O"],
        ['["K5 K6 K7", "R8 Y8 O"]'],
        ['[["K5", "K6", "K7"], ["R8", "Y8", "O"]]'],
    ],
)
def test_a_short_rack_has_opened_and_lays_off_on_the_table(table):
    options = [word for text in table for word in ("--table", text)]
    told = advice("K4 R13", "--rules", "101", *options)
    assert told["choices"][0]["moves"] == ["add K4 0", "finish R13"]
    assert told["value_needed"] is None and "must have opened" in told["notes"][0]


def test_an_opened_seat_can_use_what_fits_the_table_or_its_rack():
    told = advice("R1 R2 B13", "--rules", "101", "--table", "K5 K6 K7", "--left", "Y1")
    assert told["useful"] == {"R3": 2, "K4": 2, "K8": 2, "O": 2}


@pytest.mark.parametrize(
    ("rack", "options", "words"),
    [
        ("R1 R2 R3", [], "--rack has 3 tiles, and a rack holds 14"),
        (SHORT_OF_101, [], "is it --rules 101?"),
        (SHORT_OF_101[:-3], ["--rules", "101"], "--rack has 20 tiles"),
        ("", ["--rules", "101"], "--rack has 0 tiles"),
        (f"{WAITING} purple 3", [], '--rack: unknown tile "purple"'),
        (f"{WAITING} R1", ["--left", "R1"], "one R1 too many"),
        (f"{WAITING} Y5", ["--left", "Y5"], "one is the indicator"),
        (WAITING, ["--left", "R7 R8"], "--left: one tile is needed"),
        (WAITING, ["--table", "K5 K6 K7"], "nothing is laid on the table in Classic"),
        (WAITING, ["--opened", "runs"], "no opening in Classic"),
        (WAITING, ["--stock", 49], "--stock must be from 1 to 48"),
        ("K4 R13", ["--rules", "101", "--opened", "yes"], '"runs" or "pairs"'),
        ("K4 R13", ["--rules", "101", "--table", "K5 K6 K7 R8 Y8 B8"], 'put ";" between melds'),
        ("K4 R13", ["--rules", "101", "--table", "R5 O O"], "reads two ways"),
        ("K4 R13", ["--rules", "101", "--table", "Y5"], "indicator_pair"),
        ("K4 R13", ["--rules", "101", "--table", "[1, 2]"], "a JSON list of melds"),
    ],
)
def test_a_position_that_cannot_be_is_told_why(rack, options, words):
    outcome = run(rack, *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err


def check_advice(view):
    told = advise(view)
    assert Counter(" ".join([*told.groups, told.loose]).split()) == Counter(view.rack)
    for choice in told.choices:
        game = Game.from_view(view, seed=1)
        for move in choice.moves:
            game.play(move)
    return told


def test_any_real_position_can_be_typed_and_is_a_whole_game(scale):
    real = [view for view in random_views(range(16 * scale), 0.04) if view.to_move]
    for view in real:
        facts = view.to_dict()
        left = None if facts["turn"]["drawn"] else facts["piles"][view.seat - 1].split()[-1]
        typed, _ = typed_view(
            view.rules,
            facts["indicator"],
            facts["rack"],
            left=left,
            table=[f"{meld['kind']} {meld['tiles']}" for meld in facts["melds"]],
            opened=facts["opened"][view.seat],
            stock=facts["stock"],
        )
        assert (typed.rack, typed.public.drawn) == (view.rack, view.public.drawn)
        check_playable(Game.from_view(typed, seed=0), moves=12)
        check_advice(typed)
    assert len(real) > 30


def test_advice_is_legal_and_the_same_when_the_hidden_tiles_are_dealt_anew():
    for view in random_views(range(20, 26), 0.04):
        if view.to_move:
            anew = Game.from_view(view, seed=5).view(view.seat)
            assert asdict(check_advice(view)) == asdict(advise(anew))
        else:
            with pytest.raises(OkeyError, match=r"over|moves"):
                advise(view)


def test_a_swap_is_worth_its_fine_more_and_the_notes_say_whose_the_melds_are():
    position = ("--table", "K5 O K7; R1 R2 R3; Y9 Y10 Y11 Y12; B1 B2 B3 B4; R8 R9 R10 R11 R12 R13")
    plain, fined = (
        advice("K6 B9 B13 R5 Y2 K12 K1 Y4", "--rules", rules, *position)
        for rules in ("101", "cezali")
    )
    assert plain["move"] == fined["move"] == "swap 0 K6"
    gain = fined["choices"][0]["value"] - plain["choices"][0]["value"]
    assert gain == pytest.approx(101 / 3, abs=12)
    assert any("an opponent's" in note for note in fined["notes"])
    assert not any("swap" in note for note in plain["notes"])


def test_no_show_is_advised_where_there_is_none():
    def mentions_show(*options):
        notes = advice(WAITING.replace("K1", "Y5"), *options)["notes"]
        return any("show" in note for note in notes)

    assert mentions_show() and not mentions_show("--set", "show_points=0")


def test_a_typed_table_is_never_taken_to_be_the_partners():
    table = ["K5 O K7 K8 K9 K10 K11 K12 K13", "B1 B2 B3 B4 B5 B6 B7 B8", "Y7 Y8 Y9 Y10 Y11 Y12"]
    rack = "R1 R1 R2 R2 R3 R3 R4 R4 R5 R5 R6 R6 R7 R7 R8 R8 R9 R9 K6"
    view, _ = typed_view(Rules.preset("cezali", teams=True), "Y5", rack, table=table, opened="runs")
    facts = view.to_dict()
    assert facts["opened"][2] and {meld["seat"] for meld in facts["melds"]} == {3}
