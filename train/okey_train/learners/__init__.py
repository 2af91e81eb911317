"""The learners. Each one's name is also that of its section in a config."""

from okey_train.learners.base import Learner

LEARNERS: dict[str, type[Learner]] = {}
