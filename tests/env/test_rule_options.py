"""Rules from presets, dicts, settings and files."""

import copy
import dataclasses
import pickle
from pathlib import Path

import pytest

from okey_env import Rules
from okey_env.errors import RulesError
from okey_env.options import CUSTOMS, OPTIONS, PRESETS
from okey_env.rules import as_rules
from rule_mixes import HOUSE_RULES, OF_BOTH_GAMES, OF_ONE_GAME, SWAP_RULES

HOUSE = Rules("101", teams=True, threshold=51, raising="opponents")


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_survives_its_dict_a_pickle_and_a_copy(name):
    rules = Rules.preset(name)
    assert rules.to_dict() == PRESETS[name]
    same = [as_rules(rules.to_dict()), pickle.loads(pickle.dumps(rules)), copy.deepcopy(rules)]
    assert {rules, *same} == {as_rules(name.upper())}


def test_every_option_is_a_field_and_is_compiled():
    assert [field.name for field in dataclasses.fields(Rules)] == list(OPTIONS)
    assert set(HOUSE.compiled.dtype.names) == set(OPTIONS)
    assert (HOUSE.compiled.threshold, HOUSE.compiled.raising, HOUSE.compiled.hands) == (51, 2, 0)


def test_each_game_has_its_own_totals_and_only_classic_a_high_1():
    classic, other = Rules("classic"), Rules("101")
    assert (classic.start_points, classic.limit, classic.ace_high) == (20, 0, True)
    assert (other.start_points, other.limit, other.ace_high) == (0, 1000, False)


def test_rules_are_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        HOUSE.threshold = 1
    HOUSE.to_dict()["threshold"] = 1
    assert HOUSE.to_dict()["threshold"] == 51


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"game": "101", "treshold": 51}, 'unknown option "treshold"; did you mean "threshold"?'),
        ({"game": "101", "ace_high": True}, '"ace_high" is an option of Classic'),
        ({"game": "classic", "threshold": 101}, '"threshold" is an option of 101'),
        ({"game": "101", "threshold": 0}, "from 1 to 1,000,000,000, not 0"),
        ({"game": "101", "threshold": 2**31}, '"threshold" must be a whole number'),
        ({"game": "101", "threshold": True}, "not true"),
        ({"game": "101", "threshold": 50.5}, "not 50.5"),
        ({"game": "101", "min_pairs": 11}, '"min_pairs"'),
        ({"game": "101", "raising": True}, '"off", "all" or "opponents"'),
        ({"game": "101", "teams": 1}, '"teams" must be true or false'),
        ({"game": "101", "teams": True, "players": 3}, '"teams" needs 4 players'),
        ({"game": "101", "self": 1}, 'unknown option "self"'),
        ({"preset": "cezali", "free_take": True}, '"take_fine" fines a tile that is taken to open'),
        ({"game": "101", "max_multiplier": 3}, 'must be 1, 2 or 4, or "none", not 3'),
        ({"game": "101", "layoff_cap": 0}, '"layoff_cap" must be a whole number from 1'),
        ({"game": "101", "show_points": 2}, '"show_points" is an option of Classic'),
        ({"game": "101", "Cezalı": True}, 'for cezalı, did you mean "take_fine" or "swap_fine"?'),
        ({"game": "101", "elden": "any"}, 'for elden bitme, did you mean "in_one_go"?'),
        ({"game": "101", "OKEY ÇALMA": 1}, 'for okey çalma, did you mean "okey_swap", "set_swap"'),
        ({"game": "101", "katlamli": True}, 'for katlamalı, did you mean "raising"?'),
        ({"game": "101", "okey_swop": True}, '"okey_swop"; did you mean "okey_swap"?'),
        ({"game": "rummy"}, '"game" must be "classic" or "101"'),
        ({"players": 3}, 'need a "game"'),
        ("clasic", 'did you mean "classic"?'),
        ("missing.toml", "missing.toml: cannot read"),
        (None, "not null"),
    ],
)
def test_bad_rules_name_the_cause(source, message):
    with pytest.raises(RulesError) as caught:
        as_rules(source)
    assert message in str(caught.value)


@pytest.mark.parametrize("custom", CUSTOMS)
def test_a_customs_name_suggests_its_options(custom):
    with pytest.raises(RulesError, match=f"for {custom}, did you mean") as caught:
        as_rules("101", [f"{custom}=1"])
    assert [name for name in OPTIONS if f'"{name}"' in str(caught.value)] == [
        name for name in OPTIONS if name in CUSTOMS[custom]
    ]
    assert set(CUSTOMS[custom]) <= set(OPTIONS)


def test_the_random_mixes_have_every_option_of_a_hand():
    mixed = set(OF_BOTH_GAMES).union(*OF_ONE_GAME.values(), *HOUSE_RULES.values(), SWAP_RULES)
    of_a_match = {"start_points", "limit", "at_limit", "hands", "max_hands"}
    assert set(OPTIONS) - mixed == {"game", *of_a_match}


def test_settings_change_one_option_each():
    assert as_rules("101", ["teams=True", "threshold = 51", 'raising="opponents"']) == HOUSE
    assert as_rules("counted", ["hands=none"]).hands is None
    assert as_rules("katlamalı", ["min-pairs=4"]).min_pairs == 4
    with pytest.raises(RulesError, match="option=value"):
        as_rules("101", ["teams"])


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "table.toml"
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    "text",
    [
        'game = "101"\nteams = true\nthreshold = 51\nraising = "opponents"',
        '\ufeffgame = 101\r\n\r\nteams = true\r\nthreshold = 51\r\nraising = "opponents"\r\n',
        'Preset = "Team101"  # eşli\nTHRESHOLD=51.0\nraising = "Opponents"\nlayoff-limit = "none"',
    ],
)
def test_a_rule_file_as_people_save_it(tmp_path, text):
    assert as_rules(saved(tmp_path, text)) == as_rules(str(saved(tmp_path, text))) == HOUSE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('game = "101"\n\ntreshold = 51', 'line 3: unknown option "treshold"; did you mean'),
        ('game = "101"\nthreshold = "51"', 'line 2: "threshold" must be a whole number'),
        ('game = "101"\nraising = all', 'line 2: cannot read "raising = all" as TOML'),
        ('game = "101"\nteams = true\nTeams = false', '"teams" is given twice'),
        ('format = 2\ngame = "101"', "line 1: format 2 is unknown"),
        ('preset = "katlamli"', 'line 1: unknown preset "katlamli"; did you mean'),
        ('["at line 9"]\n["at line 9"]', "line 2: cannot read"),
        ("", 'need a "game"'),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 70_000, "at most 65,536 characters"),
        ("\n" + "a." * 30_000 + "a = 1", "line 2: cannot read"),
        ("[" + '\'a\' . "b\\"".' * 4000 + "a]", "a dotted key has at most 32 parts"),
        ("x = {" + "a." * 33 + "a = 1}", "a dotted key has at most 32 parts"),
        (
            "# " + "0.5, " * 100 + "\n" + " " * 60_000 + "\nhand = 1",
            'line 3: unknown option "hand"',
        ),
    ],
    ids=range(14),
)
def test_a_bad_rule_file_names_its_line_and_the_cause(tmp_path, text, message):
    with pytest.raises(RulesError, match=r"table\.toml") as caught:
        as_rules(saved(tmp_path, text))
    assert message in str(caught.value)


def test_a_rule_file_in_another_encoding_asks_for_utf8(tmp_path):
    with pytest.raises(RulesError, match="save it as UTF-8"):
        as_rules(saved(tmp_path, 'game = "101"', "utf-16"))


def test_rules_in_a_view_or_a_record_never_open_a_file(tmp_path):
    with pytest.raises(RulesError, match="unknown preset"):
        Rules.from_dict(str(saved(tmp_path, 'game = "101"')))


def test_the_example_rule_files_load():
    files = (Path(__file__).parents[2] / "configs" / "rules").glob("*.toml")
    assert HOUSE in [as_rules(file) for file in files]
