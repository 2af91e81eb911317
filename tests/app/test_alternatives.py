"""A request with `alternatives` gets several turns, so a game can play one that it accepts."""

import json
from itertools import pairwise, product

import pytest
import torch

from move_requests import Server, refusal
from okey_agents import load
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.policy import FlatNet
from okey_agents.search.alternatives import alternatives
from okey_app.server.schema import EXAMPLE, MoveAnswer
from okey_env import Encoding, Game, Rules
from positions import play, position, rack
from rule_mixes import random_rules

GAMES = ["classic", "101"]
WITH_VALUES = ["champion", "champion@0.3", "master"]
WITHOUT_VALUES = ["random", "easy", "medium", "hard", "atomic-{}", "planned-{}"]
TABLE_MOVES = ("run", "set", "pair", "add", "swap")


def untrained_policy(game, actions):
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        net = FlatNet(Encoding(game, actions), width=4)
    shape = {"name": "flat", "actions": actions, "hints": True, "options": {"width": 4}}
    weights = {name: tensor.numpy() for name, tensor in net.state_dict().items()}
    return Checkpoint("policy", Rules(game), 1, shape, weights)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    for game, actions in product(GAMES, ("atomic", "planned")):
        untrained_policy(game, actions).save(folder / f"{actions}-{game}.safetensors")
    return Server(**{file.stem: file for file in folder.iterdir()})


def choices_for(server, view, agent, most, seed):
    answer = server.ask(view.to_dict(), agent, alternatives=most, seed=seed)
    assert answer.status_code == 200, answer.text
    MoveAnswer.model_validate(answer.json())
    assert answer.json()["moves"] == answer.json()["choices"][0]["moves"]
    return answer.json()["choices"]


def is_plain(choice):
    return not any(move.startswith(TABLE_MOVES) for move in choice["moves"])


def some_positions(rng, game_name):
    """Of one hand. A turn that can lay is likelier, and is often begun by random moves."""
    fixed = {"threshold": rng.choice([34, 51, 101])} if game_name == "101" else {}
    game = Game.deal(random_rules(rng, game_name, max_turns=24, **fixed), rng.getrandbits(32))
    medium = load("medium", game.rules)
    while not game.over:
        eager = [move for move in game.legal_moves() if move.startswith(("take", *TABLE_MOVES))]
        if rng.random() < (0.2 if eager else 0.1):
            yield game
        at_random = eager and rng.random() < 0.3
        game.play(rng.choice(eager) if at_random else medium.act(game.view(game.seat)))


def check_is_whole_turn(game, moves):
    played = game.copy()
    for move in moves:
        assert played.seat == game.seat
        played.play(move)
    assert "draw" not in moves[:-1]
    assert moves[-1] == "draw" or played.over or played.seat != game.seat


@pytest.mark.parametrize("game_name", GAMES)
@pytest.mark.parametrize("agent", WITH_VALUES + WITHOUT_VALUES)
def test_choices_are_distinct_legal_turns_from_the_agents_own_down(server, agent, game_name, cases):
    agent, lengths = agent.format(game_name), []
    for rng in cases(2 if agent == "master" else 4):
        for game in some_positions(rng, game_name):
            view, most, seed = game.view(game.seat), rng.randint(1, 8), rng.randrange(100)
            choices = choices_for(server, view, agent, most, seed)
            turns = [tuple(choice["moves"]) for choice in choices]
            own = server.moves(view.to_dict(), agent, seed=seed)
            assert turns[0] == tuple(own)
            assert len(set(turns)) == len(turns) <= most + 1
            for moves in turns:
                check_is_whole_turn(game, moves)
            may_end = any(not move.startswith(("take", *TABLE_MOVES)) for move in view.legal)
            assert is_plain(choices[-1]) == may_end
            if len(choices) > most:
                assert list(map(is_plain, choices)) == [False] * most + [True]
            values = [choice["value"] for choice in choices]
            if agent in WITH_VALUES:
                assert None not in values, (json.dumps(view.to_dict()), choices)
                assert all(better >= worse for better, worse in pairwise(values)), choices
            else:
                assert set(values) == {None}
            lengths.append(len(choices))
    assert max(lengths) > 1 or agent == "atomic-classic"


@pytest.mark.parametrize("agent", [*WITH_VALUES, "easy", "medium", "hard"])
def test_a_finish_comes_first_and_a_free_discard_last(agent):
    game = position("cezali", rack="R1 R2 R3 K8 B9", table=["K5 K6 K7"], opened="runs")
    view = game.view(0)
    # A made-up position is no legal view, so the agent is asked directly.
    finish, discard = alternatives(load(agent, "cezali"), view, 1)
    assert (finish.moves[-1], len(discard.moves)) == ("finish B9", 1)
    assert agent not in WITH_VALUES or finish.value > discard.value
    assert discard.moves[0].startswith("discard") and discard.moves != ["discard K8"]


@pytest.mark.parametrize("agent", ["easy", "medium", "hard"])
def test_the_least_opening_is_a_choice_and_no_two_choices_lay_the_same_tiles(agent):
    held = "R10 R11 R12 B1 B2 B3 K8 Y1 Y13"
    game = position("101", rack=held, table=["K5 K6 K7"], threshold=30, max_turns=1)
    racks = []
    for choice in alternatives(load(agent, game.rules), game.view(0), 8):
        played = game.copy()
        play(played, "; ".join(choice.moves))
        racks.append(rack(played))
    assert len(set(racks)) == len(racks)
    assert any("B1 B2 B3 K8" in left and "R10" not in left for left in racks)


@pytest.mark.parametrize("most", [0, 9, 1.5, "3", True])
def test_alternatives_are_from_one_to_eight(server, most):
    status, code, message = refusal(server.ask(EXAMPLE["view"], alternatives=most))
    assert (status, code) == (422, "bad_request")
    assert "alternatives" in message and "from 1 to 8" in message


def test_an_answer_has_no_choices_unless_they_were_asked_for(server):
    assert list(server.ask(EXAMPLE["view"]).json()) == ["moves"]
