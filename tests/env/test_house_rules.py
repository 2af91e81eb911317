"""The house rules, where the stored hands never or barely reach them. The indicator is Y5."""

import pytest

from okey_env import IllegalMoveError
from positions import legal, play, position, rack, refusal, table

TWO_OPENED = {
    "others": {1: "B3 B4 O", 2: "K3 K4", 3: "R12 R13"},
    "openings": {1: ("runs", 101), 2: ("pairs", 5)},
}


def penalties(game):
    return game.view(0).to_dict()["penalties"]


def pairs_in_one_go_with_the_okey(**options):
    game = position("101", rack="R1 R1 R2 R2 O", min_pairs=2, **TWO_OPENED, **options)
    play(game, "pair R1 R1; pair R2 R2; finish O")
    return game.scores


@pytest.mark.parametrize(
    ("options", "m"),
    [
        ({}, 4),
        ({"in_one_go": "any"}, 8),
        ({"in_one_go": "any", "pairs_finish_doubles": False}, 4),
        ({"pairs_finish_doubles": False}, 2),
        ({"in_one_go": "any", "max_multiplier": 4}, 4),
        ({"in_one_go": "any", "max_multiplier": 2}, 2),
        ({"max_multiplier": 1}, 1),
    ],
)
def test_the_okey_pairs_and_one_go_each_double_up_to_the_most_allowed(options, m):
    assert pairs_in_one_go_with_the_okey(**options) == [-101 * m, 7 * m + 101, 14 * m, 202 * m]


@pytest.mark.parametrize(("most", "own"), [(1, -101), (2, -202), (4, -202)])
def test_the_most_allowed_also_holds_a_finisher_whom_only_the_okey_doubles(most, own):
    assert pairs_in_one_go_with_the_okey(finisher_doubles="okey", max_multiplier=most)[0] == own


@pytest.mark.parametrize(
    ("in_one_go", "table", "score"),
    [
        ("first", [], -202),
        ("first", ["K1 K2 K3"], -101),
        ("any", ["K1 K2 K3"], -202),
        ("off", [], -101),
    ],
)
def test_which_finish_in_the_turn_of_the_opening_doubles(in_one_go, table, score):
    game = position("101", rack="R1 R2 R3 K9", table=table, in_one_go=in_one_go)
    play(game, "run R1 R2 R3; finish K9")
    assert game.scores[0] == score


@pytest.mark.parametrize(
    ("held_okey", "opened", "score"),
    [
        ("flat", "runs", 7 * 2 + 101),
        ("scaled", "runs", (7 + 101) * 2),
        ("scaled", "pairs", (7 + 101) * 2 * 2),
        ("scaled", None, 202 * 2),
        ("everyone", "pairs", (7 + 101) * 2 * 2),
        ("everyone", None, (202 + 101) * 2),
    ],
)
def test_a_held_okey_after_a_finish_with_the_other(held_okey, opened, score):
    game = position(
        "101",
        rack="O",
        opened="runs",
        others={1: "B3 B4 O"},
        openings={1: (opened, 5)} if opened else {},
        held_okey=held_okey,
    )
    game.play("finish O")
    assert game.scores[1] == score


@pytest.mark.parametrize(
    ("stock_out", "scores"),
    [
        ("racks", [5 + 101, 7 + 101, 14, 202]),
        ("plain", [5 + 101, 7 + 101, 7, 202]),
        ("okeys", [101, 101, 0, 0]),
        ("nothing", [101, 0, 0, 0]),
    ],
)
def test_an_empty_stock_scores_as_the_table_agreed_and_keeps_the_penalties(stock_out, scores):
    game = position("101", rack="K5 O", opened="runs", stock="", stock_out=stock_out, **TWO_OPENED)
    game.play("discard O")
    assert game.scores == scores


def test_a_runs_opener_lays_so_many_pairs_a_turn_and_more_in_the_next():
    game = position(
        "101", rack="R1 R1 R2 R2 R9 R9 K7 K9", table=["B8 B8"], opened="runs", extra_pairs=2
    )
    play(game, "pair R1 R1; pair R2 R2")
    assert refusal(game, "pair R9 R9") == "extra_pairs"
    play(game, "discard K7")
    while game.seat:
        play(game, f"draw; discard {rack(game, game.seat).split()[0]}")
    play(game, "draw; pair R9 R9")


def test_a_pairs_opener_has_no_limit_on_its_pairs():
    game = position("101", rack="R1 R1 R2 R2 K7", opened="pairs", extra_pairs=0)
    play(game, "pair R1 R1; pair R2 R2; finish K7")


def test_the_one_extra_pair_is_kept_for_the_taken_tile():
    game = position(
        "101", rack="R1 R1 R9 K7", left="R9", table=["B8 B8"], opened="runs", extra_pairs=1
    )
    game.play("take")
    assert refusal(game, "pair R1 R1") == "taken_tile_stranded"


def test_a_cap_of_two_counts_each_end_of_a_run_apart():
    game = position(
        "101", rack="K3 K4 K8 K9 K10 R1", table=["K5 K6 K7"], opened="runs", layoff_cap=2
    )
    play(game, "add K8 0; add K9 0")
    assert refusal(game, "add K10 0") == "layoff_cap"
    play(game, "add K4 0; add K3 0")


def test_a_cap_of_two_for_the_meld_counts_both_ends_together():
    game = position(
        "101",
        rack="K3 K4 K8 O R1",
        table=["K5 K6 K7"],
        opened="runs",
        layoff_cap=2,
        layoff_cap_per="meld",
    )
    play(game, "add K8 0; add K4 0")
    assert refusal(game, "add K3 0") == refusal(game, "add O 0 high") == "layoff_cap"


def test_a_swap_and_a_run_of_this_turn_have_no_cap():
    game = position(
        "101", rack="K6 K8 R1 R2 R3 R4 R5 B1", table=["K5 O K7"], opened="runs", layoff_cap=1
    )
    play(game, "add K8 0; swap 0 K6; run R1 R2 R3 R4 R5; add O 1 high")
    assert table(game) == ["K5 K6 K7 K8", "R1 R2 R3 R4 R5 O"]


@pytest.mark.parametrize(("cap", "may_take"), [(1, False), (2, True)])
def test_a_tile_is_taken_only_if_the_cap_lets_it_reach_the_run(cap, may_take):
    game = position(
        "101", rack="K8 R1", left="K9", table=["K5 K6 K7"], opened="runs", layoff_cap=cap
    )
    assert ("take" in legal(game)) == may_take


def test_a_seat_that_must_wait_adds_to_its_opening_and_to_nothing_else():
    game = position(
        "101",
        rack="R10 R11 R12 R13 K6 K8 B2 B2",
        table=["K5 O K7", "2: B8 B8"],
        threshold=30,
        wait_after_opening=True,
    )
    play(game, "run R10 R11 R12")
    assert {move for move in legal(game) if not move.startswith("discard")} == {"add R13 2"}


@pytest.mark.parametrize(
    ("options", "before", "move", "words"),
    [
        (
            {"extra_pairs": 0},
            [],
            "pair R1 R1",
            "a seat that opened with runs and sets lays no pairs",
        ),
        ({"extra_pairs": 1}, ["pair R1 R1"], "pair R2 R2", "lays at most 1 pair in a turn"),
        ({"layoff_cap": 1}, ["add K8 0"], "add K9 0", "at most 1 tile on each end of a run"),
        (
            {"layoff_cap": 2, "layoff_cap_per": "meld"},
            ["add K8 0", "add K9 0"],
            "add K4 0",
            "at most 2 tiles on a run that was laid earlier",
        ),
        (
            {"wait_after_opening": True, "opened": None, "min_pairs": 1},
            ["pair R1 R1"],
            "add K8 0",
            "in the turn in which you open, you may lay only the opening itself",
        ),
    ],
)
def test_a_refusal_says_what_the_house_allows(options, before, move, words):
    setting = {"opened": "runs"} | options
    game = position(
        "101", rack="R1 R1 R2 R2 K4 K8 K9 B1", table=["K5 K6 K7", "2: B8 B8"], **setting
    )
    for earlier in before:
        game.play(earlier)
    with pytest.raises(IllegalMoveError, match=words):
        game.play(move)


@pytest.mark.parametrize(
    ("take_fine", "left", "opening", "fine"),
    [
        ("flat", "R9", "run R7 R8 R9", 101),
        ("tens", "R9", "run R7 R8 R9", 90),
        ("tens", "O", "run R7 R8 O", 60),
        ("tens", "R8", "pair R8 R8", 80),
        ("tens_twenties", "R9", "run R7 R8 R9", 90),
        ("tens_twenties", "R8", "pair R8 R8", 160),
    ],
)
def test_the_seat_whose_discard_opens_the_next_is_fined(take_fine, left, opening, fine):
    game = position(
        "101", rack="R7 R8 K1 K3", left=left, threshold=20, min_pairs=1, take_fine=take_fine
    )
    play(game, f"take; {opening}")
    assert penalties(game) == [0, 0, 0, fine]


def test_the_fine_comes_once_at_the_first_meld_and_never_from_a_seat_that_had_opened():
    setting = {"rack": "R7 R8 B1 B2 B3 K1 K3", "left": "R9", "threshold": 20}
    game = position("cezali", **setting)
    play(game, "take; run B1 B2 B3")
    assert penalties(game) == [0, 0, 0, 90]
    play(game, "run R7 R8 R9")
    assert penalties(game) == [0, 0, 0, 90]
    game = position("cezali", opened="runs", **setting)
    play(game, "take; run R7 R8 R9")
    assert penalties(game) == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("meld", "swaps", "teams", "fines"),
    [
        ("1: set R7 O O", "swap 0 Y7 B7 K7", False, [0, 101, 0, 0]),
        ("1: run K6 O O", "swap 0 K7; swap 0 K8", False, [0, 202, 0, 0]),
        ("2: set R7 O O", "swap 0 Y7 B7 K7", False, [0, 0, 101, 0]),
        ("2: set R7 O O", "swap 0 Y7 B7 K7", True, [0, 0, 0, 0]),
        ("0: set R7 O O", "swap 0 Y7 B7 K7", False, [0, 0, 0, 0]),
    ],
)
def test_each_swap_fines_an_opponent_once_however_many_okeys_it_frees(meld, swaps, teams, fines):
    game = position("cezali", rack="Y7 B7 K7 K8 K2", table=[meld], opened="runs", teams=teams)
    play(game, swaps)
    assert (rack(game).count("O"), penalties(game)) == (2, fines)


def test_the_bonus_comes_with_the_move_that_ends_the_opening_and_is_never_doubled():
    game = position("101", rack="R10 R11 R12 R13 O", threshold=30, bonus_points=46)
    play(game, "run R10 R11 R12 R13")
    assert penalties(game)[0] == 0
    game.play("finish O")
    assert game.scores[0] == -404 - 101


def test_what_is_laid_after_the_opening_has_ended_earns_no_bonus():
    game = position(
        "101", rack="R10 R11 R12 R13 K8 B1 B3", table=["K5 K6 K7"], threshold=30, bonus_points=46
    )
    play(game, "run R10 R11 R12; add K8 0; add R13 1; discard B1")
    assert penalties(game)[0] == 0


@pytest.mark.parametrize(
    ("meld", "okey_swap", "cost"),
    [
        ("K6 O K8", True, 101),
        ("K7 O", True, 101),
        ("R7 Y7 B7 O", True, 101),
        ("R7 Y7 O O", True, 0),
        ("K6 O K8", False, 0),
    ],
)
def test_a_tile_that_would_free_an_okey_by_itself_may_count_as_playable(meld, okey_swap, cost):
    game = position("101", rack="K7 R1", table=[meld], playable_swap=True, okey_swap=okey_swap)
    game.play("discard K7")
    assert penalties(game)[0] == cost


def first_turn(indicator, **options):
    held = f"R1 R2 R3 R4 B9 B10 B11 B4 B5 B6 B7 K8 K9 K10 {indicator}"
    game = position("classic", indicator=indicator, rack=held, **options)
    game.rows[0].public.number = 0
    return game


@pytest.mark.parametrize(("indicator", "loss"), [("Y1", 2 + 3), ("K1", 10), ("R12", 10)])
def test_a_red_or_black_indicator_doubles_the_finish_and_the_show(indicator, loss):
    game = first_turn(indicator, show_points=3, red_black_doubles=True)
    play(game, f"show; finish {indicator}")
    assert game.scores == [0, -loss, -loss, -loss]


def test_there_is_no_show_where_it_is_worth_nothing():
    with pytest.raises(IllegalMoveError, match='no show \\("show_points" is 0\\)') as caught:
        first_turn("Y1", show_points=0).play("show")
    assert caught.value.code == "shows_off"
