"""Requests for moves under random rules, whole and damaged, with what the server answers."""

import json
import random
from functools import cache
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from match_nets import stirred_champion
from mutations import mutated
from okey_agents import load
from okey_app.server.refusals import RefusalError
from okey_app.server.request import read_question
from okey_app.server.roster import Roster
from okey_env import Game
from random_hands import random_move
from rule_mixes import random_rules

AGENTS = ("random", "easy", "medium", "hard", "champion-1", "champion", "master")
NEEDED = ("rules", "seat", "indicator", "rack", "stock", "piles", "melds", "turn")


@cache
def _roster(game):
    with TemporaryDirectory() as folder:
        return Roster({"house": stirred_champion(game, Path(folder, "house.safetensors"))})


def answer_of(request, game):
    try:
        return json.loads(
            json.dumps(_roster(game).answer(read_question(json.dumps(request).encode())))
        )
    except RefusalError as refusal:
        return {"code": refusal.reason.code}


def _views(game_name, rng):
    """Of hands that mix `medium`'s moves with random ones, and so also stop in mid-turn."""
    for _ in count():
        game = Game.deal(random_rules(rng, game_name), rng.getrandbits(32))
        medium, wildness = load("medium", game.rules), rng.choice([0, 0.1, 0.5])
        while not game.over:
            view = game.view(game.seat)
            if rng.random() < 0.4:
                yield view.to_dict(draws=rng.random() < 0.3)
            game.play(random_move(game, rng) if rng.random() < wildness else medium.act(view))


def _agent(rng):
    if rng.random() < 0.01:
        return rng.choice(["master", "master:careful"])
    skill, style = f"@{rng.uniform(-1, 1):.2f}", f":{rng.choice(['hasty', 'bold', 'careful'])}"
    net = rng.choice(["champion", "champion", "champion-1", "house"])
    manners = ["", skill, style, skill + style]
    if net == "house" or rng.random() < 0.1:
        manners += [":match", ":match", f"{skill}{style}, match"]
    return rng.choice([rng.choice(AGENTS[:4]), net + rng.choice(manners)])


def sound_requests(game, seed):
    rng = random.Random(seed)
    for view in _views(game, rng):
        told = rng.choice([view, view | {"history": None}, {key: view[key] for key in NEEDED}])
        # A lone twin is too short to be a meld of the kind "other".
        is_long = told["melds"] and " " in told["melds"][-1]["tiles"]
        if is_long and not told.get("history") and view["turn"]["number"] % 4 == 0:
            told = told | {"melds": [*told["melds"][:-1], told["melds"][-1] | {"kind": "other"}]}
        if rng.random() < 0.5:
            totals = [total + rng.randrange(20) for total in view["totals"][:2]] * 2
            told = told | {"totals": totals[: len(view["totals"])]}
        request = {"view": told, "agent": _agent(rng)}
        request["seed"] = rng.choice([None, rng.randrange(99), -rng.getrandbits(50), 10**19])
        yield request | {"alternatives": rng.choice([None, None, rng.randint(1, 8)])}


def damaged_requests(game, seed):
    rng = random.Random(seed)
    for request in sound_requests(game, seed):
        request["view"].pop("legal", None)
        damaged = mutated(
            request | {"agent": rng.choice(["medium", "champion@0.5"]), "seed": 7}, rng
        )
        # JavaScript's JSON has no NaN, and would round this seed.
        if "NaN" not in json.dumps(damaged) and damaged.get("seed") != 2**63:
            yield damaged


def is_alike(answer, expected):
    """Another machine's logarithm may differ in its last bit."""
    choices = [
        {"moves": choice["moves"], "value": pytest.approx(choice["value"], abs=1e-3)}
        for choice in expected.get("choices", ())
    ]
    return answer == expected | ({"choices": choices} if choices else {})
