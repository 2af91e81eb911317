"""No copy of a py: or cmd: agent meets two seats of a deal, or one seat twice."""

import json
import shlex
import sys
from collections import Counter
from pathlib import Path

import pytest

from command_line import okey
from okey_env.errors import OkeyError
from okey_eval import evaluate
from okey_eval.play.chunk import Chunk

# It notes each view of a seat's first decision, which every seat has in every hand.
SPY = """
import itertools, json, os, sys
numbers = itertools.count()

class Spy:
    def __init__(self, rules=None, seed=None):
        self.log = f"seen-{os.getpid()}-{next(numbers)}.jsonl"

    def note(self, view):
        if all(seat != view["seat"] for seat, move in view["history"]):
            with open(self.log, "a") as log:
                print(json.dumps(sorted(view["rack"].split())), file=log)
        return view["legal"][-1]

    def act(self, view):
        return self.note(view.to_dict())

if __name__ == "__main__":
    spy = Spy()
    for line in sys.stdin:
        print(spy.note(json.loads(line)), flush=True)
"""
SPIES = ["py:spy:Spy", "cmd:" + shlex.join([sys.executable, "-S", "spy.py"])]
SHORT = ["--set", "max_turns=8"]


@pytest.fixture
def deals(tmp_path, monkeypatch):
    """The racks of every deal that is dealt from now on."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("spy.py").write_text(SPY)
    dealt, begin, play = set(), Chunk.__init__, Chunk.play

    def recording(chunk, *arguments, **options):
        begin(chunk, *arguments, **options | {"recorded": True})

    def noting(chunk, stop):
        played = play(chunk, stop)
        for record in played.records:
            dealt.add(frozenset(json.dumps(sorted(rack.split())) for rack in record["racks"]))
        return played

    monkeypatch.setattr(Chunk, "__init__", recording)
    monkeypatch.setattr(Chunk, "play", noting)
    return dealt


@pytest.mark.parametrize("spy", SPIES, ids=["py", "cmd"])
@pytest.mark.parametrize(
    ("words", "copies"),
    [
        ("eval SPY easy --hands 16", 1),
        ("eval easy SPY --hands 16", 3),
        ("eval SPY SPY --hands 16 --rules team", 4),
        ("eval easy SPY --matches 4 --set hands=2", 3),
        ("eval easy random --partner SPY --rules team --hands 16", 1),
        ("compare SPY SPY --hands 16", 2),
        ("compare easy random --field SPY --hands 16", 3),
        ("rank SPY easy random --hands 40", 8),
    ],
)
def test_each_copy_meets_a_deal_once(words, copies, spy, deals):
    command = [spy if word == "SPY" else word for word in words.split()]
    assert okey(*command, *SHORT, "--workers", 1).status == 0
    logs = [Counter(log.read_text().splitlines()) for log in Path().glob("seen-*")]
    assert len(logs) == copies
    for racks in logs:
        meetings = [sum(racks[rack] for rack in deal) for deal in deals]
        assert (max(meetings), sum(meetings)) == (1, racks.total())


@pytest.mark.parametrize("command", ["eval", "compare", "rank"])
def test_the_seed_is_random_and_reported_and_then_repeats_the_run(command, deals):
    words = [command, SPIES[0], "easy", "--hands", 40, *SHORT]
    first, second = (okey(*words, "--json").json for _ in range(2))
    assert first["seed"] != second["seed"]
    played = set(deals)
    assert f"seed {first['seed']}" in okey(*words, "--seed", first["seed"]).out
    assert deals == played


def test_a_callers_own_object_plays_the_duplicate_deals_of_seed_0():
    class First:
        def act(self, view):
            return view.legal[0]

    result = evaluate(First(), "easy", hands=4)
    assert (result.seed, result.independent) == (0, False)


def test_an_outside_agent_is_never_given_the_rollouts_of_a_judged_hand(deals):
    with pytest.raises(OkeyError, match="py:spy:Spy is neither"):
        evaluate("easy", SPIES[0], hands=4, by_decisions=True)
