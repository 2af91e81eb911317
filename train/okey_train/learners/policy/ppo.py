"""PPO (Schulman and others, 2017), with masks and a barrier on the kinds of action.

With `proximity` it is magnetic mirror descent (Sokota and others, 2023). The entropy bonus is then
the pull of its magnet, the uniform policy.
"""

import torch
from pydantic import Field
from torch import Tensor

from okey_env.encoding import Encoding
from okey_train.learners.base import Setup
from okey_train.learners.policy.actor import Rollout
from okey_train.learners.policy.learner import Loss, PolicyLearner
from okey_train.learners.policy.nets import Judgement
from okey_train.learners.policy.settings import PolicySettings
from okey_train.settings import Positive, Share, Weight


class PPOSettings(PolicySettings):
    entropy: Weight = Field(default=0.1, description="the weight of the entropy bonus at first")
    final_entropy: Weight = Field(default=0.04, description="and at the end")
    barrier: Weight = Field(default=0.01, description="the weight of the barrier at first")
    final_barrier: Weight = Field(default=0.0015, description="and at the end")
    proximity: Weight = Field(
        default=0.0, description="the weight of the KL divergence from the policy that played"
    )
    gae_lambda: Share = Field(default=0.4, description="lower trusts the critic more")
    clip: Positive = Field(default=0.2, description="how far a probability may move in a step")
    value_weight: Weight = Field(default=1.0, description="the weight of the critic's loss")


class PPO(PolicyLearner):
    settings_type = PPOSettings
    settings: PPOSettings

    def __init__(self, settings: PPOSettings, setup: Setup) -> None:
        super().__init__(settings, setup, settings.gae_lambda)
        self._kinds = _kinds_of_action(self.encoding).to(self.device)

    def chances(self, scores: Tensor, mask: Tensor, progress: float) -> Tensor:
        return scores.softmax(dim=1)

    def loss(self, judged: Judgement, batch: Rollout, progress: float) -> Loss:
        settings = self.settings
        log_probabilities = judged.scores.log_softmax(dim=1)
        probabilities = judged.scores.softmax(dim=1)

        log_ratio = log_probabilities.gather(1, batch.action[:, None])[:, 0] - batch.log_probability
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        advantage = (batch.advantage - batch.advantage.mean()) / (batch.advantage.std() + 1e-8)
        policy_loss = -torch.min(ratio * advantage, clipped * advantage).mean()
        value_loss = (judged.values - (batch.value + batch.advantage)).square().mean()
        entropy = -(probabilities * log_probabilities).sum(dim=1).mean()
        # Of the new policy from the old, by the actions that the old one drew.
        divergence = (ratio * log_ratio - ratio + 1).mean()
        # A weak player does best to take and lay whatever it can, and would never try anything
        # else again. Entropy's gradient vanishes with an action's chance, and this one does not.
        is_legal = batch.mask.float() @ self._kinds > 0
        barrier = -((probabilities @ self._kinds + 1e-12).log() * is_legal).sum(dim=1).mean()

        loss = policy_loss + settings.value_weight * value_loss + settings.proximity * divergence
        loss = loss - settings.scheduled("entropy", progress) * entropy
        loss = loss + settings.scheduled("barrier", progress) * barrier
        return loss, {
            "loss/policy": policy_loss,
            "loss/value": value_loss,
            "loss/barrier": barrier,
            "policy/entropy": entropy,
            "policy/kl": divergence,
            "policy/clipped": (ratio != clipped).float().mean(),
        }


def _kinds_of_action(encoding: Encoding) -> Tensor:
    """A row for each action, with a 1 for its kind: its plane of the layout, or its own plan."""
    kinds: list[str] = []
    for name, plane in encoding.action_layout.items():
        kinds += plane.columns or [name] * plane.size
    return torch.tensor([[kind == each for each in dict.fromkeys(kinds)] for kind in kinds]).float()
