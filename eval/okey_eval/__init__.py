"""Playing Okey agents against each other: statistics, rankings and reports."""

from okey_eval.evaluation import evaluate
from okey_eval.result import Evaluation
from okey_eval.scoring import Score, score

__all__ = ["Evaluation", "Score", "evaluate", "score"]
