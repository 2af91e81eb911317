"""The correction for luck has a mean of exactly zero, and removes most of the variance."""

import numpy as np
import pytest

from okey_agents import load
from okey_env import Rules
from okey_env.core.moves import DRAW
from okey_env.jit.structs import as_array, new_rows
from okey_env.tables import Tables
from okey_eval import evaluate
from okey_eval.luck.meter import LuckMeter
from okey_eval.play.counts import Notes
from rule_mixes import random_rules


def metered(table, rules, players_of_a):
    """Copies of a table, with A in these seats."""
    tables, notes = Tables(rules, len(players_of_a)), new_rows(Notes, len(players_of_a))
    as_array(tables.rows)[:] = table
    as_array(notes)["players_of_a"] = players_of_a
    return tables, LuckMeter(tables, notes), as_array(notes)["luck"]


def dealt(rng, preset=None):
    rules = Rules.from_dict(preset or random_rules(rng))
    tables = Tables(rules, 1)
    tables.deal(tables.everyone(), np.array([rng.getrandbits(60)]))
    return rules, tables


def about_to_draw(rules, tables, rng):
    agent, found = load(rng.choice(["random", "easy", "medium"]), rules), []
    while len(which := tables.playing()):
        action = agent.decide(tables.know(which))
        if action[0] == DRAW:
            found.append(as_array(tables.rows).copy())
        tables.step(which, action)
    return rng.sample(found, min(3, len(found))) + found[-1:]


@pytest.mark.parametrize(("preset", "hands"), [(None, 40), ("cezali", 10)])
def test_the_luck_of_a_draw_sums_to_zero_over_the_tiles_that_could_come(preset, hands, cases):
    spreads = []
    for rng in cases(hands):
        rules, start = dealt(rng, preset)
        for table in about_to_draw(rules, start, rng):
            top = int(table["public"]["stock"][0]) - 1
            places = range(min(int(rules.indicator_drawable), top), top + 1)
            tables, meter, luck = metered(table, rules, [0b101 if rules.teams else 1] * len(places))
            for stock, place in zip(as_array(tables.rows)["stock"], places, strict=True):
                stock[[place, top]] = stock[[top, place]]
            meter.count_draws()
            tables.step(tables.everyone(), np.full(len(places), DRAW))
            meter.count_draws()
            assert luck.mean() == pytest.approx(0, abs=1e-3)
            spreads.append(luck.std())
    assert np.median(spreads) > 0.03


@pytest.mark.parametrize(("preset", "hands"), [(None, 40), ("cezali", 10)])
def test_the_luck_of_a_deal_sums_to_zero_over_the_seats(preset, hands, cases):
    for rng in cases(hands):
        rules, start = dealt(rng, preset)
        sides = [0b101, 0b1010] if rules.teams else [1 << seat for seat in range(rules.players)]
        _, meter, luck = metered(as_array(start.rows), rules, sides)
        meter.count_deals()
        assert luck.sum() == pytest.approx(0, abs=1e-3)
        assert luck.any()


@pytest.mark.parametrize("rules", ["classic", "101", "counted", "team101", "cezali"])
def test_adjusting_narrows_the_interval_and_leaves_the_plain_figures_alone(rules):
    plain, adjusted = (
        evaluate("medium", "easy", rules, 600, independent=True, adjust=adjust)
        for adjust in (False, True)
    )
    assert (plain.adjusted_edge, plain.edge_ci95) == (None, adjusted.edge_ci95)
    assert np.ptp(adjusted.adjusted_edge_ci95) < 0.85 * np.ptp(plain.edge_ci95)
    assert abs(adjusted.adjusted_edge - plain.edge) < np.ptp(plain.edge_ci95)


def test_an_agent_that_plays_from_views_is_adjusted_alike():
    class ThroughViews:
        act = load("medium", "101").act

    direct, by_views = (
        evaluate(agent, "easy", "101", 16, adjust=True)
        for agent in (load("medium", "101"), ThroughViews())
    )
    assert by_views.adjusted_edge == pytest.approx(direct.adjusted_edge, abs=1e-3)
    assert direct.adjusted_edge != direct.edge
