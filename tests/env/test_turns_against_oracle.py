"""Legal moves and turn plans against a search of every sequence of atomic moves."""

from contextlib import suppress

import numpy as np
import pytest

from conformance import HANDS_IN, as_dealt, stored_hands
from okey_env import Game, IllegalMoveError
from okey_env.core.actions import FIRST_PLAN, LAY_ALL, PLAN_NAMES
from okey_env.engines import ENGINES
from okey_env.notation.moves import move_of
from oracle_racks import OKEY, points
from oracle_turns import TooManyPositionsError, Turn, legal_moves
from positions import legal, position
from random_positions import (
    random_101_position,
    random_classic_position,
    random_limited_position,
    random_set_position,
)

STORED_101 = [name for name in HANDS_IN if not name.startswith("classic")]
LIMITS = {
    "one on each end": {"layoff_cap": 1, "layoff_cap_per": "end"},
    "two on each end": {"layoff_cap": 2, "layoff_cap_per": "end"},
    "one on each run": {"layoff_cap": 1, "layoff_cap_per": "meld"},
    "two on each run": {"layoff_cap": 2, "layoff_cap_per": "meld"},
    "three on each run": {"layoff_cap": 3, "layoff_cap_per": "meld"},
    "no pairs": {"extra_pairs": 0},
    "one pair": {"extra_pairs": 1},
    "two pairs": {"extra_pairs": 2},
    "waiting": {"wait_after_opening": True},
}
TABLE_MOVES = ("run", "set", "pair", "add", "swap")
# The oracle gives a position up after this many steps, and each test says how often it may.
BUDGET = 600


def planned_actions(game):
    """The atomic moves of each legal planned action."""
    view, engine, actions = game.view(game.seat), ENGINES[game.rules.game], {}
    for action in np.flatnonzero(engine.masks(view.knowledge)[0]).tolist():
        plan = engine.plan(view.public, view.own_tiles, action)
        actions[action] = [str(move_of(code, view.indicator_face)) for code in plan]
    return actions


def standing(at):
    """What the rest of a turn depends on. A pairs opener's pairs have no limit."""
    return at.rack, at.melds, at.opening, at.opened_now, at.opened == "runs" and at.spare_pairs


def ending_of(game, turn, moves):
    """Where a plan leads, after the game and the oracle have both allowed each of its moves."""
    game, at = game.copy(), turn.start
    for move in moves:
        game.play(move)
        at = dict(turn.steps(at))[move]
    assert moves
    assert standing(Turn(game.view(game.seat).to_dict()).start) == standing(at), moves
    assert turn.may_end(at), moves
    return at


def best_finishes(endings):
    """For each kind of opening that can finish, whether it can with the okey."""
    finishes = [at for at in endings if len(at.rack) == 1]
    return {
        kind: any(at.rack == (OKEY,) for at in finishes if at.opened == kind)
        for kind in {at.opened for at in finishes}
    }


def held(at):
    return points(at.rack) + 101 * at.rack.count(OKEY)


def check_plans(game, view, plans, budget):
    turn = Turn(view, budget)
    reached = {action: ending_of(game, turn, moves) for action, moves in plans.items()}
    offered = [*reached.values(), *[turn.start] * turn.may_end(turn.start)]
    assert offered, "the seat has no action"
    endings = list(turn.endings(turn.start))
    assert best_finishes(offered) == best_finishes(endings)
    assert {at.opened for at in offered} == {at.opened for at in endings}
    laid_all = reached.get(FIRST_PLAN + LAY_ALL)
    if laid_all and len(laid_all.rack) > 1:
        assert held(laid_all) == min(held(at) for at in endings if at.opened == laid_all.opened)


def check(game, budget):
    """False if the position is too large for the oracle, and so is checked only in part."""
    view, actions = game.view(game.seat).to_dict(), planned_actions(game)
    plans = {action: moves for action, moves in actions.items() if action >= FIRST_PLAN}
    singles = {moves[0] for action, moves in actions.items() if action < FIRST_PLAN}
    try:
        assert singles == {move for move in legal(game) if not move.startswith(TABLE_MOVES)}
        with suppress(TooManyPositionsError):
            if view["rules"]["game"] == "101" and view["turn"]["drawn"]:
                check_plans(game, view, plans, budget)
            assert legal(game) == legal_moves(view, budget)
            return True
        return False
    except Exception as error:
        error.add_note(f"{view | {'history': None, 'legal': None}}")
        error.add_note(f"{ {PLAN_NAMES[action - FIRST_PLAN]: plans[action] for action in plans} }")
        raise


def wander_through_turn(game, rng):
    """The positions of one turn that shows, takes and lays whenever it may."""
    seat = game.seat
    while not game.over and game.seat == seat:
        yield game
        moves = sorted(legal(game))
        eager = [move for move in moves if move.startswith(("take", "show", *TABLE_MOVES))]
        game.play(rng.choice(eager or moves))


@pytest.mark.parametrize(
    "setting",
    [
        {"rack": "K4", "table": ["K5 K6 K7"], "opened": "runs"},
        {"rack": "R4 R5 R6", "opened": "runs"},
        {"rack": "R4 Y4 B4 K4", "opened": "runs"},
        {"rack": "B5 B5", "opened": "pairs"},
        {"rack": "R10 R11 R12", "threshold": 33},
        {"rack": "R10 R11 R12"},
    ],
)
def test_a_plan_lays_a_taken_okey_and_swaps_it_back_to_finish_with(setting):
    game = position("101", left="O", **setting)
    game.play("take")
    for move in planned_actions(game)[FIRST_PLAN + LAY_ALL]:
        game.play(move)
    assert legal(game) == {"finish O"}


def test_a_plan_opens_with_a_taken_okey_and_swaps_it_back_to_lay_it_again():
    game = position(
        "101", rack="R3 R7 R10 R11 Y10 K7 K8 K9 K10", left="O", table=["2: K2 K2"], threshold=25
    )
    game.play("take")
    for move in planned_actions(game)[FIRST_PLAN + LAY_ALL]:
        game.play(move)
    assert legal(game) == {"discard R3", "discard R7"}


def test_crowded_101_turns_from_their_start_and_from_every_point_within(cases):
    checked = [
        check(game, BUDGET)
        for rng in cases(200)
        for game in wander_through_turn(random_101_position(rng), rng)
    ]
    assert np.mean(checked) > 0.9


@pytest.mark.parametrize("options", [{"set_swap": "one"}, {"set_swap": "one", "pair_swap": False}])
def test_turns_among_sets_whose_okeys_are_freed_one_at_a_time(options, cases):
    checked = [
        check(game, BUDGET)
        for rng in cases(40)
        for game in wander_through_turn(random_set_position(rng, **options), rng)
    ]
    assert np.mean(checked) > 0.9


def is_held_back(game, limit):
    """Whether the limit refuses a move that the seat has the tiles for."""
    view = game.view(game.seat).to_dict()
    rules = {name: value for name, value in view["rules"].items() if name not in limit}
    unlimited = Turn(view | {"rules": rules})
    for move, _ in unlimited.steps(unlimited.start) if view["turn"]["drawn"] else ():
        try:
            game.copy().play(move)
        except IllegalMoveError as refusal:
            if refusal.code in limit:
                return True
    return False


@pytest.mark.parametrize("name", LIMITS)
def test_turns_that_run_into_a_limit_of_the_house_rules(name, cases):
    checked, held_back = [], 0
    for rng in cases(40):
        for game in wander_through_turn(random_limited_position(rng, **LIMITS[name]), rng):
            checked.append(check(game, BUDGET))
            held_back += is_held_back(game, LIMITS[name])
    print(f"{name}: {sum(checked)} of {len(checked)} positions, {held_back} at the limit")
    assert np.mean(checked) > 0.9
    assert held_back > 0


@pytest.mark.parametrize("name", STORED_101)
def test_positions_of_the_stored_hands(name, cases):
    records, checked = list(stored_hands(name)), []
    for rng in cases(20):
        record = rng.choice(records)
        rich = [
            step
            for step, moves in enumerate(record["legal"])
            if any(move.startswith(("take", "finish", *TABLE_MOVES)) for move in moves)
        ]
        moves = record["moves"][: rng.choice(rich or [0])]
        checked.append(check(Game.from_record(as_dealt(record) | {"moves": moves}), BUDGET))
    assert np.mean(checked) > 0.5


@pytest.mark.parametrize("name", STORED_101)
def test_a_plan_finishes_from_every_point_of_a_stored_finishing_turn(name, scale):
    """The record proves that a finish exists, on racks too large for the oracle to search."""
    finished = [record for record in stored_hands(name) if record["end"] == "finish"]
    records = [record for record in finished if record["rules"]["game"] == "101"][: 15 * scale]
    assert records
    for record in records:
        *moves, finish = record["moves"]
        while moves and moves[-1].startswith(TABLE_MOVES):
            moves.pop()
        game = Game.from_record(as_dealt(record) | {"moves": moves})
        for move in record["moves"][len(moves) : -1]:
            turn = Turn(game.view(game.seat).to_dict())
            plans = [plan for action, plan in planned_actions(game).items() if action >= FIRST_PLAN]
            finishes = best_finishes([ending_of(game, turn, plan) for plan in plans])
            game.play(move)
            kind = game.view(game.seat).to_dict()["opened"][game.seat]
            assert finishes[kind] or finish != "finish O"


def test_classic_turns_on_crowded_racks(cases):
    finishes = 0
    for rng in cases(100):
        game = random_classic_position(rng)
        for _ in wander_through_turn(game, rng):
            assert check(game, BUDGET)
            finishes += any(move.startswith("finish") for move in legal(game))
    assert finishes >= 10
