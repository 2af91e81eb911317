"""Matches: totals, starters, limits, elimination and places."""

import copy
import pickle
import random

import pytest

from okey_env import Game, Match, OkeyError, Rules
from okey_env.core.state import END_STOCK, END_VOID
from random_hands import play_out


def score(match, scores, end=END_STOCK):
    """End the match's next hand with these scores, and return its record."""
    game = match.next_hand()
    public = game.rows[0].public
    public.end, public.scores[: len(scores)] = end, scores
    return game.record()


def test_classic_counts_down_and_the_highest_total_wins():
    match = Match(Rules.preset("classic", start_points=4), seed=1)
    score(match, [0, -2, -2, -2])
    assert (match.totals, match.over) == ([4, 2, 2, 2], False)
    score(match, [-1, -1, -2, -1])
    assert (match.totals, match.places, match.over) == ([3, 1, 0, 1], [1, 2, 4, 2], True)
    with pytest.raises(OkeyError, match="the match is over"):
        match.next_hand()


def test_101_counts_up_and_the_lowest_total_wins():
    match = Match("101", seed=1)
    score(match, [999, -101, 5, 202])
    assert not match.over
    score(match, [1, 0, 0, 0])
    assert (match.places, match.over) == ([4, 1, 2, 3], True)


def test_teams_are_placed_first_and_second():
    match = Match(Rules.preset("team101", at_limit="eliminate"), seed=1)
    score(match, [1000, 7, 1000, 7])
    assert (match.places, match.over) == ([2, 1, 2, 1], True)


def test_a_fixed_number_of_hands_ignores_the_limit():
    match = Match(Rules.preset("masabasi", hands=2), seed=1)
    score(match, [5000, 0, 0, 0])
    assert not match.over
    assert score(match, [0, 0, 0, 0])["seating"] == [0, 1, 2, 3]
    assert (match.over, match.hands) == (True, 2)


def test_masabasi_ends_after_twenty_hands_and_those_still_in_are_placed_by_their_totals():
    match = Match("masabasi", seed=1)
    score(match, [0, 150, 0, 101])
    score(match, [0, 0], END_VOID)
    for _ in range(18):
        score(match, [-1, -2])
    assert not match.over
    score(match, [-1, -2])
    assert (match.over, match.hands, match.places) == (True, 20, [2, 4, 1, 3])


def test_max_hands_leaves_the_limit_in_force_and_gives_way_to_hands():
    match = Match(Rules.preset("101", max_hands=5), seed=1)
    score(match, [1000, 0, 0, 0])
    assert match.over
    match = Match(Rules.preset("101", max_hands=1, hands=2), seed=1)
    score(match, [0] * 4)
    assert not match.over


def test_the_next_seat_starts_but_a_void_hand_is_dealt_again_and_not_counted():
    match = Match(Rules.preset("101", hands=2), seed=3)
    first, void, again = (score(match, [0] * 4, end) for end in (END_STOCK, END_VOID, END_STOCK))
    assert void["starter"] == again["starter"] == (first["starter"] + 1) % 4
    assert (first["hand"], void["hand"], again["hand"]) == (0, 1, 1)
    assert void["racks"] != again["racks"]
    assert match.over


def test_the_first_hand_is_the_seeds_deal_with_a_starter_drawn_at_random():
    assert {Match("classic", seed).next_hand().seat for seed in range(30)} == {0, 1, 2, 3}
    assert Match("101", 7).next_hand().view(0) == Game.deal("101", 7).view(0)


def test_the_others_play_on_at_a_smaller_table_and_leaving_later_places_higher():
    match = next(m for m in (Match("masabasi", s) for s in range(30)) if m.next_hand().seat == 0)
    score(match, [0, 101, 3, 4])
    second = score(match, [50, -101, 900])
    assert (second["seating"], second["totals"]) == ([0, 2, 3], [0, 3, 4])
    assert (second["rules"]["players"], second["starter"]) == (3, 1)
    third = score(match, [60, 0])
    assert (third["seating"], third["starter"], len(third["racks"])) == ([0, 2], 0, 2)
    assert (match.totals, match.places, match.over) == ([110, 101, -98, 904], [2, 4, 1, 3], True)


def test_seats_that_leave_together_are_placed_by_their_totals():
    match = Match("masabasi", seed=1)
    score(match, [202, 150, 202, 101])
    assert (match.places, match.over) == ([3, 2, 3, 1], True)


def test_the_hand_in_play_is_handed_out_until_it_is_over():
    match = Match("classic", seed=1)
    assert match.next_hand() is match.next_hand()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_match_copied_mid_hand_ends_the_same_with_totals_that_its_records_explain(duplicate):
    match = Match(Rules.preset("masabasi", limit=400, max_turns=12), seed=4)
    match.next_hand().play(match.next_hand().legal_moves()[0])
    twin, results = duplicate(match), []
    for each in (match, twin):
        rng, totals = random.Random(0), [0] * 4
        while not each.over:
            assert each.hands < 50
            record = play_out(each.next_hand(), rng).record()
            assert Game.from_record(record).record() == record
            for player, points in zip(record["seating"], record["scores"], strict=True):
                totals[player] += points
        assert each.totals == totals
        results.append((each.totals, each.places, each.hands))
    assert results[0] == results[1]
