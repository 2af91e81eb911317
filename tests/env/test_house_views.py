"""What the house rules add to a view: a turn's `melds` and `grown`, and a bonus."""

import pytest

from okey_env import Game, View
from okey_env.errors import ViewError
from positions import play, position
from random_hands import random_views

RELEASED_TURN = ["seat", "number", "drawn", "must_use", "opening", "opened_now", "adds"]
NEEDED = ("rules", "seat", "indicator", "rack", "stock", "piles")
# Seat 0 opened earlier with meld 0. It has drawn, and laid off K8 on meld 1.
MID_TURN = {
    "rules": {"game": "101", "threshold": 30, "layoff_cap": 1, "extra_pairs": 1},
    "seat": 0,
    "indicator": "Y5",
    "rack": "R1 R1 R3 R3 R9 R13 Y1 Y3 Y11 B2 B4 B12 K2 K4 K9 K12 K13 O",
    "stock": 16,
    "piles": ["R5", "Y9", "B6", "Y13"],
    "rack_sizes": [18, 15, 19, 21],
    "melds": [
        {"seat": 0, "kind": "run", "tiles": "R10 R11 R12"},
        {"seat": 1, "kind": "run", "tiles": "K5 K6 K7 K8"},
        {"seat": 1, "kind": "set", "tiles": "Y7 B7 K7"},
        {"seat": 2, "kind": "pair", "tiles": "B8 B8"},
    ],
    "turn": {"drawn": True, "grown": [[1, 0, 1]]},
}
# Seat 0 has just laid the first meld of the hand.
OPENING = {
    "rules": MID_TURN["rules"],
    "seat": 0,
    "indicator": "Y5",
    "rack": MID_TURN["rack"] + " K8",
    "stock": 20,
    "piles": [""] * 4,
    "melds": MID_TURN["melds"][:1],
    "turn": {"opened_now": True},
}


def read(view, rules=None, **turn):
    changed = {"rules": view["rules"] | (rules or {}), "turn": view["turn"] | turn}
    return View.from_dict(view | changed).to_dict()


def test_a_turn_has_its_released_keys_and_two_more_only_under_the_two_limits():
    seen = set()
    for view in random_views(range(40), 0.03):
        limited = view.rules.extra_pairs is not None or view.rules.layoff_cap is not None
        assert list(view.to_dict()["turn"]) == RELEASED_TURN + ["melds", "grown"] * limited
        seen.add(limited)
    assert seen == {False, True}


def test_a_turn_counts_its_new_melds_and_the_lay_offs_on_older_ones_until_it_ends():
    game = position(
        "101",
        rack="R1 R2 R3 R4 R7 K4 K8 K9 B1 B13",
        table=["Y7 B7 K7", "B9 B10 B11", "K5 K6 K7"],
        opened="runs",
        layoff_cap=2,
    )
    play(game, "add K8 2; add K9 2; add K4 2; run R1 R2 R3 R4; add R7 0")
    turn = game.view(1).to_dict()["turn"]
    assert (turn["melds"], turn["grown"], turn["adds"]) == (1, [[0, 0, 1], [2, 1, 2]], 5)
    game.play("discard B1")
    turn = game.view(1).to_dict()["turn"]
    assert (turn["melds"], turn["grown"]) == (0, [])


def test_grown_closes_one_end_and_by_default_nothing_has_grown():
    view = read(MID_TURN)
    assert (view["turn"]["melds"], view["turn"]["adds"]) == (0, 1)
    assert "add K4 1" in view["legal"] and "add K9 1" not in view["legal"]
    assert "add K9 1" in read(MID_TURN, grown=None)["legal"]


def test_in_the_turn_of_its_opening_all_of_a_seats_melds_are_new_by_default():
    assert read(OPENING)["turn"]["melds"] == 1
    assert read(OPENING, opened_now=None)["turn"]["melds"] == 0


def test_a_seat_that_must_wait_is_still_opening_by_default():
    assert read(OPENING, {"wait_after_opening": True})["turn"]["opening"]


def test_a_history_gives_both_and_they_must_agree_with_it():
    views = random_views(range(4), 1, "101", layoff_cap=2, threshold=15, visible_discards="all")
    grown = [view for view in (each.to_dict() for each in views) if view["turn"]["grown"]]
    assert grown
    for view in (view for view in grown[::5] if "end" not in view):
        told = {key: view[key] for key in (*NEEDED, "history", "draws")}
        assert View.from_dict(told).to_dict() == view
        with pytest.raises(ViewError, match='"turn" does not agree with "history"'):
            read(view, grown=[])


def test_other_rules_ignore_both():
    view = read(MID_TURN, {"layoff_cap": None, "extra_pairs": None}, melds="many")
    assert list(view["turn"]) == RELEASED_TURN


@pytest.mark.parametrize(
    ("view", "turn", "message"),
    [
        (MID_TURN, {"melds": 1}, "seat 0 must have laid"),
        (MID_TURN, {"melds": 9}, "seat 0 must have laid"),
        (MID_TURN, {"melds": -1}, '"melds": a whole number'),
        (MID_TURN, {"grown": [[1, 0]]}, "such as [2, 0, 1]"),
        (MID_TURN, {"grown": [[1, 0, -1]]}, "a whole number"),
        (MID_TURN, {"grown": [[1, 0, 1], [1, 1, 0]]}, "lists a meld twice"),
        (MID_TURN, {"grown": [[4, 0, 1]]}, "meld 4 is not one"),
        (MID_TURN, {"grown": [[1, 1, 1]]}, "meld 1 cannot have had these lay-offs"),
        (MID_TURN, {"grown": [[3, 0, 1]]}, "meld 3 cannot have had these lay-offs"),
        (MID_TURN, {"adds": 0}, 'more lay-offs than the turn\'s "adds"'),
        (OPENING, {"melds": 0}, 'all the "melds" of seat 0 are new'),
        (OPENING, {"grown": [[0, 0, 1]]}, "meld 0 is not one"),
    ],
)
def test_a_turn_that_cannot_have_happened_says_why(view, turn, message):
    with pytest.raises(ViewError) as caught:
        read(view, **turn)
    assert message in str(caught.value)


def test_a_turn_that_went_past_a_limit_is_refused():
    melds = [dict(meld) for meld in MID_TURN["melds"]]
    melds[1]["tiles"] = "K4 K5 K6 K7 K8"
    both_ends = MID_TURN | {"melds": melds, "rack_sizes": [18, 14, 19, 21]}
    assert read(both_ends, grown=[[1, 1, 1]])["turn"]["adds"] == 2
    for rules, grown in (({}, [1, 0, 2]), ({"layoff_cap_per": "meld"}, [1, 1, 1])):
        with pytest.raises(ViewError, match='meld 1 is over "layoff_cap"'):
            read(both_ends, rules, grown=[grown])
    game = Game.from_view(MID_TURN, seed=0)
    game.play("pair R1 R1")
    with pytest.raises(ViewError, match='more new pairs than "extra_pairs" allows'):
        read(game.view(0).to_dict(), {"extra_pairs": 0})
    with pytest.raises(ViewError, match="lasts to the end of its turn"):
        read(OPENING, {"wait_after_opening": True}, opening=False)


def test_penalties_are_negative_only_by_one_bonus():
    with_bonus = MID_TURN | {"penalties": [-101, 0, -94, 0]}
    assert read(with_bonus, {"bonus_points": 30})["penalties"] == [-101, 0, -94, 0]
    with pytest.raises(ViewError, match=r'"penalties".* from 0 '):
        read(with_bonus)
    with pytest.raises(ViewError, match=r'"penalties".* from -101 '):
        read(MID_TURN | {"penalties": [-202, 0, 0, 0]}, {"bonus_points": 30})


def test_nobody_has_shown_where_there_is_no_show():
    view = Game.deal({"game": "classic", "show_points": 0}, seed=1).view(0).to_dict()
    with pytest.raises(ViewError, match='"show_points" is 0'):
        View.from_dict(view | {"history": None, "shown_by": 1})
