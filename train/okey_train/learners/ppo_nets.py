"""PPO's two nets: the policy that a config names, and the central critic."""

import numpy as np
import torch
from torch import nn

from okey_agents.nets.candidates import perceptron, plane_columns
from okey_agents.nets.policy import NETS, NetType
from okey_agents.specs import imported
from okey_env.encoding import Encoding
from okey_env.errors import OkeyError
from okey_env.jit.structs import Array
from okey_env.words import did_you_mean, either, quote
from okey_train.learners.ppo_settings import PPOSettings

_CRITIC_HINTS = ("rack_hints", "take_hints")
_NOT_IN_CLASSIC = ("table", "must_use", "openings", "laying", "melds")


class ActorCritic(nn.Module):
    def __init__(self, settings: PPOSettings, encoding: Encoding) -> None:
        super().__init__()
        is_built_in = settings.net in NETS
        sizes = {"width": settings.width, "layers": settings.layers}
        options = (sizes if is_built_in else {}) | settings.net_options
        self.shape = {
            "name": settings.net,
            "options": options,
            "actions": encoding.actions,
            "hints": encoding.hints,
        }
        self.net_type = NETS[settings.net] if is_built_in else _own_net_type(settings.net)
        try:
            self.policy = self.net_type(encoding, **options)
            _try_out(self.policy, encoding)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise OkeyError(f"cannot use the net {settings.net}: {cause}") from error
        self._state_columns = _state_columns(settings.critic_planes, encoding)
        self._hint_columns = plane_columns(encoding.layout, _CRITIC_HINTS)
        self.critic_inputs = len(self._state_columns) + len(self._hint_columns)
        self.critic = perceptron(self.critic_inputs, settings.critic_width, 2, 1)

    def critic_input(self, states: Array, observations: Array) -> Array:
        """The critic is no part of the agent, so it may see hidden tiles."""
        hidden, hints = states[:, self._state_columns], observations[:, self._hint_columns]
        return np.hstack([hidden, hints])

    def log_probabilities(self, observation: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        # Not minus infinity, whose product with a probability of zero is no number.
        scores: torch.Tensor = self.policy(observation, mask)
        return scores.where(mask, -1e9).log_softmax(dim=1)

    def values(self, critic_input: torch.Tensor) -> torch.Tensor:
        values: torch.Tensor = self.critic(critic_input)
        return values.squeeze(1)


def _own_net_type(name: str) -> NetType:
    module_name, _, class_name = name.partition(":")
    if not module_name or not class_name:
        choices = either([*NETS, "module:Class"])
        raise OkeyError(f"the net must be {choices}, not {quote(name)}{did_you_mean(name, NETS)}")
    try:
        net_type: NetType = imported(module_name, class_name)
    except Exception as error:
        raise OkeyError(f"cannot import the net {name}: {type(error).__name__}: {error}") from error
    return net_type


@torch.no_grad()
def _try_out(policy: nn.Module, encoding: Encoding) -> None:
    mask = torch.ones(2, encoding.action_count, dtype=torch.bool)
    scores = policy.eval()(torch.zeros(2, encoding.size), mask)
    policy.train()
    if scores.shape != mask.shape:
        raise ValueError(f"it gave scores of shape {tuple(scores.shape)}, not {tuple(mask.shape)}")


def _state_columns(planes: list[str], encoding: Encoding) -> Array:
    known = [*encoding.state_layout, *_NOT_IN_CLASSIC]
    for name in planes:
        if name not in known:
            raise OkeyError(f"critic_planes: no plane is {quote(name)}{did_you_mean(name, known)}")
    return plane_columns(encoding.state_layout, planes)
