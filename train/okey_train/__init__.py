"""Training Okey agents."""

from okey_train.learners.base import Learner
from okey_train.loading import load_run
from okey_train.settings import Settings

__all__ = ["Learner", "Settings", "load_run"]
