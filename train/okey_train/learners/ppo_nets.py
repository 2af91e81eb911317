"""PPO's two nets: the policy that a config names, and the central critic."""

import torch
from torch import nn

from okey_agents.nets.candidates import Scaled, perceptron, plane_columns
from okey_agents.nets.policy import NETS, NetType
from okey_agents.spec import imported
from okey_env.encoding import Encoding
from okey_env.errors import OkeyError
from okey_env.game.game import Game
from okey_env.jit.structs import Array
from okey_env.words import did_you_mean, either, quote
from okey_train.learners.ppo_settings import PPOSettings

_CRITIC_HINTS = ("rack_hints", "take_hints")
_NOT_IN_CLASSIC = ("table", "must_use", "openings", "laying", "melds", "grown")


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
        self._hidden = Scaled(
            encoding.state_layout, _state_columns(settings.critic_planes, encoding)
        )
        self._hints = Scaled(encoding.layout, plane_columns(encoding.layout, _CRITIC_HINTS))
        self.critic_inputs = len(self._hidden.columns) + len(self._hints.columns)
        self.critic = perceptron(self.critic_inputs, settings.critic_width, 2, 1)

    def critic_input(self, states: torch.Tensor, observations: torch.Tensor) -> torch.Tensor:
        """The critic is no part of the agent, so it may see hidden tiles."""
        return torch.cat([self._hidden(states), self._hints(observations)], dim=1)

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
    game = Game.deal(encoding.rules, seed=0)
    observed = encoding.observe(game.view(game.seat))
    mask = torch.from_numpy(observed["action_mask"] > 0).repeat(2, 1)
    scores = policy.eval()(torch.from_numpy(observed["observation"]).repeat(2, 1), mask)
    policy.train()
    if scores.shape != mask.shape:
        raise ValueError(f"it gave scores of shape {tuple(scores.shape)}, not {tuple(mask.shape)}")


def _state_columns(planes: list[str], encoding: Encoding) -> Array:
    known = [*encoding.state_layout, *_NOT_IN_CLASSIC]
    for name in planes:
        if name not in known:
            raise OkeyError(f"critic_planes: no plane is {quote(name)}{did_you_mean(name, known)}")
    return plane_columns(encoding.state_layout, planes)
