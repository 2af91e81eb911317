"""Comparing two turns from one view: by what they leave, and by `master`'s values."""

from typing import NamedTuple

from okey_agents.baselines.agents import Baseline
from okey_agents.master import Appraisal
from okey_env.game.view import View
from okey_env.notation.moves import Move

_Z_95 = 1.96


class Gap(NamedTuple):
    """How many points of edge one turn is ahead of another, and the 95% margin of that."""

    worth: float
    margin: float


def gap_between(ahead: Appraisal, behind: Appraisal) -> Gap:
    # Each error is that of a difference from one common turn, so their sum bounds this one's.
    error = 0.0 if ahead is behind else ahead.error + behind.error
    return Gap(ahead.value - behind.value, _Z_95 * error)


def plain_turn(view: View) -> tuple[Move, ...]:
    """`medium`'s turn. It opens and finishes at once, which the net's shortlist may leave out."""
    return tuple(Baseline("medium", view.rules).turn(view))
