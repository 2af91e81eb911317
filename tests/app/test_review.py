"""Reviews of hands with planted mistakes. Seat 0 is judged, and the indicator is Y5."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from command_line import okey
from conformance import as_dealt
from okey_agents import load
from okey_agents.search.agent import Appraisal, SearchAgent
from okey_app.coach import KINDS, review
from okey_env import Game
from okey_env.notation.tiles import read_indicator, tile_names
from rule_mixes import random_rules

WAITING = "R1 R2 R3 R4 Y9 Y10 Y11 B4 B5 B6 B7 K8 K9 K1"
TWO_AWAY = "R1 R2 R3 R4 Y9 Y10 Y11 B4 B5 B6 B13 K8 K9 K1"
MELDS_101 = "R10 R11 R12 R13 Y11 B11 K11 B7 B8 B9"
LOOSE_101 = "K1 K2 K5 Y1 Y3 R2 R5 B3 B13 K8 Y8"


def hand(rules, racks, moves, stock="", starter=0, shuffle=0):
    """A record with these racks by seat and this top of the stock; other tiles are shuffled."""
    held = {seat: racks.get(seat, "").split() for seat in range(4)}
    bag = Counter(2 * tile_names(read_indicator("Y5"))[:-1])
    bag.subtract(["Y5", *stock.split(), *(tile for rack in held.values() for tile in rack)])
    rest = list(bag.elements())
    random.Random(shuffle).shuffle(rest)
    for seat, rack in held.items():
        size = (21 if "101" in rules else 14) + (seat == starter)
        rack += [rest.pop() for _ in range(size - len(rack))]
    return {
        "rules": rules,
        "starter": starter,
        "indicator": "Y5",
        "racks": [" ".join(rack) for rack in held.values()],
        "stock": " ".join([stock, *rest]),
        "moves": moves.split("; "),
    }


def only_moment(record):
    """Whose `played` is in the record at its index, and whose `better` is legal there."""
    (moment,) = review(record, 0).moments
    before = record | {"moves": record["moves"][: moment.index]}
    assert " ".join(Game.from_record(before).view(0).rack) == moment.rack
    whole, played = Game.from_record(record), Game.from_record(before)
    for move in moment.played:
        played.play(move)
    assert whole.moves[: len(played.moves)] == played.moves
    Game.from_record(before | {"moves": before["moves"] + moment.better})
    assert moment.worth > moment.margin >= 0
    return moment


def test_a_missed_finish():
    moment = only_moment(hand("classic", {0: f"{WAITING} K10"}, "discard K1"))
    assert (moment.kind, moment.index, moment.better) == ("missed_finish", 0, ["finish K1"])


def test_a_finish_missed_by_drawing():
    moment = only_moment(hand("classic", {0: WAITING, 3: "K10"}, "discard K10; draw", starter=3))
    assert (moment.kind, moment.index) == ("missed_finish", 1)
    assert (moment.played, moment.better) == (["draw"], ["take", "finish K1"])


def test_a_useful_tile_passed_over():
    moment = only_moment(hand("classic", {0: TWO_AWAY, 3: "K10"}, "discard K10; draw", starter=3))
    assert (moment.kind, moment.tile, moment.better[0]) == ("passed_tile", "K10", "take")


def test_a_discard_that_sets_the_hand_back_is_found_after_its_take():
    moves = "discard K10; take; discard Y10"
    moment = only_moment(hand("classic", {0: TWO_AWAY, 3: "K10"}, moves, starter=3))
    assert (moment.kind, moment.index, moment.played) == ("setback", 2, ["discard Y10"])


def test_a_twin_that_was_not_shown():
    moment = only_moment(hand("classic", {0: f"{WAITING} Y5"}, "discard K1"))
    assert (moment.kind, moment.better[0]) == ("missed_show", "show")
    assert moment.worth == pytest.approx(1, abs=0.3)


def test_a_bad_discard_that_let_the_next_seat_finish():
    racks = {0: f"{WAITING} B13", 1: "R7 R8 R9 R10 B1 B2 B3 K3 K4 K5 K6 Y11 Y12 R13"}
    moment = only_moment(hand("classic", racks, "discard Y10; take; finish R13"))
    assert (moment.kind, moment.tile) == ("fed_finish", "Y10")


def test_a_sound_discard_is_not_blamed_for_what_nobody_could_see():
    racks = {0: f"{WAITING} B13", 1: "R7 R8 R9 R10 B1 B2 B3 K3 K4 K5 K6 B11 B12 R13"}
    told = review(hand("classic", racks, "discard B13; take; finish R13"), 0)
    assert told.moments == []
    assert told.summary.startswith("Well played") and "finished on your last" in told.summary


def test_a_missed_opening_in_the_last_turn():
    record = hand("101", {0: f"{MELDS_101} {LOOSE_101} K13"}, "discard K1")
    record["rules"] = {"game": "101", "max_turns": 4}
    moment = only_moment(record)
    assert moment.kind == "missed_opening"
    assert moment.worth > 50


def test_a_needless_penalty_after_long_melds():
    opening = "run R10 R11 R12 R13; set Y11 B11 K11; run B7 B8 B9; discard K13"
    racks = {3: f"{MELDS_101} K13", 0: f"{LOOSE_101} B6 R1 R4 R7 Y7 Y10 Y13 K4 K10 B1"}
    record = hand("101", racks, f"{opening}; draw; discard B6", stock="K12", starter=3)
    moment = only_moment(record)
    assert (moment.kind, moment.index, moment.tile) == ("needless_penalty", 5, "B6")
    assert moment.worth == pytest.approx(101, abs=25)


def test_a_bonus_that_was_missed_is_no_discard_penalty():
    record = hand("101", {0: f"{MELDS_101} {LOOSE_101} K13"}, "discard K1")
    record["rules"] = {"game": "101", "max_turns": 4, "bonus_points": 101}
    moment = only_moment(record)
    assert moment.kind == "missed_opening"
    assert moment.worth > 50 + 101


def test_a_needless_penalty_is_found_even_where_a_bonus_hides_it():
    opening = "run R10 R11 R12 R13; set Y11 B11 K11; run B7 B8 B9; discard O"
    record = hand("101", {0: f"{MELDS_101} {LOOSE_101} O"}, opening)
    record["rules"] = {"game": "101", "bonus_points": 101}
    assert Game.from_record(record).view(0).to_dict()["penalties"][0] == 0
    assert only_moment(record).kind == "needless_penalty"


def test_a_discard_that_would_free_an_okey_is_a_needless_penalty_where_the_house_says_so():
    opening = "run R10 R11 R12 R13; set Y11 B11 K11; run B7 O B9; discard K13"
    racks = {
        3: f"{MELDS_101.replace('B8', 'O')} K13",
        0: f"{LOOSE_101} B8 R1 R4 R7 Y7 Y10 Y13 K4 K10 B1",
    }
    record = hand("101", racks, f"{opening}; draw; discard B8", stock="K12", starter=3)
    moment = only_moment(record | {"rules": {"game": "101", "playable_swap": True}})
    assert (moment.kind, moment.tile) == ("needless_penalty", "B8")


def test_every_better_turn_is_legal_under_random_house_rules(cases):
    moments = 0
    for rng in cases(4):
        record = played_by(
            "random", random_rules(rng, house=True, max_turns=16), rng.getrandbits(32)
        )
        for moment in review(record, 0).moments:
            moves = record["moves"][: moment.index] + moment.better
            Game.from_record(as_dealt(record) | {"moves": moves})
            moments += 1
    assert moments


def test_hidden_tiles_change_no_review():
    moves = "discard K10; draw; discard Y10"
    racks = {0: TWO_AWAY, 3: "K10"}
    one, other = (hand("classic", racks, moves, "B12", 3, shuffle) for shuffle in (1, 2))
    assert one["racks"] != other["racks"]
    assert review(one, 0) == review(other, 0)
    assert [moment.kind for moment in review(one, 0).moments] == ["passed_tile", "setback"]


def played_by(agent, rules, seed):
    game, agents = Game.deal(rules, seed), [load(agent, rules), *3 * [load("medium", rules)]]
    while not game.over:
        game.play(agents[game.seat].act(game.view(game.seat)))
    return game.record()


@pytest.mark.parametrize("rules", ["classic", "101"])
def test_master_plays_well_and_random_is_shown_its_three_worst(rules):
    told = [review(played_by("master", rules, seed), 0) for seed in range(3)]
    assert sum(len(each.moments) for each in told) <= 1
    assert sum(each.summary.startswith("Well played") for each in told) >= 2
    worst = max((review(played_by("random", rules, s), 0).moments for s in range(3)), key=len)
    assert len(worst) == 3
    assert sorted(worst, key=lambda moment: moment.index) == worst


def test_a_difference_within_the_noise_is_never_reported(monkeypatch):
    record, chance = hand("classic", {0: f"{WAITING} B13"}, "discard K1"), random.Random(0)

    def all_alike(master, view, also):
        values = [Appraisal((move,), chance.gauss(0, 0.5), 0.5) for move in view.legal]
        return sorted(values, key=lambda appraisal: -appraisal.value)

    monkeypatch.setattr(SearchAgent, "appraise", all_alike)
    assert not any(review(record, 0, seed).moments for seed in range(50))


@pytest.fixture
def file(tmp_path):
    records = [hand("classic", {0: f"{WAITING} K10"}, move) for move in ("discard K1", "finish K1")]
    path = tmp_path / "hands.jsonl"
    path.write_bytes("\r\n\r\n".join(map(json.dumps, records)).encode("utf-8-sig"))
    return path


def test_the_command_reviews_the_first_hand_or_the_one_chosen(file):
    first = okey("review", file, "--seat", 0, "--json")
    assert first.json["moments"][0]["kind"] == "missed_finish"
    assert "--hand" in first.err
    assert "You missed a finish with the black 1" in okey("review", file, "--seat", 0).out
    assert "Well played" in okey("review", file, "--seat", 0, "--hand", 2).out
    assert "no decision" in okey("review", file, "--seat", 2).out


def test_the_command_names_what_is_wrong(file):
    assert "seat must be from 0 to 3" in okey("review", file, "--seat", 4).err
    assert "has 2 hands" in okey("review", file, "--seat", 0, "--hand", 3).err
    file.write_text(json.dumps(hand("classic", {0: f"{WAITING} K10"}, "discard K13")))
    outcome = okey("review", file, "--seat", 0)
    assert outcome.status == 2
    assert "hands.jsonl, line 1: move 1" in outcome.err


def test_a_bad_line_keeps_the_command_from_no_other_hand(file):
    file.write_text("nope\n" + file.read_text("utf-8-sig"))
    with pytest.warns(UserWarning, match="skipped .*line 1: not JSON"):
        assert "missed a finish" in okey("review", file, "--seat", 0).out
    with pytest.warns(UserWarning, match="skipped"):
        assert "Well played" in okey("review", file, "--seat", 0, "--hand", 3).out
    assert "line 1: not JSON" in okey("review", file, "--seat", 0, "--hand", 1).err


def test_the_page_lists_every_kind_and_its_python_runs(capsys):
    page = (Path(__file__).parents[2] / "docs" / "table.md").read_text("utf-8")
    assert re.findall(r"^\| `(\w+_\w+|setback)` \|", page, re.MULTILINE) == list(KINDS)
    exec(page.split("```python\n")[1].split("```")[0], {})
    assert "decisions" in capsys.readouterr().out
