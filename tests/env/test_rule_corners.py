"""Positions that the stored hands never or barely reach. The indicator is Y5."""

import pytest

from okey_env import Game
from positions import legal, play, position, rack, refusal, table


def test_a_swap_takes_both_okeys_of_a_set_for_three_tiles():
    game = position("101", table=["R7 O O"], rack="Y7 B7 K7 K2", opened="runs")
    assert {move for move in legal(game) if move.startswith("swap")} == {"swap 0 Y7 B7 K7"}
    game.play("swap 0 Y7 B7 K7")
    assert (rack(game), table(game)) == ("K2 O O", ["R7 Y7 B7 K7"])


def test_a_set_of_four_gives_two_okeys_for_two_tiles():
    game = position("101", table=["R7 Y7 O O"], rack="B7 K7 K2", opened="runs")
    game.play("swap 0 B7 K7")
    assert (rack(game), table(game)) == ("K2 O O", ["R7 Y7 B7 K7"])


def test_a_set_keeps_its_okey_until_every_missing_colour_is_put_down():
    game = position("101", table=["R7 K7 O"], rack="Y7 K2 K4", opened="runs")
    assert refusal(game, "swap 0 Y7") == "nothing_to_swap"
    assert refusal(game, "swap 0 Y7 B7") == "not_held"


@pytest.mark.parametrize(
    ("first", "second", "run"), [("R4", "R5", "R3 R4 O"), ("R5", "R4", "R3 O R5")]
)
def test_a_run_gives_up_its_two_okeys_one_at_a_time_in_either_order(first, second, run):
    game = position("101", table=["run R3 O O"], rack="R4 R5 K2", opened="runs")
    game.play(f"swap 0 {first}")
    assert (rack(game), table(game)) == (f"{second} K2 O", [run])
    game.play(f"swap 0 {second}")
    assert (rack(game), table(game)) == ("K2 O O", ["R3 R4 R5"])


def test_a_pair_of_okeys_stays():
    game = position("101", table=["O O"], rack="F F K2", opened="runs")
    assert not any(move.startswith("swap") for move in legal(game))


@pytest.mark.parametrize(
    ("meld", "tiles"), [("B4 O B6", "B5"), ("B5 O", "B5"), ("R7 K7 O", "Y7 B7")]
)
def test_the_last_tiles_may_be_swapped_for_an_okey_to_finish_with(meld, tiles):
    game = position("101", table=[meld], rack=tiles, opened="runs")
    game.play(f"swap 0 {tiles}")
    assert legal(game) == {"finish O"}
    game.play("finish O")
    assert game.scores[0] == -202


def test_the_last_tile_cannot_be_laid_off_or_discarded():
    game = position("101", table=["B4 B5 B6"], rack="B7", opened="runs")
    assert refusal(game, "add B7 0") == "must_keep_tile"
    assert refusal(game, "discard B7") == "must_finish"


def test_a_drawn_indicator_and_its_twin_are_one_pair_or_two():
    game = position(
        "101",
        rack="Y5 K2 K4",
        opened="pairs",
        left="R1",
        stock="",
        indicator_drawable=True,
        indicator_pair=True,
    )
    game.play("draw")
    assert {move for move in legal(game) if move.startswith("pair")} == {"pair Y5", "pair Y5 Y5"}
    play(game, "pair Y5; pair Y5")
    assert table(game) == ["Y5", "Y5"]


def test_an_opening_that_needs_both_lone_pairs_may_not_join_them():
    game = position(
        "101",
        rack="R1 R1 R3 R3 B8 B8 Y5 K2 K4",
        left="R9",
        stock="",
        indicator_drawable=True,
        indicator_pair=True,
    )
    game.play("draw")
    assert "pair Y5" in legal(game)
    assert refusal(game, "pair Y5 Y5") == "opening_out_of_reach"


def test_a_classic_finish_that_reads_both_ways_counts_as_pairs():
    game = position("classic", rack="R1 R1 R2 R2 R3 R3 B7 B7 B8 B8 B9 B9 B10 B10 K13")
    game.play("finish K13")
    assert game.scores == [0, -4, -4, -4]


def test_a_held_okey_costs_101_even_at_a_multiplier_of_four():
    game = position(
        "101",
        rack="O",
        opened="pairs",
        others={1: "B3 B4 O", 2: "B3 B4"},
        openings={1: ("runs", 101), 2: ("pairs", 5)},
    )
    game.play("finish O")
    assert game.scores == [-404, 4 * 7 + 101, 2 * 4 * 7, 808]


@pytest.mark.parametrize(
    ("rules", "score"), [({"game": "classic"}, 0), ({"game": "101", "free_take": True}, 202)]
)
def test_a_tile_passed_round_for_ever_ends_the_hand_at_the_200th_discard(rules, score):
    game = Game.deal(rules, seed=1, starter=0)
    discard = f"discard {rack(game).split()[0]}"
    game.play(discard)
    for _ in range(199):
        play(game, f"take; {discard}")
    record = game.record()
    assert (record["end"], record["finisher"]) == ("turn_limit", None)
    assert record["scores"] == [score] * 4
