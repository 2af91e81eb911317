"""Whatever skips a solver, or cuts its search short, gives the answer of the whole search."""

import random
import zlib

import numpy as np
import pytest

from okey_agents.arena import Arena
from okey_agents.baselines.agents import Baseline
from okey_agents.protocol import Player
from okey_env import BatchEnv
from okey_env.classic.distance import finishing_tiles, may_finish, measure, new_reach
from okey_env.core.actions import FIRST_PLAN
from okey_env.core.moves import MAX_LEGAL
from okey_env.core.tiles import Tiles
from okey_env.engines import ENGINES
from okey_env.jit import entry
from okey_env.jit.structs import Scratch, scratch
from okey_env.okey101.branch_and_bound import new_planner
from okey_env.okey101.value import best_value, is_worth
from okey_env.rules import as_rules
from okey_env.tables import Tables
from oracle_racks import FACES, OKEY, real, shapes
from random_positions import random_101_position
from random_racks import index, masks, random_rack
from rule_mixes import random_rules


@entry
def _finish_tests(rack: Tiles, ace_high: bool, twin: int) -> tuple[bool, bool]:
    reach = new_reach()
    measure(rack, ace_high, twin, reach)
    return may_finish(rack, ace_high, twin), finishing_tiles(rack, reach) != 0


@entry
def _is_worth(rack: Tiles, least: int, lent: Scratch) -> bool:
    return is_worth(rack, least, new_planner(lent).memo)


def nearly_finished(rng, melds):
    """Melds or pairs and one tile more, with okeys in some places and perhaps a tile changed."""
    while True:
        sizes = rng.choice([(3, 3, 3, 5), (3, 3, 4, 4), (4, 5, 5), (2,) * 7])
        tiles = [rng.choice(FACES)]
        for size in sizes:
            tiles += rng.choice(melds[size]) if size > 2 else [rng.choice(FACES)] * 2
        for tile in [OKEY] * rng.randrange(3) + rng.sample(FACES, rng.randrange(2)):
            tiles[rng.randrange(15)] = tile
        if max(map(tiles.count, tiles)) <= 2:
            return tiles


@pytest.mark.parametrize("ace_high", [False, True])
def test_the_quick_test_passes_every_rack_that_can_finish_and_few_others(cases, ace_high):
    near, dealt = [], []
    melds = {size: [meld for meld in shapes(ace_high) if len(meld) == size] for size in (3, 4, 5)}
    for rng in cases(1000):
        rack = nearly_finished(rng, melds)
        twin = index(rng.choice([None, rng.choice(real(rack))]))
        near.append(_finish_tests(masks(rack), ace_high, twin))
        assert near[-1] != (False, True), (rack, twin)
        dealt.append(_finish_tests(masks(rng.sample(2 * FACES, 15)), ace_high, twin)[0])
    assert np.mean(near, axis=0)[1] > 0.4 and np.mean(dealt) < 0.05


def test_a_rack_is_worth_its_best_value_and_no_more(cases):
    for rng in cases(500):
        rack = masks(random_rack(rng, rng.randint(1, 22)))
        value = best_value(rack, scratch())
        assert _is_worth(rack, value, scratch()) and not _is_worth(rack, value + 1, scratch())


@pytest.mark.parametrize("game", ENGINES)
def test_medium_plays_the_same_when_it_keeps_its_solutions(cases, game):
    for rng in cases(12):
        rules = as_rules(random_rules(rng, game))
        players = [Player(name, Baseline(name, rules, 7)) for name in ("medium", "easy")]
        seating = np.array([rng.choices([0, 0, 0, 1], k=4) for _ in range(16)])
        kept, afresh = (Arena(Tables(rules, 16, logged=True), players, seating) for _ in range(2))
        # The second hand finds the solutions of the first.
        for keys in np.array([rng.sample(range(1 << 30), 16) for _ in range(2)]):
            for arena in (kept, afresh):
                arena.tables.deal(arena.tables.everyone(), keys)
            kept.play()
            while afresh.step():
                pass
            for table in range(16):
                assert kept.tables.moves(table) == afresh.tables.moves(table), rules


def digest_of_turns(count):
    """Every plan and every legal move, in order, at each point of turns with large racks."""
    digest, engine, moves = 0, ENGINES["101"], np.empty(MAX_LEGAL, np.int64)
    for rng in map(random.Random, range(count)):
        game = random_101_position(rng, 22)
        while not game.over and game.seat == 0:
            view = game.view(0)
            public, rack, mask = view.public, view.own_tiles, engine.masks(view.knowledge)[0]
            plans = [engine.plan(public, rack, a) for a in np.flatnonzero(mask) if a >= FIRST_PLAN]
            legal = moves[: engine.list_legal(public, rack, moves, scratch())].tolist()
            digest = zlib.crc32(repr((mask.tolist(), plans, legal)).encode(), digest)
            eager = [move for move in game.legal_moves() if not move.startswith(("d", "pass"))]
            game.play(rng.choice(eager or game.legal_moves()))
    return digest


def digest_of_play(game, count, tables=8, **options):
    """All that a batch shows under mixes of the rules, where racks stay ready to open for long."""
    digest, numbers = 0, np.random.default_rng(0)
    for seed in range(count):
        rules = random_rules(random.Random(seed), game)
        batch = BatchEnv(rules, tables, seed, encoding=2, shaping=1.0, **options)
        step = batch.reset()
        for _ in range(60):
            step = batch.step(
                (step.action_mask * (1 + numbers.random(step.action_mask.shape))).argmax(1)
            )
            for array in (step.observation, step.action_mask, step.rewards):
                digest = zlib.crc32(array, digest)
    return digest


def test_plans_and_legal_moves_are_those_of_a_search_without_the_shortcuts():
    """Of equally good plans the first must win. The digests were taken without them."""
    assert digest_of_turns(100) == 1982870457
    assert digest_of_play("101", 12) == 3284176739
    assert digest_of_play("101", 12, actions="atomic", hints=False) == 4166936855
