"""Files of format 1, which every later release must go on reading."""

import pytest

from frozen import FORMATS, stored
from okey_env import Rules, View
from okey_env.rules import as_rules
from stored_games import read_games


@pytest.mark.parametrize("name", ["records-1.jsonl", "records-house-1.jsonl"])
def test_records_of_format_1(name):
    hands = list(read_games(FORMATS / name))
    assert len(hands) == 3
    assert all(game.record() == record for _, record, game in hands)


def test_a_record_that_names_its_draws_under_the_newer_options():
    ((_, record, game),) = read_games(FORMATS / "records-logged-1.jsonl")
    assert game.rules == Rules("101", set_swap="one", pair_swap=False, max_hands=20)
    assert list(game.scores) == record["scores"]


@pytest.mark.parametrize("name", ["view-1.json", "view-house-1.json", "view-other-meld-1.json"])
def test_a_view_of_format_1(name):
    view = stored(name)
    assert View.from_dict(view).to_dict(draws=False) == view


def test_a_bots_view_with_its_table_draws_and_every_option():
    view = stored("bot-failure-1.json")["view"]
    read = View.from_dict(view).to_dict()
    assert read["rules"].items() >= view["rules"].items()
    assert read.items() >= (view | {"rules": read["rules"]}).items()


def test_a_rule_file_of_format_1():
    rules = Rules.preset("team101", threshold=51, raising="opponents", layoff_limit=2, hands=7)
    assert as_rules(FORMATS / "rules-1.toml") == rules
