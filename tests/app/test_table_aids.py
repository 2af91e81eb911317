"""The table's help for a player: sorting, weighing, laying, and warnings."""

import random
from collections import Counter

import pytest

from okey_app.table import aids, laying, racks, scenes
from okey_env import Game, IllegalMoveError
from okey_env.notation.tiles import read_tile, read_tiles
from okey_eval.mistakes.steps import steps
from positions import position

OPENING = "R10 R11 R12 R13 | K9 Y9 R9 B9 | B7 O B9"


def arranged(game_rules, text, **more):
    """A view of a rack whose groups are parted by bars, and those groups."""
    view = position(game_rules, rack=text.replace("|", " "), **more).view(0)
    return view, [read_tiles(group, view.indicator_face) for group in text.split("|")]


def readings(game_rules, text, **more):
    groups = laying.weigh(*arranged(game_rules, text, **more))["groups"]
    return [group and (group["kind"], group["worth"]) for group in groups]


def refused(text, kind="runs", **more):
    with pytest.raises(IllegalMoveError) as caught:
        laying.laying(*arranged("101", text, **more), kind)
    return caught.value


def held_back(view, moves):
    try:
        aids.keep_finish(view, moves)
    except IllegalMoveError as refusal:
        return refusal.code
    return None


def test_groups_are_weighed_as_they_stand():
    assert readings("101", f"{OPENING} | K5 K4 K3 | R1 R3 R2 | B2 B2 | K12 K13 K1") == [
        *[("run", 46), ("set", 36), ("run", 24), ("run", 12)],
        *[None, ("pair", 1), None],
    ]


def test_tiles_that_are_a_run_and_a_set_count_as_the_dearer():
    assert readings("101", "O O K11 | R1") == [("set", 33), None]
    assert readings("101", "K11 O O | R1") == [("run", 36), None]


def test_a_one_follows_the_thirteen_in_classic():
    assert readings("classic", "K12 K13 K1 | B13 B1 B2") == [("meld", 0), None]


def test_an_opening_is_laid_as_arranged():
    view, groups = arranged("101", f"{OPENING} | K1 K2 | R5")
    assert laying.weigh(view, groups)["ready"] == {"runs": True, "pairs": False}
    assert laying.laying(view, groups, "runs") == [
        "run R10 R11 R12 R13",
        "set K9 Y9 R9 B9",
        "run B7 O B9",
    ]


def test_half_an_opening_is_refused_with_its_worth():
    error = refused("R10 R11 R12 R13 | K9 Y9 R9 B9 | B7 | O | B9 | K1 K2")
    assert error.code == "opening_too_small"
    assert "is worth 82 so far, and it needs 101" in str(error)


def test_an_opening_out_of_reach_is_refused_in_the_rules_words():
    assert refused("R1 R2 R3 | K5 | K9").code == "opening_out_of_reach"
    assert refused("R1 | R2 | R3 | K9").code == "nothing_arranged"


def test_laying_leaves_the_cheapest_meld_that_would_empty_the_rack():
    view, groups = arranged("101", "R1 R2 R3 | K5 K6 K7", opened="runs")
    assert laying.laying(view, groups, "runs") == ["run K5 K6 K7"]
    view, groups = arranged("101", f"R1 R2 R3 | {OPENING}")
    assert laying.weigh(view, groups)["worth"]["runs"] == 106


@pytest.mark.parametrize(
    ("text", "aim"),
    [
        ("R1 R1 | R2 R2 | K5 K5 | B7 B7 | K11 K12 K13 | Y1", "pairs"),
        (f"{OPENING} | K5 K5 | R1", "runs"),
        ("R1 | K5", "runs"),
    ],
)
def test_the_arrangement_says_which_opening_is_meant(text, aim):
    assert laying.weigh(*arranged("101", text))["aim"] == aim


@pytest.mark.parametrize(
    ("meld", "tile", "end", "move"),
    [
        ("B4 O B6", "B5", "high", "swap 0 B5"),
        ("B4 O B6", "B7", "low", "add B7 0"),
        ("B2 B3 B4", "O", "low", "add O 0 low"),
        ("B2 B3 B4", "O", "high", "add O 0 high"),
        ("B11 B12 B13", "O", "low", "add O 0 low"),
        ("R7 K7 O", "B7", "low", "swap 0 Y7 B7"),
        ("R5 K5 O", "B5", "low", "add B5 0"),
    ],
)
def test_a_tile_put_on_a_meld_means(meld, tile, end, move):
    view = position("101", rack="B5 B7 Y7 O K1", table=[meld], opened="runs").view(0)
    assert laying.placing(view, read_tile(tile, view.indicator_face), 0, end) == move


@pytest.mark.parametrize(
    ("meld", "tile", "end", "code", "reason"),
    [
        ("B11 B12 B13", "O", "high", "run_ends", "the meld B11 B12 B13 can go no further"),
        ("B1 B2 B3", "O", "low", "run_ends", "the meld B1 B2 B3 can go no further"),
        ("R2 R3 R4", "K1", "low", "does_not_fit", "K1 does not fit the meld R2 R3 R4, which"),
        ("K4 K4", "O", "low", "does_not_fit", "the meld K4 K4 is a pair"),
    ],
)
def test_a_tile_that_does_not_fit_is_refused_by_the_melds_tiles(meld, tile, end, code, reason):
    view = position("101", rack="B5 B7 Y7 O K1", table=[meld], opened="runs").view(0)
    with pytest.raises(IllegalMoveError, match=f"^{reason}") as caught:
        laying.placing(view, read_tile(tile, view.indicator_face), 0, end)
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("setting", "moves", "code"),
    [
        ({"rack": "K1 K2 K3 K4"}, ["run K1 K2 K3"], None),
        ({"rack": "K1 K2 K3 K4 K5"}, ["run K2 K3 K4", "discard K1"], "loses_finish"),
        ({"rack": "B7 B8 B9 K1", "table": ["B4 B5 B6"]}, ["add B7 0"], None),
        ({"rack": "B7 Y7 K7 K1", "table": ["B4 B5 B6"]}, ["add B7 0"], "loses_finish"),
        ({"rack": "B7 O", "table": ["B4 B5 B6"]}, ["add O 0 low"], "lesser_finish"),
        ({"rack": "B7 O", "table": ["B4 B5 B6"]}, ["add O 0 low", "finish B7"], None),
        ({"rack": "K1 K2 R9", "left": "K3"}, ["draw"], "loses_finish"),
        ({"rack": "K1 K2 R9", "left": "K3"}, ["take"], None),
        ({"rack": "K1 K2 R9", "left": "K4"}, ["draw"], None),
        ({"rack": "K1 K2 K3", "left": "K4"}, ["draw"], None),
    ],
)
def test_a_move_that_costs_a_finish_is_held_back(setting, moves, code):
    assert held_back(position("101", opened="runs", **setting).view(0), moves) == code


@pytest.mark.parametrize(
    ("last", "left", "code"),
    [("K9", "Y1", None), ("K9", "O", "lesser_finish"), ("Y1", "K9", "loses_finish")],
)
def test_a_draw_is_held_back_only_if_some_tile_would_finish_worse_than_the_take(last, left, code):
    tiles = f"R1 R2 R3 R4 B1 B2 B3 B4 K1 K2 K3 Y9 B9 {last}"
    view = position("classic", rack=tiles, left=left).view(0)
    assert held_back(view, ["draw"]) == code
    assert aids.aids_for(view)["free_draw"] == (code is None)


def test_a_turn_is_spelled_out_in_its_order_with_its_melds():
    game = position("101", rack="B5 R1 R2 R3 R4 K9 Y9", table=["B4 O B6"], left="B7", opened="runs")
    moves = ["take", "run R1 R2 R3", "add R4 1", "add B7 0", "swap 0 B5", "add O 0 low"]
    assert [tuple(step.values()) for step in steps(game.view(0), moves)] == [
        ("take", "B7"),
        ("lay", "R1 R2 R3 R4"),
        ("add", "B7", 0, "B4 O B6"),
        ("swap", "B5", 0, "B4 O B6 B7"),
        ("add_low", "O", 0, "B4 B5 B6 B7"),
    ]


@pytest.mark.parametrize(
    ("rack", "table", "opened"),
    [
        ("R3 R8 Y1 Y8 B1 K11", ["K9 K10 O K12"], "runs"),
        ("R1 R2 R3 R4 R5 R6 R7 K9 K9 Y1", ["K4 K4"], "runs"),
        (f"{OPENING} K1 K5 Y2".replace("|", ""), [], None),
    ],
)
def test_a_hint_lists_no_turn_twice(rack, table, opened):
    game = position("101", rack=rack, table=table, opened=opened)
    ends = [aids.after(game, each["moves"]) for each in scenes.hint_for(game.view(0))["choices"]]
    outcomes = [(end.moves[-1], *end.view(0).rack) for end in ends]
    assert len(set(outcomes)) == len(outcomes)


def test_okeys_and_penalised_tiles_are_warned_of():
    def warnings(rules):
        game = position(rules, rack="O B7 K1 R5", table=["B4 B5 B6"])
        return aids.aids_for(game.view(0))["warnings"]

    assert warnings("101") == {"B7": 101, "O": 101}
    assert warnings("masabasi") == {"O": 0}


def test_the_finish_on_offer_is_the_best_one():
    classic = position("classic", rack="R1 R2 R3 R4 B1 B2 B3 B4 K1 K2 K3 Y9 B9 K9 O")
    assert aids.aids_for(classic.view(0))["finish"] == ["finish O"]
    okey101 = position("101", rack="B5 K2 K3 K4", table=["B4 O B6"], opened="runs")
    assert aids.aids_for(okey101.view(0))["finish"][-1] == "finish O"


@pytest.mark.parametrize("preset", ["classic", "101"])
def test_sorting_keeps_every_tile(preset):
    for seed in range(25):
        view = Game.deal(preset, seed).view(random.Random(seed).randrange(4))
        for sort in (racks.by_runs, racks.by_pairs):
            tiles = " ".join(racks.as_text(sort(view), view.indicator_face)).split()
            assert Counter(tiles) == Counter(view.rack)


def test_sorting_puts_melds_and_pairs_first():
    view = position("101", rack="R3 R4 R5 R5 B8 K8 K1 K13 O").view(0)
    assert racks.as_text(racks.by_runs(view), view.indicator_face) == [
        *["R3 R4 R5", "B8 K8 O"],
        "R5 K1 K13",
    ]
    assert racks.as_text(racks.by_pairs(view), view.indicator_face)[:2] == ["R5 R5", "K13 O"]
