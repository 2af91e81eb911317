"""Intervals over deals, and what is said of them."""

import math

import numpy as np
import pytest
from scipy import stats

from okey_eval.reports.wording import verdict, with_interval
from okey_eval.result import _as_share
from okey_eval.statistics import Estimate, RatioSums, mean_of


def test_the_interval_of_a_mean_is_students():
    deals = np.random.default_rng(0).normal(3, 10, 25)
    assert mean_of(deals).ci95 == pytest.approx(stats.ttest_1samp(deals, 0).confidence_interval())


def test_the_interval_of_points_over_hands_is_honest_when_matches_differ_in_length():
    generator, covered = np.random.default_rng(0), 0
    for _ in range(2000):
        hands, sums = generator.integers(1, 30, 200).astype(float), RatioSums()
        for part in np.split(hands, 4):
            sums.add(generator.normal(5 * part, np.sqrt(part)), part)
        low, high = sums.estimate().ci95
        covered += low <= 5 <= high
    assert 0.935 < covered / 2000 < 0.965


@pytest.mark.parametrize(("deals", "seats"), [(2500, 4), (50, 4), (100, 1)])
def test_the_interval_of_a_rare_or_nearly_certain_win_covers_at_least_95_in_100(deals, seats):
    wins = np.arange(45)
    low, high = np.transpose([_as_share(mean_of((np.arange(deals) < n) / seats)) for n in wins])
    for rate in np.arange(0.1, 12, 0.1) / deals / seats:
        chances = stats.binom.pmf(wins, deals, rate * seats)  # a deal is won in one seat at most
        assert chances[(low <= rate) & (rate <= high)].sum() >= 0.95
    sure = _as_share(mean_of(1 - (np.arange(deals) < 3) / seats))
    assert sure == pytest.approx((1 - high[3], 1 - low[3]))


def test_the_interval_of_a_common_win_is_about_students():
    wins = mean_of(np.random.default_rng(0).binomial(2, 0.5, 2500) / 4)
    assert _as_share(wins) == pytest.approx(wins.ci95, abs=wins.margin / 50)


def test_one_deal_gives_no_interval():
    assert mean_of(np.array([2.0])).ci95 == (-math.inf, math.inf)


def test_a_few_deals_that_agree_prove_nothing():
    edge = mean_of(np.array([2.0, 2.0, 2.0]))
    assert not edge.is_significant
    assert "too few hands" in verdict("a", "b", edge, None)


@pytest.mark.parametrize("edge", [-2.0, 1 / 3, 150.1])
def test_deals_that_all_agree_leave_room_for_three_that_do_not(edge):
    assert mean_of(np.full(30, edge), swing=2).ci95 == pytest.approx((edge - 0.2, edge + 0.2))


def test_agreement_on_a_small_edge_is_significant_only_after_enough_deals():
    few = mean_of(np.full(20, 0.25), swing=2)
    assert not few.is_significant and few.deals_to_settle == 25
    assert mean_of(np.full(25, 0.25), swing=2).is_significant


def test_an_edge_of_one_standard_error_needs_eight_times_the_deals():
    edge = Estimate(mean=1.0, standard_error=1.0, deals=1000)
    assert edge.deals_to_settle == 7849
    assert "not significant. About 31,000 hands" in verdict("a", "b", edge, 4 * 7849)


def test_a_significant_edge_says_who_is_stronger():
    assert verdict("a", "b", Estimate(-3.0, 1.0, 1000), 1).startswith("a is weaker than b")


def test_figures_have_as_many_digits_as_their_margin_deserves():
    assert with_interval(24.912, (23.7, 26.124)) == "+24.9 (95%: +23.7 to +26.1)"
    assert with_interval(0.3551, (0.339, 0.3712)) == "+0.355 (95%: +0.339 to +0.371)"
