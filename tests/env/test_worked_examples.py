"""Positions that every Okey player knows. The indicator is Y5, so `F` is a Y6."""

import pytest

from okey_env import analyse
from positions import legal, play, position, rack, refusal

WORTH_91 = "R10 R11 R12 R13 K7 K8 K9 B6 B7 B8"
OPEN_WITH_91 = "run R10 R11 R12 R13; run K7 K8 K9; run B6 B7 B8"
ALL_IN_RUNS = "R1 R2 R3 R4 R5 R6 R7 B1 B2 B3 B4 B5 B6 B7 K1 K2 K3 K4 K5 K6 K7"
LAY_ALL_RUNS = "run R1 R2 R3 R4 R5 R6 R7; run B1 B2 B3 B4 B5 B6 B7; run K1 K2 K3 K4 K5 K6 K7"
ELEVEN_IN_MELDS = "R1 R2 R3 R4 B7 B8 B9 B10 R12 Y12 B12"
FOURTEEN_IN_MELDS = f"{ELEVEN_IN_MELDS} K3 K4 K5"
SIX_PAIRS = "R1 R1 R4 R4 Y9 Y9 B2 B2 B13 B13 K7 K7"
SEVEN_PAIRS = f"{SIX_PAIRS} K11 K11"


@pytest.mark.parametrize(
    ("meld", "worth"),
    [
        ("run R10 R11 R12 R13", 46),
        ("set R9 Y9 B9 K9", 36),
        ("run B7 O B9", 24),
        ("run O O F", 15),
        ("run O Y3 Y4", 9),
    ],
)
def test_a_meld_is_worth_the_numbers_that_its_tiles_stand_for(meld, worth):
    game = position("101", rack=f"{meld[4:]} K1 K3", threshold=1)
    game.play(meld)
    assert game.view(0).to_dict()["opening_worth"][0] == worth


@pytest.mark.parametrize("meld", ["set B10 R10 B10", "run K13 K1 K2", "pair B5 R5", "pair F Y5"])
def test_101_refuses_what_is_no_meld(meld):
    kind, tiles = meld.split(maxsplit=1)
    game = position("101", rack=f"{tiles} R1 R3", threshold=1, min_pairs=1)
    assert refusal(game, meld) == f"not_a_{kind}"
    assert not any(move.startswith(kind) for move in legal(game))


@pytest.mark.parametrize(
    "tiles",
    [
        "R1 R2 R3 R4 Y7 Y8 Y9 Y10 R12 Y12 B12 B10 R10 B10",
        f"{ELEVEN_IN_MELDS} K13 K1 K2",
        f"{SIX_PAIRS} B5 R5",
        f"{SIX_PAIRS} F Y5",
    ],
)
def test_classic_has_no_finish_with_what_is_no_meld(tiles):
    assert refusal(position("classic", rack=f"{tiles} K9"), "finish K9") == "rack_incomplete"


@pytest.mark.parametrize("pair", ["F F", "F O", "O O"])
def test_jokers_make_pairs_in_both_games(pair):
    assert f"pair {pair}" in legal(position("101", rack=f"{pair} K9", min_pairs=1))
    assert "finish K9" in legal(position("classic", rack=f"{SIX_PAIRS} {pair} K9"))


def test_a_false_joker_that_is_a_1_follows_the_13_in_classic_only():
    classic = position("classic", indicator="K13", rack=f"{ELEVEN_IN_MELDS} K12 K13 F Y2")
    assert "finish Y2" in legal(classic)
    game = position("101", indicator="K13", rack="K12 K13 F Y2", opened="runs")
    assert refusal(game, "run K12 K13 F") == "not_a_run"
    assert analyse("K12 K13 F", indicator="K13", rules="101").melds == []


def test_melds_worth_100_do_not_open():
    game = position("101", rack=f"{WORTH_91} R3 Y3 B3 Y1 K13")
    assert refusal(game, "run R10 R11 R12") == "opening_out_of_reach"
    assert all(move.startswith("discard") for move in legal(game))


def test_melds_worth_101_open():
    game = position("101", rack=f"{WORTH_91} Y1 Y2 Y3 Y4 R1 K13")
    play(game, f"{OPEN_WITH_91}; run Y1 Y2 Y3 Y4; discard R1")
    assert game.view(0).to_dict()["opening_worth"][0] == 101


def test_melds_worth_less_open_if_they_leave_only_the_last_tile():
    game = position("101", rack=f"{ALL_IN_RUNS} Y13")
    play(game, LAY_ALL_RUNS)
    assert game.view(0).to_dict()["opening_worth"][0] == 84
    assert legal(game) == {"finish Y13"}


@pytest.mark.parametrize(("meld", "cost"), [("Y3 Y4 Y5", 101), ("R6 B6 K6", 101), ("Y5 O Y7", 0)])
def test_a_false_joker_is_playable_wherever_its_face_can_be_added(meld, cost):
    game = position("101", table=[meld], rack="F K2")
    game.play("discard F")
    assert game.view(0).to_dict()["penalties"] == [cost, 0, 0, 0]


def test_false_joker_frees_the_okey_that_stands_for_its_face():
    game = position("101", table=["Y5 O Y7"], rack="F K2", opened="runs")
    game.play("swap 0 F")
    assert rack(game) == "K2 O"


def test_a_swap_costs_nobody_anything():
    game = position("101", table=["B4 O B6"], rack="B5 K2", opened="runs")
    play(game, "swap 0 B5; discard K2")
    assert rack(game) == "O"
    assert game.view(0).to_dict()["penalties"] == [0, 0, 0, 0]


def test_one_turn_may_lay_off_tile_after_tile():
    game = position("101", table=["K8 K9 K10"], rack="R1 R3 K5 K6 K7", opened="runs")
    assert refusal(game, "add K6 0") == "does_not_fit"
    play(game, "add K7 0; add K6 0; add K5 0")
    assert game.view(0).to_dict()["melds"][0]["tiles"] == "K5 K6 K7 K8 K9 K10"


def test_an_okey_finish_doubles_the_numbers_left_but_not_a_held_okey():
    game = position(
        "101",
        rack="O",
        opened="runs",
        others={1: "B3 B4", 2: "B3 B4 O"},
        openings={1: ("runs", 101), 2: ("runs", 101)},
    )
    game.play("finish O")
    assert game.scores == [-202, 14, 115, 404]


def test_a_held_false_joker_counts_its_face_and_twice_that_for_a_pairs_opener():
    game = position(
        "101",
        rack="K2",
        opened="runs",
        others={1: "F", 2: "F"},
        openings={1: ("runs", 101), 2: ("pairs", 5)},
    )
    game.play("finish K2")
    assert game.scores == [-101, 6, 12, 202]


def test_a_pairs_opener_who_finishes_with_the_okey_doubles_twice():
    game = position("101", rack="O", opened="pairs")
    game.play("finish O")
    assert game.scores == [-404, 808, 808, 808]


@pytest.mark.parametrize(
    ("last", "own", "others"), [("Y13", -202, 404), ("O", -404, 808), ("F", -202, 404)]
)
def test_going_out_in_one_go_doubles(last, own, others):
    game = position("101", rack=f"{ALL_IN_RUNS} {last}")
    play(game, f"{LAY_ALL_RUNS}; finish {last}")
    assert game.scores == [own, others, others, others]


@pytest.mark.parametrize(
    ("tiles", "first_meld", "opens"),
    [
        (f"{WORTH_91} Y2 Y3 Y4 Y5 R5 B5 K5", "run K7 K8 K9", False),  # 120
        (f"{WORTH_91} Y9 Y10 Y11", "run K7 K8 K9", True),  # 121
        (SIX_PAIRS, "pair R1 R1", False),
        (SEVEN_PAIRS, "pair R1 R1", True),
    ],
)
def test_raising_after_120_and_six_pairs_asks_for_121_or_seven(tiles, first_meld, opens):
    earlier = {1: ("runs", 120), 2: ("pairs", 6)}
    game = position("101", rack=f"{tiles} B11 K2", openings=earlier, raising="all")
    assert (first_meld in legal(game)) == opens


@pytest.mark.parametrize(
    ("tiles", "last", "loss"),
    [
        (FOURTEEN_IN_MELDS, "K9", 2),
        (FOURTEEN_IN_MELDS, "F", 2),
        (FOURTEEN_IN_MELDS, "O", 4),
        (SEVEN_PAIRS, "K9", 4),
        (SEVEN_PAIRS, "O", 8),
    ],
)
def test_a_classic_finish_doubles_for_the_okey_and_for_pairs(tiles, last, loss):
    game = position("classic", rack=f"{tiles} {last}")
    game.play(f"finish {last}")
    assert game.scores == [0, -loss, -loss, -loss]
