"""Observations, hints and actions mean what their layouts say, and hold nothing hidden."""

import json
from itertools import islice

import numpy as np
import pytest

import okey_env
from conformance import as_dealt, stored_hands
from driving import lively_action, same
from okey_env import Encoding, Game, IllegalMoveError, OkeyError, View
from okey_env.core.tiles import OKEY
from okey_env.notation.tiles import read_tile, tile_names
from positions import position
from rule_mixes import random_rules


class Seen:
    """A seat's observation, read by name."""

    def __init__(self, game, seat=0, **options):
        self.code, self.view = Encoding(game.rules, **options), game.view(seat)
        self.flat = self.code.observe(self.view)["observation"]

    def plane(self, name):
        return self.code.layout[name].of(self.flat)

    def tiles(self, name, *row):
        values, names = self.plane(name)[row], tile_names(self.view.indicator_face)
        return {names[tile]: pytest.approx(values[tile]) for tile in np.flatnonzero(values)}

    def row(self, name, index=()):
        if isinstance(index, str):
            index = read_tile(index, self.view.indicator_face)
        return dict(zip(self.code.layout[name].columns, self.plane(name)[index], strict=True))


def unsquashed(value, half):
    return round(half * value / (1 - abs(value)))


def positions_of(rng, rules, steps=60, **options):
    env = okey_env.env(rules, **options)
    env.reset(seed=rng.randrange(10**9))
    for _ in range(steps):
        yield env
        if env.game.over:
            return
        env.step(lively_action(rng, env))


@pytest.mark.parametrize("game", ["classic", "101"])
def test_planes_lie_end_to_end_and_no_rule_option_moves_them(game, cases):
    code = Encoding(game)
    ends = [plane.offset + plane.size for plane in code.layout.values()]
    assert [0, *ends] == [*(plane.offset for plane in code.layout.values()), code.size]
    for rng in cases(5):
        other = Encoding(random_rules(rng, game))
        assert (other.layout, other.action_layout) == (code.layout, code.action_layout)


def test_piles_keep_their_order_and_a_take_shows_from_every_seat():
    game = Game.from_record(as_dealt(next(stored_hands("classic"))))
    starter, twins = game.seat, []
    for _ in range(5):
        rack = game.view(game.seat).rack
        twins.append(rack[0])
        game.play(f"discard {rack[0]}")
        game.play("take" if len(twins) == 2 else "draw")
    seen = Seen(game, starter)
    assert seen.tiles("piles", 0) | seen.tiles("pile_twins") == {twins[4]: 1, twins[0]: 1 / 2}
    assert seen.tiles("piles", 1) == {}
    assert seen.tiles("taken", 2) == {twins[1]: 1}
    assert Seen(game, (starter + 3) % 4).tiles("taken", 3) == {twins[1]: 1}


def test_the_whole_view_can_be_read_back_from_an_observation(cases):
    for rng in cases(12):
        rules = random_rules(rng, visible_discards="all")
        *_, env = positions_of(rng, rules, steps=rng.randrange(10, 60))
        players = rules["players"]
        seen = Seen(env.game, rng.randrange(players), hints=False)
        told, names = seen.view.to_dict(), tile_names(seen.view.indicator_face)

        def heap(values, names=names):
            return " ".join(names[t] for t in range(OKEY + 1) for _ in range(int(2 * values[t])))

        assert heap(seen.plane("rack")) == told["rack"]
        assert unsquashed(seen.row("turn")["stock"], 16) == told["stock"]
        for ahead, row in enumerate({2: [0, 1], 3: [0, 1, 3], 4: [0, 1, 2, 3]}[players]):
            seat, pile = (told["seat"] + ahead) % players, seen.plane("piles")[row]
            places = {
                round(1 / plane[tile]): names[tile]
                for plane in (pile, seen.plane("pile_twins"))
                for tile in np.flatnonzero(plane * pile)
            }
            assert [places[at] for at in sorted(places)[::-1]] == told["piles"][seat].split()
            assert heap(seen.plane("known")[row]) == told["known"][seat]
            assert round(22 * seen.row("seats", row)["rack_size"]) == told["rack_sizes"][seat]
        assert seen.plane("seats")[:, 0].sum() == players


def test_melds_say_where_their_okeys_are():
    seen = Seen(position("101", rack="K1 K2", table=["B4 O B6 B7", "R9 K9 O"], opened="runs"))
    run, group = seen.row("melds", 0), seen.row("melds", 1)
    in_thirteenths = [round(13 * run[key]) for key in ("number", "size", "first_okey")]
    assert (in_thirteenths, round(15 * run["colours"]), run["seat"]) == ([4, 4, 2], 4, 0.5)
    assert (round(3 * group["kind"]), round(15 * group["colours"])) == (2, 1 + 8)
    assert seen.tiles("table") == dict.fromkeys(("B4", "B6", "B7", "R9", "K9"), 0.5) | {"O": 1}


def test_classic_hints_agree_with_analysing_every_discard_and_draw(cases):
    for rng in cases(4):
        rules = random_rules(rng, "classic", indicator_pair=False, max_turns=200)
        game = [env.game.copy() for env in positions_of(rng, rules, 25)][-3:]
        game = next(each for each in game if len(each.view(each.seat).rack) == 15)
        seen = Seen(game, game.seat)
        rack, indicator = seen.view.rack, seen.view.to_dict()["indicator"]

        def distance(tiles, indicator=indicator, rules=rules):
            return okey_env.analyse(tiles, indicator=indicator, rules=rules).distance

        assert round(8 * seen.row("rack_hints")["distance"]) == distance(rack)
        for tile in set(rack):
            rest, row = rack.copy(), seen.row("discard_hints", tile)
            rest.remove(tile)
            assert distance(rest) == distance(rack) + 1 - row["spare"]
            outs = sum(
                round(2 * copies.expected)
                for draw, copies in seen.tiles("unseen").items()
                if row["spare"] and draw != "O" and distance([*rest, draw]) < distance(rest)
            )
            assert unsquashed(row["outs"], 16) == outs


@pytest.mark.parametrize(("left", "lowers"), [("R3", 1), ("O", 1), ("K7", 0)])
def test_the_take_row_says_whether_the_tile_lowers_the_distance(left, lowers):
    game = position("classic", rack="R1 R2 B1 B2 B3 B4 Y9 B9 K9 K11 K12 K13 R7 Y12", left=left)
    assert Seen(game).row("take_hints")["lowers"] == lowers


def test_101_hints_warn_of_a_playable_tile_and_describe_each_plan():
    seen = Seen(position("101", rack="B5 B8 K2 O", table=["B4 O B6 B7"], opened="runs"))
    assert seen.row("discard_hints", "B8")["playable"] == 1
    assert seen.row("discard_hints", "B5")["frees_okey"] == 1
    assert seen.row("discard_hints", "K2")["playable"] == 0
    lay_all, keep_okeys = seen.row("plan_hints", 0), seen.row("plan_hints", 1)
    assert (lay_all["finishes"], lay_all["okeys_left"] < 1) == (1, True)
    assert (keep_okeys["finishes"], keep_okeys["okeys_left"]) == (0, 1)


def test_dealing_the_hidden_tiles_anew_changes_no_observation_mask_or_picture(cases):
    for rng in cases(16):
        rules, actions = random_rules(rng), rng.choice(["planned", "atomic"])
        for env in islice(positions_of(rng, rules, actions=actions), 0, None, 5):
            seat = rng.choice([env.game.seat, rng.randrange(rules["players"])])
            view = env.game.view(seat)
            other = Game.from_view(view, seed=rng.randrange(99)).view(seat)
            assert same(env.observe(f"player_{seat}"), env.encoding.observe(other))
            assert okey_env.render.text_of(view) == okey_env.render.text_of(other)


def test_a_view_sent_as_json_is_observed_the_same(cases):
    for rng in cases(12):
        for env in islice(positions_of(rng, random_rules(rng)), 0, None, 7):
            sent = json.dumps(env.game.view(env.game.seat).to_dict())
            seen = env.encoding.observe(View.from_dict(json.loads(sent)))
            assert same(seen, env.observe(f"player_{env.game.seat}"))


def test_without_hints_the_observation_is_the_start_of_the_full_one():
    view = Game.deal("101", seed=3).view(1)
    plain, full = (Encoding("101", hints=on).observe(view)["observation"] for on in (False, True))
    assert len(plain) < len(full)
    assert np.array_equal(plain, full[: len(plain)])


@pytest.mark.parametrize("name", ["101-rare", "101-options", "101-swaps", "corners"])
def test_atomic_actions_are_exactly_the_legal_moves_of_the_stored_hands(name):
    for record in islice(stored_hands(name), 6):
        game = Game.from_record(as_dealt(record))
        code = Encoding(game.rules, actions="atomic", hints=False)
        for move in record["moves"]:
            view = game.view(game.seat)
            actions = np.flatnonzero(code.observe(view)["action_mask"])
            assert sorted(code._moves(view, each)[0] for each in actions) == view.legal
            game.play(move)


@pytest.mark.parametrize(
    ("table", "rack", "options"),
    [
        (["0: run R3 O O"], "R4 R5 R2 R6 K1", {}),
        (["0: set R7 O O"], "Y7 B7 K7 K1", {}),
        (["0: set R7 O O"], "Y7 K7 K1", {"set_swap": "one"}),
        (["B4 B5 B6", "R9 Y9 K9", "pair B1 B1"], "O O Y5 K3 K3 B9", {"indicator_pair": True}),
    ],
)
def test_every_rare_move_has_an_atomic_action_of_its_own(table, rack, options):
    game = position("101", rack=rack, table=table, opened="pairs", **options)
    code, view = Encoding(game.rules, actions="atomic"), game.view(0)
    assert [code.moves(view, code.action(view, move))[0] for move in view.legal] == view.legal


def test_a_third_colour_for_a_set_with_two_okeys_has_no_atomic_action():
    game = position("101", rack="Y7 B7 K7 K1", table=["set R7 O O"], opened="runs", set_swap="one")
    code, view = Encoding(game.rules, actions="atomic"), game.view(0)
    moves = [
        code.moves(view, each)[0] for each in np.flatnonzero(code.observe(view)["action_mask"])
    ]
    assert set(view.legal) - set(moves) == {"swap 0 K7"}
    with pytest.raises(OkeyError, match="two swaps"):
        code.action(view, "swap 0 K7")


def test_the_swap_options_show_in_more_rules_and_nowhere_else():
    def observed(**options):
        view = position("101", rack="R1 K5", table=["B4 B5 B6"], **options).view(0)
        return Encoding(view.rules, encoding=2).observe(view)["observation"]

    first = Encoding("101", encoding=2).layout["more_rules"].offset
    assert np.flatnonzero(observed(set_swap="one") != observed()).tolist() == [first]
    assert np.flatnonzero(observed(pair_swap=False) != observed()).tolist() == [first + 1]


def test_moves_and_actions_that_do_not_fit_are_refused_with_their_cause():
    code = Encoding("101")
    view = position("101", rack="R1 R2 R3 K5 K6 K7 B9", opened="runs").view(0)
    with pytest.raises(IllegalMoveError, match=r"action 0 \(draw\) is not legal"):
        code.moves(view, 0)
    with pytest.raises(OkeyError, match="from 0 to 113"):
        code.moves(view, 114)
    with pytest.raises(OkeyError, match='actions="atomic"'):
        code.action(view, "run R1 R2 R3")
    with pytest.raises(OkeyError, match="is for the game 101"):
        code.observe(Game.deal("classic", seed=0).view(0))
    game = Game.deal("101", seed=0)
    with pytest.raises(IllegalMoveError) as refused:
        code.action(game.view(game.seat), "draw")
    assert refused.value.code == "already_drawn"
