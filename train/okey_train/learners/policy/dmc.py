"""Deep Monte Carlo, as in DouZero (Zha and others, 2021).

An action's value is fitted to the return that followed it, and the net mostly plays the best.
"""

from typing import Literal

from pydantic import Field
from torch import Tensor, nn

from okey_train.learners.base import Setup
from okey_train.learners.policy.actor import Rollout
from okey_train.learners.policy.learner import Loss, PolicyLearner
from okey_train.learners.policy.nets import Judgement
from okey_train.learners.policy.settings import PolicySettings
from okey_train.settings import Share


class DMCSettings(PolicySettings):
    episode: Literal["hand"] = Field(default="hand", description="since it keeps whole episodes")
    random_share: Share = Field(default=0.1, description="of the actions, at first")
    final_random_share: Share = Field(default=0.02, description="and at the end")


class DMC(PolicyLearner):
    settings_type = DMCSettings
    settings: DMCSettings

    def __init__(self, settings: DMCSettings, setup: Setup) -> None:
        super().__init__(settings, setup, gae_lambda=None)

    def chances(self, scores: Tensor, mask: Tensor, progress: float) -> Tensor:
        share = self.settings.scheduled("random_share", progress)
        best = nn.functional.one_hot(scores.argmax(dim=1), scores.shape[1])
        return (1 - share) * best + share * mask / mask.sum(dim=1, keepdim=True)

    def loss(self, judged: Judgement, batch: Rollout, progress: float) -> Loss:
        # The value head learns what a position's actions share, and the scores how they differ.
        values = judged.values + judged.scores.gather(1, batch.action[:, None])[:, 0]
        loss = (values - (batch.value + batch.advantage)).square().mean()
        return loss, {"loss/value": loss}
