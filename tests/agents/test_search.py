"""Search: the choices that it improves, and the deals that it plays on. The indicator is Y5."""

import numpy as np
import pytest

import okey_agents
from okey_agents.compiled.bot import Bot
from okey_agents.search.rollouts import search_close_roots
from okey_agents.search.roots import RootTurns
from okey_agents.search.sampling import Arrears, keep_in_step, sample_deal
from okey_env import BatchEnv, Game, analyse
from okey_env.core.actions import ACTIONS_101, PLANS
from okey_env.core.knowledge import determinize
from okey_env.core.state import Knowledge, Table
from okey_env.core.tiles import TILES, Tiles
from okey_env.engines import ENGINES
from okey_env.jit import entry
from okey_env.jit.structs import Scratch, new, scratch
from okey_env.notation.tiles import listed
from okey_env.rules import as_rules
from positions import play, position
from rule_mixes import random_rules


def score_after(spec, game):
    game = game.copy()
    for move in okey_agents.load(spec, game.rules).turn(game.view(0)):
        game.play(move)
    return game.scores[0]


@pytest.mark.parametrize(("rack", "least"), [("R5 K5 Y9", 10), ("K9 R8 B7", 15), ("Y4 R5 Y2", 6)])
def test_search_sheds_the_highest_tile_with_the_last_discard_where_the_net_errs(rack, least):
    game = position("101", rack=rack, table=["R1 R2 R3", "0: B1 B2 B3"], opened="runs", stock="")
    assert score_after("master", game) == least < score_after("champion-1", game)


def test_search_feeds_the_next_seat_its_finish_while_two_opponents_have_yet_to_open():
    game = position(
        "101", rack="K9 Y1 B13", table=["R1 R2 R3"], opened="runs", others={1: "K7 K8 Y12"}
    )
    hand = game.rows[0]
    hand.public.known_once[1] = hand.rack_once[1]  # all have seen it take these
    assert okey_agents.load("champion-1", "101").turn(game.view(0)) != ["discard K9"]
    assert okey_agents.load("master", "101").appraise(game.view(0))[0].moves == ("discard K9",)
    play(game, "discard K9; take; run K7 K8 K9; finish Y12")
    assert game.scores == [14, -101, 202, 202]


def planned_turns(game):
    """The moves of each legal action."""
    seat = game.view(game.seat).knowledge[0]
    rack, engine = Tiles(int(seat.rack_once), int(seat.rack_twice)), ENGINES["101"]
    legal = np.flatnonzero(engine.masks(game.view(game.seat).knowledge)[0])
    return [engine.plan(seat.public, rack, action) for action in legal.tolist()]


def test_partial_lays_are_legal_turns_that_no_plan_makes_and_act_follows_them(cases):
    partial = 0
    for rng in cases(12):
        rules = as_rules(random_rules(rng, "101"))
        game, medium = Game.deal(rules, seed=rng.randrange(999)), okey_agents.load("medium", rules)
        searcher = okey_agents.load("champion:search=64", rules)
        while not game.over and len(game.moves) < 150:
            view = game.view(game.seat)
            if view.public.drawn and searcher.decide(view.knowledge)[0] >= ACTIONS_101:
                partial, turn, tried = partial + 1, searcher.turn(view), game.copy()
                assert [move.code for move in turn[:-1]] not in planned_turns(game)
                for move in turn:
                    assert searcher.act(tried.view(view.seat)) == move
                    tried.play(move)
                assert turn[-1].startswith("discard")
            for move in medium.turn(view):
                game.play(move)
    assert partial >= 3


def test_holding_a_tile_back_never_makes_the_small_opening_that_only_a_whole_rack_may():
    rack = "R1 R2 O B3 B4 B5 B3 B4 B5 K3 K4 K5 K6 K3 K4 K5 K6 Y7 Y8 Y9 B13 K13"
    game, master = (
        position("101", rack=rack, table=["B11 B12 O"]),
        okey_agents.load("master", "101"),
    )
    view = game.view(0)
    for moves in (master.turn(view), *(each.moves for each in master.appraise(view))):
        play(tried := game.copy(), "; ".join(moves))
        assert tried.seat == 1 or tried.over


def test_a_searcher_keeps_to_the_actions_of_a_planned_environment():
    batch, searcher = BatchEnv("101", 16, seed=0), okey_agents.load("champion:search=16", "101")
    out, would_hold = batch.reset(), 0
    for _ in range(30):
        actions = searcher.actions(batch)
        assert out.action_mask[range(16), actions].all()
        would_hold += (searcher.decide(batch.knowledge()) >= ACTIONS_101).sum()
        out = batch.step(actions)
    assert would_hold


@entry
def search(bot: Bot, seat: Knowledge, roots: RootTurns, room: Scratch) -> None:
    search_close_roots(bot, seat, 0, roots, room)


def test_more_work_widens_the_search_and_most_of_it_goes_to_the_best_turns():
    view = position("101", rack="R4 R5 R6 Y9 B9 K9 K2 B1 Y1 R13 Y12 B7 K11", opened="runs").view(0)
    deals = {}
    for rollouts in (64, 1600):
        roots, bot = new(RootTurns), okey_agents.load(f"champion:search={rollouts}", "101").bot
        search(bot.rows[0], view.knowledge[0], roots, scratch())
        deals[rollouts] = [roots.of[place].deals for place in range(roots.count)]
        assert sum(deals[rollouts]) < rollouts + roots.count
    assert len(deals[64]) == 6 < len(deals[1600])
    assert max(deals[1600]) > 3 * min(deals[1600])


def test_a_partial_lay_may_hold_several_tiles_back_and_its_action_replays_it():
    rack = "R2 R3 R5 R7 Y2 Y2 Y4 Y7 Y10 Y10 Y13 B6 B6 B13 B13 K2 K6 K11 K11 K12 O O"
    view, roots = position("101", rack=rack).view(0), new(RootTurns)
    seat, bot = view.knowledge[0], okey_agents.load("master", "101").bot
    search(bot.rows[0], seat, roots, scratch())
    held = []
    for root in (roots.of[place] for place in range(roots.count)):
        if root.action >= ACTIONS_101:
            moves = ENGINES["101"].plan(seat.public, view.own_tiles, int(root.action))
            assert moves == root.turn.moves[: root.turn.length].tolist()
            held.append(((int(root.action) - ACTIONS_101) // TILES // PLANS).bit_count())
    assert min(held) == 1 < max(held)


@entry
def in_step(table: Table, mark: int) -> int:
    return keep_in_step(table, mark)


def test_each_turn_of_a_rollout_has_its_own_draw_whoever_takes_before_it():
    def draws(takes):
        game, found = Game.deal("classic", seed=2, starter=0), {}
        mark = int(game.rows[0].public.stock) + 1
        for turn in range(1, 9):
            game.play(game.legal_moves()[0])
            mark = in_step(game.rows[0], mark)
            if turn not in takes:
                found[turn] = game.rows[0].stock[game.rows[0].public.stock - 1]
            game.play("take" if turn in takes else "draw")
        return found

    assert draws({1, 4, 5}).items() < draws(()).items()


def sampled_deals(view, count):
    bot, arrears = okey_agents.load("master", view.rules).bot, new(Arrears)
    for key in range(count):
        sample_deal(bot.rows[0], view.knowledge[0], key, arrears, table := new(Table), scratch())
        yield table


def test_each_unseen_tile_is_the_next_draw_about_as_often_as_it_should_be():
    view = Game.deal("classic", seed=1, starter=0).view(0)
    after_three_others = view.public.stock - 4
    tiles = [table.stock[after_three_others] for table in sampled_deals(view, 900)]
    draws = np.bincount(tiles, minlength=53)
    held = np.bincount([view.indicator_face, *listed(*view.own_tiles)], minlength=53)
    # Ten for each copy. Independent deals would be off by about four.
    assert np.abs(draws - 10 * (2 - held)).max() <= 3


@pytest.mark.parametrize("game_name", ["classic", "101"])
def test_sampled_deals_give_the_seat_its_own_view(game_name, cases):
    for rng in cases(10):
        rules = as_rules(random_rules(rng, game_name))
        game, medium = Game.deal(rules, seed=rng.randrange(999)), okey_agents.load("medium", rules)
        view = game.view(game.seat)
        for _ in range(rng.randrange(60)):
            if not game.over:
                view = game.view(game.seat)
                game.play(medium.act(view))
        for table in sampled_deals(view, 4):
            sampled = Game.from_table(rules, table, None)
            seen, tiles = sampled.view(view.seat).to_dict(draws=False), []
            assert seen | {"history": None} == view.to_dict(draws=False) | {"history": None}
            for seat in range(rules.players):
                tiles += sampled.view(seat).rack
                assert len(sampled.view(seat).rack) == seen["rack_sizes"][seat]
            assert max(map(tiles.count, tiles)) <= 2


def test_sampled_racks_have_about_as_many_pairs_as_the_true_ones_and_seldom_an_opening():
    medium, true, sampled = okey_agents.load("medium", "101"), [], []
    for seed in range(120):
        game = Game.deal("101", seed=seed)
        while not game.over and game.rows[0].public.stock > 10:
            game.play(medium.act(game.view(game.seat)))
        view = game.view(game.seat)
        made_up = Game.from_table(game.rules, next(sampled_deals(view, 1)), None)
        for seat in range(4):
            if seat != view.seat and not view.public.opened[seat]:
                for found, deal in ((true, game), (sampled, made_up)):
                    found.append(analyse(deal.view(seat).rack, game.record()["indicator"], "101"))
    assert abs(np.mean([a.pairs - b.pairs for a, b in zip(true, sampled, strict=True)])) < 0.3
    assert np.mean([rack.pairs >= 5 or rack.value >= 101 for rack in sampled]) < 0.02


def test_beliefs_tell_the_true_racks_better_than_chance_and_sampled_racks_follow_them():
    """Counted in the hidden tiles of opened seats that a sampled deal places rightly."""
    medium, by_beliefs, by_chance = okey_agents.load("medium", "101"), 0, 0
    for seed in range(40):
        game = Game.deal("101", seed=seed)
        while not game.over and game.rows[0].public.stock > 4:
            game.play(medium.act(game.view(game.seat)))
        view = game.view(game.seat)
        opened = [
            seat for seat in range(4) if seat != view.seat and game.rows[0].public.opened[seat]
        ]
        for key, table in enumerate(() if game.over else sampled_deals(view, 30)):
            determinize(view.knowledge[0], key, uniform := new(Table))
            truth = game.rows[0].rack_once[opened]
            by_beliefs += np.bitwise_count(table.rack_once[opened] & truth).sum()
            by_chance += np.bitwise_count(uniform.rack_once[opened] & truth).sum()
    assert by_beliefs > 1.15 * by_chance
