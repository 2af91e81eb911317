"""Tiles and moves as people type them."""

import pickle

import pytest

from okey_env import IllegalMoveError, OkeyError, View, analyse
from okey_env.errors import NotationError
from okey_env.notation.moves import move_of, read_move
from okey_env.notation.tiles import read_indicator, read_tiles, tile_in_words, tiles_text

Y5 = read_indicator("Y5")


def read(text, **how):
    return tiles_text(read_tiles(text, Y5, **how), Y5)


@pytest.mark.parametrize(
    "typed",
    [
        "R7 Y2 B13 K1 O F",
        "  r7,y2;b13·k1\to\r\nf ",
        "7R 2y 13B 1k okey ★",
        "red 7 yellow 2 blue 13 black 1 joker false joker",
        "7 red, 2 green, 13 blue, 1 black, Joker, False Joker",
        "Red7 Green2 Blue13 Black1 OKEY Sahte",
        "kırmızı 7 sarı 2 mavi 13 siyah 1 okey sahte",
        "KIRMIZI7 YEŞİL2 MAVİ13 SİYAH1 OKEY SAHTE",
        "kirmizi7, yesil 2, 13mavi, 1 siyah, okey, sahte okey",
        "Kırmızı-7 Turuncu-2 Mavi-13 Siyah-1 Okey Sahte-Joker",
        "RED:7 ORANGE: 2 BLUE_13 BLACK - 1 JOKER FALSE_JOKER",
        "7-red y.2 | B13 K1 / O|F",
        '["R7", "yellow 2", "B13", "K1", "O", "false joker"]',
        ["R7", "2 sarı", "B13", "K1", "O", "sahte okey"],
    ],
)
def test_every_spelling_gives_the_same_tiles(typed):
    assert read(typed) == "R7 Y2 B13 K1 O F"


@pytest.mark.parametrize(
    "name", ["sahte okey", "Sahte  Joker", "sahte-okey", "SAHTE_OKEY", "sahteokey", "fake okey"]
)
def test_the_false_joker_is_one_tile_by_any_name(name):
    assert read(f"R1 {name} okey {name}") == read(f"R1, {name}, O, F") == "R1 F O F"
    assert read_move(f"discard {name}", Y5) == ("discard F",)
    assert read_move(f"set R6 {name} K6", Y5) == ("set R6 F K6",)


def test_a_comma_makes_two_tiles_of_sahte_okey():
    assert read("R1 sahte, okey") == read(["R1", "sahte", "okey"]) == "R1 F O"
    assert read_move("set R6, sahte, okey", Y5) == ("set R6 F O",)


def test_green_in_one_part_of_a_position_is_not_taken_for_yellow_in_another():
    with pytest.raises(NotationError, match="green and yellow"):
        analyse("sarı 1 sarı 2 sarı 6", indicator="yeşil 5")
    assert analyse("green 1 green 2 green 3", indicator="Y5").melds == ["Y1 Y2 Y3"]
    view = {"rules": "classic", "seat": 0, "indicator": "R5", "stock": 47}
    view |= {"rack": "yellow 1 " + " ".join(f"B{n}" for n in range(1, 14))}
    with pytest.raises(OkeyError, match="green and yellow"):
        View.from_dict(view | {"piles": ["", "", "K1", "green 2"]})


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("R7 purple 3", '"purple"'),
        ("R7 yelow3", 'did you mean "yellow"'),
        ("R14", '"R14": numbers run from 1 to 13'),
        ("red 0", "numbers run from 1 to 13"),
        ("R1 2 3", '"2": a tile needs a colour and a number'),
        ("R1-R3", '"R1-R3"'),
        ("R1 - R3", '"R1 - R3"'),
        ("red 1-3", '"red"'),
        ("sarı 7 yeşil 7 siyah 7", "green and yellow are both read as yellow"),
        ("Y7 Green7", "green and yellow"),
        (["turuncu 1", "green 1"], "green and orange"),
        ("orange 1, yellow 2", "orange and yellow"),
        ("R1 sahte\r\nokey", "may be one tile or two"),
        ("R1\tsahte\tjoker", "may be one tile or two"),
        ("R1R2", '"R1R2"'),
        ("R1 ?", "hidden tile"),
        ("R1 Y6", "write O for the okey or F for a false joker"),
        ('["R1", ', "no JSON list"),
        (["R1", 7], "not 7"),
        (None, "not null"),
        ("R1 " * 2000, "at most 4,096 characters"),
    ],
)
def test_unreadable_tiles_are_named(typed, message):
    with pytest.raises(NotationError) as caught:
        read(typed)
    assert message in str(caught.value)


def test_on_a_real_rack_the_okeys_face_is_the_okey():
    assert read("Y6 F", as_printed=True) == "O F"
    assert analyse("R1 R2 Y6", indicator="Y5", rules="101").melds == ["R1 R2 O"]


def test_after_13_the_okey_is_the_1():
    with pytest.raises(NotationError, match="K1 is the okey's face"):
        read_tiles("K1", read_indicator("K13"))


@pytest.mark.parametrize("typed", ["O", "F", "", "R1 R2", 5])
def test_the_indicator_is_one_numbered_tile(typed):
    with pytest.raises(NotationError):
        read_indicator(typed)


def test_tiles_in_colour_words():
    words = [tile_in_words(tile, Y5) for tile in read_tiles("K13 F O", Y5)]
    assert words == ["black 13", "false joker", "okey"]


@pytest.mark.parametrize(
    ("typed", "atomic"),
    [
        (" DRAW ", "draw"),
        ("DİSCARD kırmızı 7", "discard R7"),
        ("finish joker", "finish O"),
        ("run 4r, okey, 6r", "run R4 O R6"),
        ("run O O F", "run O O F"),
        ("set O K7 R7", "set R7 K7 O"),
        ("set K6 F R6", "set R6 F K6"),
        ("pair O B5", "pair B5 O"),
        ("pair O O", "pair O O"),
        ("pair Y5", "pair Y5"),
        ("add red 7 2", "add R7 2"),
        ("add 7 red 2", "add R7 2"),
        ("add okey 2 LOW", "add O 2 low"),
        ("swap 3 black 7, 7y", "swap 3 Y7 K7"),
        ("swap 2 5 blue", "swap 2 B5"),
        ("run R4 O R6 R7 O", "run R4 O R6; add R7 5; add O 5 high"),
        ("set O K7 O R7", "set R7 K7 O; add O 5"),
    ],
)
def test_a_typed_move_is_read_as_its_atomic_moves(typed, atomic):
    moves = read_move(typed, Y5, melds=5)
    assert "; ".join(moves) == atomic
    assert all(move_of(move.code, Y5) == move for move in moves)


@pytest.mark.parametrize(
    ("typed", "code", "message"),
    [
        ("discrad R7", "unreadable_move", 'did you mean "discard"'),
        ("", "unreadable_move", "the moves are"),
        ("draw R7", "unreadable_move", "written alone"),
        ("discard", "unreadable_move", "one tile is needed"),
        ("discard Y6", "unreadable_move", "write O for the okey"),
        ("draw; discard R7", "unreadable_move", "one move"),
        ("add R7", "unreadable_move", "a meld's number"),
        ("add R7 2 low", "unreadable_move", "only an okey"),
        ("run O O O", "unreadable_move", "one O too many"),
        (7, "unreadable_move", "not 7"),
        ("run K12 K13 K1", "not_a_run", "from 1 to 13"),
        ("run R12 R13 O", "not_a_run", "from 1 to 13"),
        ("run O Y1 Y2", "not_a_run", "from 1 to 13"),
        ("run O R1 R2", "not_a_run", "from 1 to 13"),
        ("run R6 R5 R4", "not_a_run", "low to high"),
        ("run R4 R5", "not_a_run", "three or more"),
        ("set B10 R10 B10", "not_a_set", "no colour twice"),
        ("set R7 Y7 B7 K7 O", "not_a_set", "three or four"),
        ("pair F Y5", "not_a_pair", "one face"),
        ("pair O", "not_a_pair", "two tiles"),
        ("swap 0 O", "nothing_to_swap", "stands for"),
        ("swap 0 R1 B2", "nothing_to_swap", "stands for"),
        ("add R7 64", "no_such_meld", "no meld 64"),
    ],
)
def test_text_that_is_no_move_says_why(typed, code, message):
    with pytest.raises(IllegalMoveError) as caught:
        read_move(typed, Y5)
    assert caught.value.code == code
    assert message in str(caught.value)
    assert pickle.loads(pickle.dumps(caught.value)).code == code


def test_a_move_compares_hashes_and_pickles_as_its_text():
    (move,) = read_move("discard 7r", Y5)
    assert {move} == {"discard R7"}
    assert type(str(move)) is str
    assert pickle.loads(pickle.dumps(move)).code == move.code


def test_analyse_gives_a_distance_only_for_a_classic_rack():
    rack = "R1 R2 R3 B5 B6 B7 K9 K10 K11 K12 Y1 B1 K1 Y9"
    assert analyse(rack, indicator="Y5").distance == 1
    assert analyse(rack, indicator="Y5").groups[-1] == "Y9"
    assert analyse(rack, indicator="Y5", rules="101").distance is None
    assert analyse("", indicator="Y5").value == 0


@pytest.mark.parametrize(
    ("rack", "message"),
    [
        ("R1 R1 R1", "one R1 too many"),
        ("O Y6 okey", "one O too many"),
        ("Y5 Y5", "one is the indicator"),
        ([f"{colour}{n}" for colour in "RB" for n in range(1, 13)], "from B11 on"),
    ],
)
def test_analyse_names_a_tile_too_many(rack, message):
    with pytest.raises(NotationError, match=message):
        analyse(rack, indicator="Y5")
