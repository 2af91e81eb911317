"""Views from outside: partial ones are completed, and impossible ones say why."""

import random

import pytest

from mutations import mutated, try_view
from okey_env import Game, View
from okey_env.errors import ViewError
from random_hands import random_views

NEEDED = ("rules", "seat", "indicator", "rack", "stock", "piles")
CLASSIC = {
    "rules": "classic",
    "seat": 1,
    "indicator": "Y5",
    "rack": "R1 R2 R3 R7 Y5 Y9 B4 B5 B6 B12 K2 K8 K9 O",
    "stock": 48,
    "piles": ["K10", "", "", ""],
}
OPENED = {
    "rules": {"game": "101", "threshold": 30},
    "seat": 1,
    "indicator": "Y5",
    "rack": "R1 R1 R3 R5 R7 R9 R11 Y1 Y3 Y7 Y9 Y11 B2 B4 B6 B8 B12 K2 K4 K8 K10",
    "stock": 20,
    "piles": ["K13", "", "", ""],
    "melds": [{"seat": 0, "kind": "run", "tiles": "R10 O R12 R13"}],
}


def read(view, **changes):
    return View.from_dict(view | changes).to_dict()


def test_six_keys_are_the_start_of_the_seats_turn():
    view = read(CLASSIC)
    assert view["legal"] == ["draw", "show", "take"]
    assert (view["starter"], view["rack_sizes"], view["totals"]) == (0, [14] * 4, [20] * 4)
    assert (view["turn"]["number"], view["history"]) == (1, None)


def test_a_rack_with_its_extra_tile_has_drawn():
    view = read(CLASSIC, rack=CLASSIC["rack"] + " K7", stock=47)
    assert view["turn"]["drawn"]
    assert "discard K7" in view["legal"]


def test_empty_piles_and_an_extra_tile_are_the_starters_first_turn():
    view = read(CLASSIC, rack=CLASSIC["rack"] + " K7", piles=[""] * 4)
    assert (view["starter"], view["history"]) == (1, [])
    assert "show" in view["legal"]


def test_melds_tell_who_has_opened_and_what_is_left_in_its_rack():
    view = read(OPENED)
    assert view["opened"] == ["runs", None, None, None]
    assert (view["opening_worth"], view["rack_sizes"]) == ([46, 0, 0, 0], [17, 21, 21, 21])


def test_the_needed_keys_and_the_melds_give_the_true_moves_at_the_start_of_a_turn():
    checked = 0
    for view in random_views(range(60), 0.3, raising="off", game="101"):
        whole = view.to_dict()
        if view.to_move and not whole["turn"]["drawn"]:
            assert read({key: whole[key] for key in (*NEEDED, "melds")})["legal"] == whole["legal"]
            checked += 1
    assert checked > 100


def test_a_history_tells_all_that_is_left_out():
    for view in random_views(range(12), 0.1, visible_discards="all"):
        whole, told = view.to_dict(), (*NEEDED, "history", "draws", "scores")
        assert read({key: whole[key] for key in told if key in whole}) == whole


HALF_OPENED = {
    "rules": {"game": "101", "threshold": 81},
    "seat": 1,
    "indicator": "Y5",
    "rack": "R1 R5 R9 R10 R11 R12 Y1 Y3 Y10 Y11 Y12 B2 B4 B7 K2 K4 K5 K6 K7",
    "stock": 20,
    "piles": ["", "", "", ""],
    "melds": [{"seat": 1, "kind": "set", "tiles": "R13 B13 K13"}],
}


@pytest.mark.parametrize(("threshold", "is_going_on"), [(39, False), (40, True), (81, True)])
def test_melds_that_are_no_whole_opening_mean_that_it_is_going_on(threshold, is_going_on):
    view = read(HALF_OPENED, rules={"game": "101", "threshold": threshold})
    assert (view["turn"]["opening"], view["turn"]["opened_now"]) == (is_going_on, is_going_on)
    assert ("discard K2" in view["legal"]) != is_going_on


def test_half_an_opening_that_cannot_be_completed_is_refused():
    with pytest.raises(ViewError, match="cannot make its opening sufficient"):
        read(HALF_OPENED, rules={"game": "101", "threshold": 150})


def test_without_its_turn_a_view_has_no_discard_that_the_opening_forbids():
    halves = set()
    for view in random_views(range(150), 1, game="101"):
        whole = view.to_dict()
        if view.to_move and whole["opened"][view.seat] and not whole["turn"]["must_use"]:
            may_end = any(move.startswith(("discard", "finish")) for move in whole["legal"])
            bare = read({key: whole[key] for key in (*NEEDED, "melds", "opening_worth")})
            if whole["turn"]["drawn"] and not may_end:
                halves.add((whole["opened"][view.seat], view.rules.raising != "off"))
                assert bare["legal"] == whole["legal"]
            assert whole["turn"]["opening"] or not bare["turn"]["opening"]
    assert len(halves) == 4


def test_legal_and_unknown_keys_are_ignored_and_tiles_are_read_as_typed():
    typed = read(
        CLASSIC, legal=["finish O"], table=7, piles=[["siyah 10"], [], "", " "], stock=48.0
    )
    assert typed == read(CLASSIC)


def test_what_the_rules_hide_is_hidden_even_if_it_is_sent():
    view = read(
        CLASSIC,
        rules={"game": "classic", "visible_discards": "top"},
        piles=["K1 K10", "K3", "K4", "K5"],
        stock=44,
        known=["B1", "", "", ""],
        history=[[0, "discard K1"]],
    )
    assert (view["piles"][0], view["known"][0], view["history"]) == ("? K10", "", None)


@pytest.mark.parametrize(
    ("view", "changes", "message"),
    [
        (CLASSIC, {"rack": None}, '"rack" is missing'),
        (CLASSIC, {"format": 2}, "format 2 is unknown"),
        (CLASSIC, {"rules": "clasic"}, 'did you mean "classic"'),
        (CLASSIC, {"seat": 4}, '"seat": a whole number from 0 to 3'),
        (CLASSIC, {"seat": True}, "not true"),
        (CLASSIC, {"stock": 40}, "add up to 98, not 106: 40 in the stock, 56 in the racks"),
        (CLASSIC, {"rack": "R1 R2"}, "has 2 tiles, and must have 14"),
        (CLASSIC, {"rack_sizes": [15, 14, 13, 14]}, "seat 0 has 15 tiles"),
        (CLASSIC, {"piles": ["K10", "", ""]}, "4 players, and this list has 3"),
        (CLASSIC, {"piles": ["Y5", "", "", ""]}, "3 of Y5"),
        (CLASSIC, {"piles": ["Y6", "", "", ""]}, "write O for the okey"),
        (CLASSIC, {"piles": ["?", "", "", ""]}, "does not hide"),
        (CLASSIC, {"piles": ["", "", "K10", ""]}, "seat 0 has no discard"),
        (CLASSIC, {"known": ["", "K13", "", ""]}, "holds K13"),
        (CLASSIC, {"known": ["O O", "", "", ""]}, "3 of O"),
        (CLASSIC, {"turn": {"number": 200}}, '"max_turns"'),
        (CLASSIC, {"melds": OPENED["melds"]}, "nothing is laid on the table in Classic"),
        (CLASSIC, {"end": "finish"}, '"finisher"'),
        (CLASSIC, {"history": [[0, "discard K11"]]}, '"piles" does not agree with "history"'),
        (CLASSIC, {"history": [[0, "discard K10"], [0, "draw"]]}, "the turn of seat 1"),
        (CLASSIC, {"history": [[0, "draw"], [0, "discard K10"]]}, "first turn has no draw"),
        (CLASSIC, {"history": ["discard K10"]}, "a seat and a move"),
        (CLASSIC, {"history": [[0, "take"]] * 10_001}, "limit of 10,000"),
        (OPENED, {"melds": [{"seat": 0, "kind": "run", "tiles": "R12 R13 O"}]}, "is no run"),
        (OPENED, {"melds": [{"seat": 0, "kind": "pair", "tiles": "Y5"}]}, '"indicator_pair"'),
        (OPENED, {"melds": OPENED["melds"] * 43}, "limit of 42"),
        (OPENED, {"melds": OPENED["melds"] * 7}, "more tiles than its rack could spare"),
        (OPENED, {"opened": ["pairs", None, None, None]}, 'make that "runs"'),
        (OPENED, {"rack_sizes": [18, 21, 21, 21]}, "add up to 107"),
        (
            OPENED,
            {
                "rules": {"game": "101", "layoff_limit": 1},
                "melds": [{"seat": 0, "kind": "pair", "tiles": "K1 K1"}],
                "piles": [""] * 4,
                "turn": {"seat": 0, "adds": 2},
            },
            '"layoff_limit" of 1',
        ),
        (OPENED, {"turn": {"opening": True}}, "has yet to draw"),
        (
            OPENED,
            {"rack": OPENED["rack"] + " K13", "piles": [""] * 4, "turn": {"must_use": "K12"}},
            "holds K12",
        ),
        (
            OPENED,
            {"rack": OPENED["rack"] + " K13", "piles": [""] * 4, "turn": {"must_use": "K13"}},
            "dead end",
        ),
    ],
)
def test_an_impossible_view_says_why(view, changes, message):
    with pytest.raises(ViewError) as caught:
        View.from_dict(view | changes)
    assert message in str(caught.value)


@pytest.mark.parametrize("source", [None, [], "view", 7])
def test_a_view_is_an_object(source):
    with pytest.raises(ViewError, match="an object is needed"):
        Game.from_view(source, seed=0)


def test_a_damaged_view_is_refused_or_playable():
    rng = random.Random(1)
    accepted = []
    for view in random_views(range(100, 130), 0.05):
        for history in (view.to_dict()["history"], None):
            whole = view.to_dict() | {"history": history, "legal": None}
            accepted += [try_view(mutated(whole, rng)) for _ in range(6)]
    assert 0.05 < sum(accepted) / len(accepted) < 0.5
