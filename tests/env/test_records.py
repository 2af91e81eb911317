"""Records, and the files that hold them."""

import copy
import gzip
import json
import pickle
import random
import tracemalloc

import pytest

from mutations import mutated, try_record
from okey_env import Game, IllegalMoveError, OkeyError
from okey_env.errors import RecordError
from okey_env.formats.fields import MAX_BYTES, read_json
from okey_env.formats.played_hands import PlayedHands
from okey_env.formats.record_form import record_of
from okey_env.formats.records import (
    CutOffError,
    read_records,
    record_writer,
)
from random_hands import play_out, positions_of
from stored_games import read_games


def finished(seed, game=None):
    return list(positions_of(seed, game))[-1]


@pytest.fixture(scope="module")
def record():
    return play_out(Game.deal("101", seed=2, starter=1), random.Random(0)).record()


def test_a_record_replays_to_the_same_table():
    for game in map(finished, range(30)):
        record = json.loads(json.dumps(game.record()))
        assert Game.from_record(record).rows.tobytes() == game.rows.tobytes()
        log = [move.code for move in game.moves]
        assert record_of(game.rules, game.rows[0], log) == record
        assert Game.from_table(game.rules, game.rows[0], log).record() == record


def test_a_seed_fixes_the_deal_and_touches_no_global_generator():
    state = random.getstate()
    assert Game.deal("classic", seed=7).record() == Game.deal("classic", seed=7).record()
    assert Game.deal("classic", seed=7).record() != Game.deal("classic", seed=8).record()
    assert Game.deal("classic").record() != Game.deal("classic").record()
    assert random.getstate() == state


def test_totals_reach_the_view_and_the_record():
    game = Game.deal("classic", seed=1, starter=3, totals=[4, 8, 15, 16])
    assert (game.seat, game.scores) == (3, None)
    assert Game.from_record(game.record()).view(0).to_dict()["totals"] == [4, 8, 15, 16]


@pytest.mark.parametrize("how", [{"seed": "7"}, {"starter": 4}, {"starter": -1}, {"totals": [1]}])
def test_a_bad_argument_of_deal_is_named(how):
    with pytest.raises(OkeyError, match=next(iter(how))):
        Game.deal("classic", **how)


@pytest.mark.parametrize("seat", [-1, 4, None, 1.0])
def test_only_a_seat_at_the_table_has_a_view(seat):
    with pytest.raises(OkeyError, match="seat must be"):
        Game.deal("classic", seed=1).view(seat)


@pytest.mark.parametrize(
    "duplicate",
    [Game.copy, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))],
)
def test_a_copy_made_mid_hand_plays_on_alone(record, duplicate):
    game = Game.from_record(record | {"moves": record["moves"][:20]})
    before, twin = game.record(), duplicate(game)
    for move in record["moves"][20:]:
        twin.play(move)
    assert (twin.record(), game.record()) == (record, before)


def test_a_record_may_name_a_preset_leave_out_the_starter_and_have_other_keys(record):
    short = {key: record[key] for key in ("indicator", "racks", "stock", "moves")}
    assert Game.from_record(short | {"rules": "101", "agents": ["a"]}).record() == record


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: {"format": 2}, "format 2 is unknown"),
        (lambda r: {"rules": {"game": "101", "treshold": 1}}, 'did you mean "threshold"'),
        (lambda r: {"starter": 0}, "seat 0, the starter, is dealt 22 tiles, and this has 21"),
        (lambda r: {"stock": r["stock"].split()[1:]}, "besides the indicator, and this has 19"),
        (lambda r: {"stock": [r["indicator"], *r["stock"].split()[1:]]}, "two of each tile"),
        (lambda r: {"racks": [*r["racks"][:3], "R99"]}, '"racks": seat 3: unknown tile "R99"'),
        (lambda r: {"moves": "draw"}, '"moves": a list is needed'),
        (lambda r: {"moves": [r["moves"][0], "fly"]}, "move 2: cannot read"),
        (lambda r: {"moves": ["draw"]}, "move 1: cannot draw: the starter's first turn has no"),
        (lambda r: {"moves": [*r["moves"], "draw"]}, "the hand is over"),
        (lambda r: {"scores": [0, 0, 0, 1]}, '"scores" is [0, 0, 0, 1], but the moves give'),
        (lambda r: {"end": "void"}, '"end" is void'),
    ],
)
def test_a_bad_record_says_why(record, change, message):
    with pytest.raises(RecordError) as caught:
        Game.from_record(record | change(record))
    assert message in str(caught.value)


def test_a_records_illegal_move_keeps_its_code(record):
    with pytest.raises(IllegalMoveError) as caught:
        Game.from_record(record | {"moves": ["take"]})
    assert caught.value.code == "already_drawn"


def test_a_damaged_record_is_refused_or_playable():
    rng = random.Random(0)
    records = [game.record() for game in map(finished, range(15))]
    accepted = [try_record(mutated(record, rng)) for record in records for _ in range(40)]
    assert 0 < sum(accepted) < len(accepted) / 2


def written(path, records):
    with record_writer(path) as write:
        write(*records)
    return path


@pytest.mark.parametrize("name", ["hands.jsonl", "hands.jsonl.gz"])
def test_a_file_reads_back_as_written(tmp_path, record, name):
    path = written(tmp_path / name, [record] * 3)
    assert [(line, game.record()) for line, _, game in read_games(path)] == [
        (line, record) for line in (1, 2, 3)
    ]
    assert path.read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


def test_a_write_that_fails_leaves_the_old_file(tmp_path, record):
    path = written(tmp_path / "hands.jsonl.gz", [record])
    with pytest.raises(TypeError):
        written(path, [record, record, {"moves": object()}])
    assert [*tmp_path.iterdir()] == [path]
    assert len([*read_records(path)]) == 1


def test_a_file_as_windows_saves_it(tmp_path, record):
    path, line = tmp_path / "hands.jsonl", json.dumps(record)
    path.write_bytes(f"\ufeff{line}\r\n\r\n  \r\n{line}".encode())
    assert list(read_records(path)) == [(1, record), (4, record)]


@pytest.mark.parametrize("name", ["hands.jsonl", "hands.jsonl.gz"])
def test_a_file_that_was_cut_off_keeps_its_whole_hands(tmp_path, name):
    records = [finished(seed, "classic").record() for seed in range(6)]
    path = written(tmp_path / name, records)
    path.write_bytes(path.read_bytes()[:-60])
    kept = []
    with pytest.raises(CutOffError, match="line 6: the file is cut off"):
        kept.extend(record for _, record in read_records(path))
    assert kept == records[:5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'\n{"rules": nope}\n', "line 2: not JSON, at column 11"),
        (b'{\n  "format": 1\n}\n', "line 1: a record is one JSON object on one line"),
        (b"{}\r{}\r", "column 4: more follows the first value"),
        (b"[1, 2]\n", "line 1: a record is one JSON object"),
        ("{}\n".encode("utf-16"), "save it as UTF-8"),
        (b"[" * 100_000 + b"\n", "nested deeper than the limit of 32"),
        (b'{"hand": ' + b"9" * 5000 + b"}\n", "too many digits"),
        (b"\x1f\x8b" + b"junk" * 9, "damaged gzip"),
        (gzip.compress(b" " * (MAX_BYTES + 9)), "longer than the limit"),
        (gzip.compress(b"\n" * 200_000), "empty lines in a row"),
        (gzip.compress(b" " * 2**20 + b"\n") * 5000, "unpacks to more than 500 times"),
        (b"{}\n", 'line 1: "rules" is missing'),
    ],
    ids=range(12),
)
def test_a_bad_file_names_its_line_and_the_cause(tmp_path, content, message):
    path = tmp_path / "hands.jsonl"
    path.write_bytes(content)
    with pytest.raises(RecordError, match=r"hands\.jsonl") as caught:
        list(read_games(path))
    assert message in str(caught.value)


def test_a_result_without_the_moves_that_lead_to_it_fails_the_check(tmp_path, record):
    path = written(tmp_path / "hands.jsonl", [record | {"moves": record["moves"][:-1]}])
    with pytest.raises(RecordError, match="do not end the hand"):
        list(read_games(path))


def test_bad_lines_are_named_and_cost_no_other_hand(tmp_path, record):
    path, good = tmp_path / "hands.jsonl", json.dumps(record)
    illegal = json.dumps(record | {"moves": ["pass"]})
    lines = ["nope", good, illegal, "x" * (2 * MAX_BYTES), good, "[]", "{}", "{}", good, good[:99]]
    path.write_text("\n".join(lines))
    games = (hands := PlayedHands(path)).games
    with pytest.warns(UserWarning, match="skipped") as notices:
        assert [(hand.line, hand.game.record()) for hand in hands] == [
            (line, record) for line in (2, 5, 9)
        ]
    assert (games.usable, games.skipped, games.rescored) == (3, 7, 0)
    texts = [str(notice.message) for notice in notices]
    assert "line 3: move 1" in texts[1]
    assert "line 4: longer than the limit" in texts[2]
    assert texts[5:] == [f"skipped 7 bad lines of {path} in all"]


def test_a_file_with_no_usable_hand_is_refused_for_its_first_fault(tmp_path):
    path = tmp_path / "hands.jsonl"
    path.write_text('{\n  "format": 1\n}\n')
    with pytest.raises(RecordError, match="line 1: a record is one JSON object on one line"):
        list(PlayedHands(path))


def test_scores_of_unknown_house_rules_are_replaced_with_a_notice(tmp_path, record):
    path = written(tmp_path / "hands.jsonl", [record, record | {"scores": [1, 2, 3, 4]}])
    with pytest.warns(UserWarning, match="scores of 1 hand .* house rules"):
        assert [hand.record for hand in PlayedHands(path)] == [record, record]


def test_brackets_in_text_are_not_nesting():
    document = {"agents": ['[{\\"' * 100, "\\"], "more": [[0]] * 100}
    assert read_json(json.dumps(document)) == document


def test_reading_ten_times_the_records_takes_no_more_memory(tmp_path, record):
    def peak(count):
        path = written(tmp_path / f"{count}.jsonl.gz", [record] * count)
        tracemalloc.start()
        assert sum(1 for _ in read_games(path)) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(500) < peak(50) + 200_000
