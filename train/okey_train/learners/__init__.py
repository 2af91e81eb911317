"""The learners. Each one's name is also that of its section in a config."""

from okey_train.learners.base import Learner
from okey_train.learners.imitate import Imitate
from okey_train.learners.policy.dmc import DMC
from okey_train.learners.policy.ppo import PPO
from okey_train.learners.td import TD

LEARNERS: dict[str, type[Learner]] = {"ppo": PPO, "dmc": DMC, "td": TD, "imitate": Imitate}
