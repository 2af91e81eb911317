"""The table under the house rules: its warnings, its shortcuts, and the reasons for a score."""

import json
from itertools import combinations
from pathlib import Path

import pytest

from conformance import stored_hands
from okey_agents import load
from okey_app.table import aids, laying, racks, scenes, server
from okey_app.table.menu import Menu, by_strength
from okey_app.table.scenes import score_breakdown
from okey_env import Game, IllegalMoveError, Rules
from okey_env.notation.tiles import read_tiles
from positions import play, position
from random_hands import random_move
from random_positions import random_limited_position
from rule_mixes import random_rules

CAUSES = ("discard_penalty", "take_fine", "swap_fine", "bonus")
ENGLISH, TURKISH = (
    json.loads((server.STATIC / "strings" / f"{code}.json").read_text("utf-8"))
    for code in ("en", "tr")
)


def finished_hands(cases):
    for name in ("101-house", "101-house-rare", "classic-house"):
        yield from map(Game.from_record, list(stored_hands(name))[:43])
    for rng in cases(40):
        game = Game.deal(random_rules(rng, house=True, max_turns=40), rng.getrandbits(32))
        medium = load("medium", game.rules)
        while not game.over:
            at_random = rng.random() < 0.2
            game.play(random_move(game, rng) if at_random else medium.act(game.view(game.seat)))
        yield game


def test_each_line_and_doubling_has_words_in_both_languages(cases):
    keys = set()
    for told in map(score_breakdown, finished_hands(cases)):
        keys |= {f"line.{line['part']}" for lines in told["lines"] for line in lines}
        keys |= {f"double.{reason}" for reason in told["doubles"]}
    assert {f"line.{cause}" for cause in CAUSES} | {"double.capped", "double.red_black"} <= keys
    assert keys <= ENGLISH.keys() & TURKISH.keys()


def test_a_warning_gives_the_discards_own_penalty_and_not_the_bonus_that_comes_with_it():
    game = position(
        "101",
        rack="R10 R11 R12 K4 K6 B1 O",
        table=["K5 O K7"],
        threshold=30,
        bonus_points=30,
        playable_swap=True,
    )
    play(game, "run R10 R11 R12")
    assert aids.aids_for(game.view(0))["warnings"] == {"K4": 101, "K6": 101, "O": 101}


@pytest.mark.parametrize("owner", [1, 2, 3])
def test_a_finish_that_gives_up_a_fine_on_any_opponent_is_worth_less(owner):
    game = position(
        "cezali",
        rack="K6 B1",
        table=[f"{owner}: K5 O K7", "0: K3 K4 K5"],
        opened="runs",
    )
    assert aids.aids_for(game.view(0))["finish"][0] == "swap 0 K6"
    with pytest.raises(IllegalMoveError, match="worth less"):
        aids.keep_finish(game.view(0), ["add K6 1"])


def test_laying_stops_at_the_last_pair_that_is_allowed():
    held = ["R1 R1", "R2 R2", "K9"]
    view = position("101", rack=" ".join(held), table=["B8 B8"], opened="runs", extra_pairs=1).view(
        0
    )
    groups = [read_tiles(group, view.indicator_face) for group in held]
    assert laying.laying(view, groups, "pairs") == ["pair R1 R1"]


def offered_moves(view):
    """Each list of moves that the page could send on the table's own suggestion."""
    told = aids.aids_for(view)
    yield from (*told["plans"].values(), told["finish"] or [])
    for kind, groups in (("runs", racks.by_runs(view)), ("pairs", racks.by_pairs(view))):
        if laying.weigh(view, groups)["ready"][kind]:
            yield laying.laying(view, groups, kind)
    for name, melds in told["fits"].items():
        for tile in read_tiles(name, view.indicator_face) if name != "O" else ():
            yield from ([laying.placing(view, tile, meld, "high")] for meld in melds)


@pytest.mark.parametrize(
    "limit", [{"layoff_cap": 1}, {"extra_pairs": 1}, {"wait_after_opening": True}], ids=str
)
def test_shortcuts_and_hints_keep_within_the_limits_of_a_turn(limit, cases):
    tried = 0
    for rng in cases(12):
        game = random_limited_position(rng, **limit)
        while not game.over and game.seat == 0:
            suggested = list(offered_moves(game.view(0)))
            if rng.random() < 0.15:
                suggested += [each["moves"] for each in scenes.hint_for(game.view(0))["choices"]]
            for moves in filter(None, suggested):
                aids.after(game, moves)
                tried += 1
            game.play(random_move(game, rng))
    assert tried > 20


def test_the_lobby_offers_cezali():
    assert "cezali" in [table["name"] for table in Menu().to_dict()["tables"]]
    assert ENGLISH["table.cezali"] == TURKISH["table.cezali"] == "Cezalı"


@pytest.mark.parametrize("table", ["team", "counted", "team101", "katlamali", "cezali", "masabasi"])
def test_no_opponent_is_listed_after_one_that_was_measured_to_be_stronger(table):
    stored = Path(__file__).parents[2] / "docs/results/opponents.json"
    rows = json.loads(stored.read_text("utf-8"))["rows"]
    edges = {row["Agent"].strip("`"): row[f"`{table}`"] for row in rows}
    edges["medium"] = {"value": 0, "margin": 0}
    listed = [edges[spec] for spec in by_strength(table, Rules.preset(table).game) if spec in edges]
    assert len(listed) == len(edges)
    for earlier, later in combinations(listed, 2):
        assert earlier["value"] - later["value"] < max(earlier["margin"], later["margin"])
