"""Encoding 2 is small, forgets nothing that a seat has seen, and holds nothing else."""

import json
import pickle
import random
from itertools import islice

import numpy as np
import pytest
import torch

import okey_agents
import okey_env
from conformance import as_dealt, stored_hands
from driving import lively_action, random_actions, row_of, same
from okey_env import BatchEnv, Encoding, Game, OkeyError, Rules, View
from okey_env.core.moves import DRAW, TAKE
from okey_env.encoding.history import MOVE_CODES
from okey_env.notation.tiles import tile_names
from okey_env.options import OPTIONS
from positions import position
from rule_mixes import random_rules


def seen(view, **options):
    return Encoding(view.rules, encoding=2, **options).observe(view)["observation"]


def row(view, name, index=()):
    plane = Encoding(view.rules, encoding=2).layout[name]
    return dict(zip(plane.columns, plane.of(seen(view))[index].tolist(), strict=True))


def positions_of(rng, rules, **options):
    env = okey_env.env(rules, encoding=2, **options)
    env.reset(seed=rng.randrange(10**9))
    for _ in range(90):
        yield env
        if env.game.over:
            return
        env.step(lively_action(rng, env))


@pytest.mark.parametrize("game", ["classic", "101"])
@pytest.mark.parametrize("actions", ["planned", "atomic"])
def test_an_observation_has_at_most_a_thousand_bytes(game, actions):
    env = okey_env.env(game, encoding=2, actions=actions)
    env.reset(seed=0)
    observed = env.observe("player_0")
    assert observed["observation"].nbytes <= 1000
    assert observed in env.observation_space("player_0") and env.state() in env.state_space


def test_an_environment_a_view_its_json_and_any_other_deal_give_one_observation(cases):
    for rng in cases(14):
        rules, actions = random_rules(rng), rng.choice(["planned", "atomic"])
        for step, env in enumerate(positions_of(rng, rules, actions=actions)):
            if step % 6 == 0 or env.game.over:
                seat = rng.choice([env.game.seat, rng.randrange(rules["players"])])
                view = env.game.view(seat)
                sent = View.from_dict(json.loads(json.dumps(view.to_dict())))
                dealt_anew = Game.from_view(view, seed=rng.randrange(99)).view(seat)
                for each in (view, sent, dealt_anew, pickle.loads(pickle.dumps(view))):
                    assert same(env.observe(f"player_{seat}"), env.encoding.observe(each))


def test_a_batch_recalls_the_latest_moves_of_long_hands_and_starts_each_hand_afresh():
    rules = {"game": "classic", "players": 2, "max_turns": 330}
    batch = BatchEnv(rules, 2, encoding=2, episode="match", threads=2)
    out, longest, rng = batch.reset(), 0, np.random.default_rng(0)
    for step in range(700):
        out = batch.step(np.where(out.action_mask[:, 1], 1, random_actions(rng, out.action_mask)))
        if step % 50 == 49:
            game = batch.game(1)
            longest = max(longest, len(game.moves))
            assert same(row_of(out, 1), batch.encoding.observe(game.view(game.seat)))
            last = batch.encoding.layout["move_tiles"].of(out.observation[1])[: len(game.moves)]
            assert last[-1] - 1 in (game.moves[-1].tile, game.moves[-2].tile)
    assert longest > 600 and len(game.moves) < 100


@pytest.mark.parametrize("name", ["classic", "101-rare", "101-options"])
def test_every_move_its_seat_and_the_own_draws_can_be_read_back(name):
    verbs = [plane.name for plane in MOVE_CODES.values() for _ in range(plane.size)]
    checked = 0
    for record in islice(stored_hands(name), 25):
        game = Game.from_record(record)
        view, code = game.view(1), Encoding(game.rules, encoding=2)
        if view.history is None or len(view.history) > code.layout["move_codes"].size:
            continue
        flat, names, stock = seen(view), tile_names(view.indicator_face), record["stock"].split()
        columns = [code.layout[plane].of(flat).tolist() for plane in ("move_codes", "move_tiles")]
        told = list(zip(*columns, code.movers(flat).tolist(), strict=True))
        meanings = {}
        assert not any(columns[0][len(view.history) :])
        for (seat, move), (kind, tile, ahead) in zip(view.history, told, strict=False):
            assert verbs[kind].startswith(move.split()[0])
            assert (1 + ahead) % game.rules.players == seat
            if move.kind == DRAW:
                drawn = stock.pop(0) if stock else record["indicator"]
                assert (names[tile - 1] if tile else None) == (drawn if seat == 1 else None)
            elif move.kind > TAKE and not move.startswith("swap"):
                assert meanings.setdefault((kind, tile), move.code) == move.code
        checked += len(meanings)
    assert checked > 200


def test_the_order_of_the_own_draws_shows_and_that_of_others_does_not():
    record = as_dealt(next(stored_hands("classic")))
    stock, observations = record["stock"].split(), []
    for order in ([0, 1, 2, 3, 4], [4, 1, 2, 3, 0]):
        game = Game.from_record(record | {"stock": " ".join([stock[i] for i in order] + stock[5:])})
        for _ in range(5):
            dealt = record["racks"][game.seat].split()
            game.play(f"discard {dealt[len(game.moves) // 8]}")
            game.play("draw")
        observations.append([seen(game.view((game.seat + ahead) % 4)) for ahead in range(4)])
    assert [np.array_equal(*pair) for pair in zip(*observations, strict=True)] == [0, 1, 1, 1]


def test_draws_that_the_seat_cannot_have_made_are_refused():
    *_, env = islice(positions_of(random.Random(1), "classic"), 30)
    sent = env.game.view(0).to_dict(draws=True)
    for draws in (sent["draws"] + " R1", "", "O O O"):
        with pytest.raises(OkeyError, match='"draws" are not the tiles'):
            View.from_dict(sent | {"draws": draws})


@pytest.mark.parametrize("name", list(OPTIONS)[1:])
def test_every_rule_option_shows_but_max_hands(name):
    option = OPTIONS[name]
    rules = Rules.preset(option.game or "classic")
    values = option.words or option.only or [option.low + 1, option.low + 2]
    if isinstance(option.default, bool):
        values = [False, True]
    elif option.high > 1000 and not option.words:
        values = [max(option.low, 0) + more for more in (0, 1, 33)]
    values = {*values, getattr(rules, name)}
    views = (Game.deal(rules.replace(**{name: value}), seed=0).view(0) for value in values)
    encoding = Encoding(rules, encoding=2)
    planes = [encoding.layout[plane] for plane in ("rules", "more_rules")]
    observations = (encoding.observe(view)["observation"] for view in views)
    shown = {tuple(plane.of(seen).tobytes() for plane in planes) for seen in observations}
    assert len(shown) == (1 if name == "max_hands" else len(values))


def test_melds_and_the_limits_of_the_turn_show():
    table, limits = ["B4 O B6 B7", "R9 K9 O"], {"layoff_cap": 2, "extra_pairs": 1}
    game = position("101", rack="B8 B3 K1 K2", table=table, opened="runs", **limits)
    game.play("add B8 0")
    game.play("add B3 0")
    view = game.view(0)
    assert row(view, "melds", 0) == {"shape": 16 + 6, "tile": 26 + 3, "okeys": 3}
    assert row(view, "melds", 1) == {"shape": 64 + 16 + 3, "tile": 9, "okeys": 0b1001}
    assert Encoding("101", encoding=2).layout["grown"].of(seen(view))[:3].tolist() == [1, 2, 0]
    assert (row(view, "laying")["adds"], row(view, "laying")["pairs_left"]) == (2, 1)


@pytest.mark.parametrize("rules", ["classic", "101", {"game": "101", "players": 3}])
def test_expanded_planes_agree_with_encoding_1_in_numpy_and_torch(rules):
    old, new = (BatchEnv(rules, 8, encoding=version) for version in (1, 2))
    medium, code = okey_agents.load("medium", rules), new.encoding
    before, after = old.reset(), new.reset()
    for _ in range(45):
        actions = medium.actions(old)
        before, after = old.step(actions), new.step(actions)
        floats = code.expand(after.observation)
        ours = {name: plane.of(floats) for name, plane in code.expanded_layout.items()}
        theirs = {name: p.of(before.observation) for name, p in old.encoding.layout.items()}
        assert np.array_equal(before.action_mask, after.action_mask)
        assert all(np.array_equal(ours[name], theirs[name]) for name in ("rack", "unseen"))
        assert np.array_equal(ours["piles"], theirs["piles"] > 0)
        assert np.array_equal(ours["placed"][:, :4], theirs["known"])
        assert np.array_equal(ours["placed"][:, 4], theirs.get("table", np.zeros((8, 53))))
        assert np.array_equal(ours["shown"][:, 0], theirs["indicator"])
        assert np.array_equal(ours["discard_hints"][..., 0], theirs["discard_hints"][..., 0])
    assert floats.dtype == np.float32 and np.abs(floats).max() <= 1
    tensor = code.expand(torch.from_numpy(after.observation).view(2, 4, -1))
    assert torch.equal(tensor, torch.from_numpy(floats).view(2, 4, -1))
    assert np.array_equal(code.expand(after.observation[3]), floats[3])
    assert np.array_equal(code.expand(after.observation.astype(np.float32)), floats)
    assert np.abs(code.expand(np.full((2, code.size), 255, np.uint8))).max() == 1
    with pytest.raises(OkeyError, match=f"an array of {code.size} entries"):
        code.expand(before.observation)


def test_an_array_of_another_library_is_expanded_as_numpy_reads_it():
    class LikeJax:
        def __init__(self, entries):
            self.entries, self.shape = entries, entries.shape

        def reshape(self, *shape):
            return LikeJax(self.entries.reshape(*shape))

        def __array__(self, dtype=None, copy=None):
            return self.entries

    code = Encoding("classic", encoding=2)
    observation = seen(Game.deal("classic", seed=1).view(0))
    assert np.array_equal(code.expand(LikeJax(observation)), code.expand(observation))
