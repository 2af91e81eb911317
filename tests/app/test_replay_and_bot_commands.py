"""`okey replay` and `okey bot`."""

import io
import itertools
import json
import shlex
import sys

import pytest

from command_line import okey
from conformance import as_dealt, stored_hands
from okey_env import Game
from okey_env.formats.fields import MAX_BYTES
from okey_env.rules import Rules
from okey_eval import evaluate
from okey_eval.play.schedule import Schedule
from processes import ENVIRONMENT, OKEY

RESULT = ("end", "finisher", "scores")


@pytest.fixture
def hands():
    return list(itertools.islice(stored_hands("101-options"), 3))


def saved(records, folder):
    path = folder / "hands.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_replay_gives_each_result_and_nulls_for_an_unfinished_hand(hands, tmp_path):
    results = okey("replay", saved([*hands, as_dealt(hands[0])], tmp_path), "--json").json
    assert results == [{key: hand.get(key) for key in RESULT} for hand in [*hands, {}]]


def test_replay_shows_the_turns_with_the_tiles_drawn(hands, tmp_path):
    text = okey("replay", saved(hands[:1], tmp_path), "--moves").out
    assert f"seat 0 is dealt {hands[0]['racks'][0]}" in text
    assert text.partition("draw (")[2].startswith(hands[0]["stock"].split()[0] + ")")


def test_replay_names_the_line_of_a_wrong_score(hands, tmp_path):
    hands[1]["scores"][0] += 1
    outcome = okey("replay", saved(hands, tmp_path))
    assert outcome.status == 2
    assert 'hands.jsonl, line 2: "scores"' in outcome.err


def test_a_file_that_was_cut_off_keeps_its_whole_hands(hands, tmp_path):
    path = saved(hands, tmp_path)
    path.write_bytes(path.read_bytes()[:-50])
    outcome = okey("replay", path, "--json")
    assert (outcome.status, len(json.loads(outcome.out))) == (2, 2)
    assert "line 3: the file is cut off" in outcome.err


def test_an_empty_file_is_no_file_of_records(tmp_path):
    assert "no record" in okey("replay", saved([], tmp_path)).err


def test_a_bot_answers_every_line_under_its_own_rules_and_goes_on_after_bad_ones(monkeypatch):
    games = [
        Game.deal(rules, seed=2, starter=0) for rules in ("classic", Rules("101", threshold=9))
    ]
    views = [json.dumps(game.view(0).to_dict()).encode() for game in games]
    waiting = json.dumps(games[0].view(1).to_dict()).encode()
    bad = [b"", b"hello", b"[]", b"{}", b"\xff", b"x" * (2 * MAX_BYTES + 9), waiting]
    bad += [b'{"note": NaN, ' + views[0][1:], b'{"seat": 3, ' + views[0][1:]]
    lines = b"\r\n".join([*bad, *views])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines)))
    answers = okey("bot", "medium").out.splitlines()
    assert [answer[:7] for answer in answers[:-2]] == ["error: "] * len(bad)
    for game, answer in zip(games, answers[-2:], strict=True):
        for move in answer.split(";"):
            game.play(move)
        assert game.seat == 1
    assert len(games[1].moves) > 1


@pytest.mark.parametrize("rules", ["101", Rules("classic", visible_discards="top")], ids=str)
def test_an_agent_plays_the_same_through_the_pipe(rules, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ENVIRONMENT["PYTHONPATH"])
    seed = Schedule(Rules("classic"), 1, seed=0).agent_seed
    inside = evaluate("medium", "easy", rules, hands=16, independent=True)
    bot = "cmd:" + shlex.join([*OKEY, "bot", "medium", "--seed", str(seed)])
    outside = evaluate(bot, "easy", rules, hands=16, seed=0, move_timeout=300)
    assert (outside.edge, outside.play) == (inside.edge, inside.play)
