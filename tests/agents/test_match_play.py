"""What a hand is worth to a seat that plays for the match."""

import numpy as np
import pytest

from okey_agents import AgentError, load
from okey_agents.features.v2.match_odds import match_worth_rows
from okey_env import Game, Rules
from okey_env.core.state import END_FINISH
from okey_env.tables import Tables
from positions import position


def worths(rules, totals, scores, hand=0):
    tables = Tables(rules, 1)
    tables.deal(tables.everyone(), np.zeros(1, int))
    for field, value in {
        "totals": totals,
        "scores": scores,
        "hand": hand,
        "end": END_FINISH,
    }.items():
        tables.column(field)[0] = value
    match_worth_rows(tables.rows, found := np.zeros((1, 4)))
    return found[0]


def test_early_in_a_long_match_a_hand_is_worth_about_its_edge():
    found = worths(Rules("101", hands=200), [0] * 4, [-101, 20, 202, 40])
    assert found == pytest.approx([188, 27, -216, 0], abs=30)


def test_in_the_last_hand_only_the_finish_that_overtakes_the_leader_counts():
    rules, totals = Rules("101", hands=3), [400, 100, 500, 500]
    plain = worths(rules, totals, [-101, 20, 202, 202], hand=2)[0]
    doubled = worths(rules, totals, [-202, 404, 404, 404], hand=2)[0]
    assert abs(plain) < 15 and doubled > 300


def test_under_elimination_the_point_that_reaches_the_limit_costs_most():
    rules = Rules.preset("masabasi")
    safe, near, out = (worths(rules, [50, 0, 0, 0], [own, -101, 20, 20])[0] for own in (49, 50, 51))
    assert near - out > 20 * (safe - near) > 0


def test_partners_have_one_worth():
    found = worths(Rules.preset("team"), [6, 4, 6, 4], [0, -2, 0, -2])
    assert found[0] == found[2] == pytest.approx(-found[1])


def test_a_finish_that_would_lose_the_match_may_be_declined():
    game = position("classic", rack="R1 R2 R3 R4 B5 B6 B7 K9 K10 K11 K12 R8 B8 K8 Y13")

    def candidates(spec, totals):
        game.rows[0].public.totals[:] = totals
        return load(spec, "classic").weigh(game.view(0).knowledge)[0].sizes[0]

    assert candidates("champion:match", [6, 12, 2, 8]) > 1
    assert (
        candidates("champion:match", [12, 12, 2, 8]) == candidates("champion", [6, 12, 2, 8]) == 1
    )


@pytest.mark.parametrize("game_name", ["classic", "101"])
def test_only_an_agent_for_the_match_heeds_the_totals(game_name):
    rules = Rules(game_name, hands=1)
    game = Game.deal(rules, seed=1)

    def values(spec, lead):
        game.rows[0].public.totals[game.seat] = rules.start_points + lead
        return load(spec, rules).weigh(game.view(game.seat).knowledge)[1].tolist()

    assert values("champion", 0) == values("champion", 3)
    assert values("champion:match", 0) != values("champion:match", 3)


def test_for_the_match_a_turn_is_charged_the_points_that_it_gives_up():
    rules = Rules("101", hands=1)
    for_points, for_match = load("champion", rules), load("champion:match", rules)
    tables, charged, bolder = Tables(rules, 32), 0, 0
    tables.deal(tables.everyone(), np.arange(32))
    while len(which := tables.playing()):
        knowledge = tables.know(which)
        candidates, worths = for_match.weigh(knowledge)
        points = for_points.weigh(knowledge)[1]
        safest = candidates.best_rows(points)
        lost = np.repeat(points[safest], candidates.sizes[candidates.seats]) - points
        chosen = candidates.best_rows(worths - np.minimum(lost, 12))
        actions = for_match.decide(knowledge)
        assert actions.tolist() == candidates.actions_of(chosen).tolist()
        charged += (chosen != candidates.best_rows(worths)).sum()
        bolder += (chosen != safest).sum()
        tables.step(which, actions)
    assert charged > 10 and bolder > 10


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("champion-1:match", "never trained on matches"),
        ("champion-1:bold,hasty", "one style"),
        ("champion-1:macth", 'did you mean "match"'),
        ("hard:match", "not hard"),
    ],
)
def test_a_manner_that_an_agent_lacks_is_refused(spec, message):
    with pytest.raises(AgentError, match=message):
        load(spec, "101")
