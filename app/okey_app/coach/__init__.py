"""Advice on a position and the review of a hand, both from `master` and one seat's views."""

from okey_app.coach.advice import Advice, Choice, advise
from okey_app.coach.reviewing import Moment, Review, review
from okey_eval.mistakes.kinds import KINDS

__all__ = ["KINDS", "Advice", "Choice", "Moment", "Review", "advise", "review"]
