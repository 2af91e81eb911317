"""A learner's net: the policy that a config names, and whatever training needs besides."""

from typing import NamedTuple

from torch import Tensor, nn

from okey_agents.nets.candidates import Scaled, perceptron, plane_columns
from okey_agents.nets.policy import NETS, NetType
from okey_agents.nets.tiles.inputs import TileInputs
from okey_agents.nets.tiles.net import TileFeatures, TileNet
from okey_agents.nets.torch_nets import try_out
from okey_agents.spec import imported
from okey_env.encoding import Encoding
from okey_env.errors import OkeyError
from okey_env.words import did_you_mean, either, quote
from okey_train.learners.policy.settings import PolicySettings

_CRITIC_PLANES = ("rack", "seats", "turn", "openings", "rack_hints", "take_hints")
_CRITIC_WIDTH = 64
_WHOLE_HINTS = ("rack_hints", "take_hints", "plan_hints")


class Judgement(NamedTuple):
    scores: Tensor  # an illegal action's is far below all others
    values: Tensor
    features: TileFeatures | None = None


class ActorCritic(nn.Module):
    """`seen` is the encoding of the observations. The policy may be shown them without hints."""

    def __init__(self, settings: PolicySettings, encoding: Encoding, seen: Encoding) -> None:
        super().__init__()
        is_built_in, self._size = settings.net in NETS, encoding.size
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
            try_out(self.policy, encoding)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise OkeyError(f"cannot use the net {settings.net}: {cause}") from error
        self.values = None if hasattr(self.policy, "scores_and_values") else _Critic(encoding)
        self.guesses = HintGuesses(self.policy, seen) if seen.size > encoding.size else None

    def forward(self, observation: Tensor, mask: Tensor) -> Judgement:
        # An observation without hints is the first part of one with them.
        observation, features = observation[:, : self._size].contiguous(), None
        if self.values:
            scores, values = self.policy(observation, mask), self.values(observation, mask)
        elif isinstance(self.policy, TileNet):
            features = self.policy.features(observation)
            scores, values = self.policy.judge(features, observation, mask)
        else:
            scores, values = self.policy.scores_and_values(observation, mask)  # type: ignore[operator]
        # Not minus infinity, whose product with a probability of zero is no number.
        return Judgement(scores.float().where(mask, -1e9), values.float().view(-1), features)


class _Critic(nn.Module):
    """For a policy that gives only scores."""

    def __init__(self, encoding: Encoding) -> None:
        super().__init__()
        if encoding.version == 2:
            self.net: nn.Module = TileNet(Encoding(encoding.rules, "planned", encoding.hints, 2))
        else:
            inputs = Scaled(encoding.layout, plane_columns(encoding.layout, _CRITIC_PLANES))
            self.net = nn.Sequential(inputs, perceptron(len(inputs.columns), _CRITIC_WIDTH, 2, 1))

    def forward(self, observation: Tensor, mask: Tensor) -> Tensor:
        if isinstance(self.net, TileNet):
            return self.net.scores_and_values(observation, mask)[1]
        values: Tensor = self.net(observation)
        return values


class HintGuesses(nn.Module):
    """A second loss for a tile net that sees no hints: it must guess them.

    A reward says little about which tiles are spare, and the hints say it at every decision.
    """

    def __init__(self, policy: nn.Module, hinted: Encoding) -> None:
        super().__init__()
        assert isinstance(policy, TileNet)
        self._tiles = TileInputs(hinted, policy.inputs.with_outs)
        self._whole = Scaled(hinted.layout, plane_columns(hinted.layout, _WHOLE_HINTS))
        self.of_tiles = nn.Linear(
            policy.discard.in_features, hinted.layout["discard_hints"].shape[1]
        )
        self.of_whole = nn.Linear(policy.heads.in_features, len(self._whole.columns))

    def forward(self, features: TileFeatures, observation: Tensor) -> Tensor:
        by_tile = self._tiles(observation).tiles[:, self._tiles.hint_inputs]
        return _error(self.of_tiles(features.tiles), by_tile) + _error(
            self.of_whole(features.context), self._whole(observation)
        )


def _error(guesses: Tensor, truth: Tensor) -> Tensor:
    """Each column counts alike, however little it varies."""
    centred = truth - truth.mean(dim=0)
    return (guesses - centred * (centred.square().mean(dim=0) + 1e-3).rsqrt()).square().mean()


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
