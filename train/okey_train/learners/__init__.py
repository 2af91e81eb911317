"""The learners. Each one's name is also that of its section in a config."""

from okey_train.learners.base import Learner
from okey_train.learners.ppo import PPO

LEARNERS: dict[str, type[Learner]] = {"ppo": PPO}
