"""Comparing turns by `master`'s values, and whether one was a mistake, from the view alone."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from okey_agents.baselines.agents import Baseline
from okey_agents.search.agent import Appraisal, master
from okey_env.core.chance import key_for, mix
from okey_env.core.moves import FINISH
from okey_env.game.view import View
from okey_env.notation.moves import Move
from okey_env.objectives import points_scale

Turn = tuple[Move, ...]

# A smaller loss is within the net's own misjudgement: 0.08 points in Classic, and 4 in 101.
_LEAST_LOSS = 0.04
_SECOND_LOOKS = 3
_Z_95 = 1.96


class Gap(NamedTuple):
    """How many points of edge one turn is ahead of another, and the 95% margin of that."""

    worth: float
    margin: float


def gap_between(ahead: Appraisal, behind: Appraisal) -> Gap:
    # Each error is that of a difference from one common turn, so their sum bounds this one's.
    error = 0.0 if ahead is behind else ahead.error + behind.error
    return Gap(ahead.value - behind.value, _Z_95 * error)


def plain_turn(view: View) -> Turn:
    """`medium`'s turn. It opens and finishes at once, which the net's shortlist may leave out."""
    return tuple(Baseline("medium", view.rules).turn(view))


def better_turn(view: View, played: Turn, seed: int) -> tuple[Turn, Gap] | None:
    """A turn that is clearly better than the one played, if there is any.

    The best of several noisy values is too high, so the first look only names the suspects.
    What each is worth comes from deals that had no part in choosing it.
    """
    least = _LEAST_LOSS * points_scale(view.rules)
    first = _appraise(view, [played, plain_turn(view)], seed, look=0)
    best = next(iter(first))
    # A finish that was missed is the plainer lesson, even where playing on is better still.
    finishes = [turn for turn in first if turn[-1].kind == FINISH]
    for turn in dict.fromkeys([*finishes[:1], best]):
        hint = gap_between(first[turn], first[played])
        if hint.worth <= max(least, hint.margin) / 2:
            continue
        looks = [_appraise(view, [turn, played], seed, 1 + look) for look in range(_SECOND_LOOKS)]
        gaps = [gap_between(look[turn], look[played]) for look in looks]
        # All looks share one net, so more of them are not taken to narrow the margin.
        gap = Gap(fmean(gap.worth for gap in gaps), fmean(gap.margin for gap in gaps))
        if gap.worth > max(least, gap.margin):
            return turn, gap
    return None


def _appraise(view: View, turns: Sequence[Turn], seed: int, look: int) -> dict[Turn, Appraisal]:
    judge = master(view.rules, mix(key_for("review", seed), look))
    return {appraisal.moves: appraisal for appraisal in judge.appraise(view, turns)}
