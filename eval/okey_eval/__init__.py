"""Playing Okey agents against each other: statistics, rankings and reports."""

from okey_eval.evaluation import evaluate
from okey_eval.result import Evaluation

__all__ = ["Evaluation", "evaluate"]
