"""Policy nets as agents: each plays the legal action that its net scores highest."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import torch
from torch import nn

from okey_agents.nets.candidates import CandidateNet, perceptron
from okey_agents.nets.checkpoint import Checkpoint, CheckpointError
from okey_agents.planned import PlannedAgent
from okey_agents.protocol import BatchAgent
from okey_env.core.state import Knowledge
from okey_env.encoding.encoding import Encoding
from okey_env.encoding.versions import ENCODERS
from okey_env.game.view import View
from okey_env.jit.structs import Ints, Rows
from okey_env.notation.moves import Move
from okey_env.rules import Rules, RulesLike, as_rules
from okey_env.words import quote

KIND = "policy"

# Called as `net_type(encoding, **options)`. The net is called as `net(observation, mask)`, and
# gives a score for every action.
NetType = Callable[..., nn.Module]


class FlatNet(nn.Module):
    """A plain perceptron on the whole observation."""

    def __init__(self, encoding: Encoding, width: int = 256, layers: int = 2) -> None:
        super().__init__()
        self.score = perceptron(encoding.size, width, layers, encoding.action_count)

    def forward(self, observation: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        scores: torch.Tensor = self.score(observation)
        return scores


NETS: dict[str, NetType] = {"candidates": CandidateNet, "flat": FlatNet}
MOST_LAYERS = 64


def load_policy(
    source: str | os.PathLike[str] | Checkpoint,
    rules: RulesLike,
    seed: int = 0,
    net_type: NetType | None = None,
) -> BatchAgent:
    """The agent of a policy checkpoint. A net of your own needs its class as `net_type`."""
    checkpoint = source if isinstance(source, Checkpoint) else Checkpoint.read(source)
    rules = as_rules(rules)
    checkpoint.require(KIND, rules, ENCODERS)
    encoding, net = _rebuilt(checkpoint, rules, net_type)
    load_weights(net, checkpoint)
    policy = Policy(net.eval(), encoding)
    return AtomicPolicyAgent(policy) if encoding.is_atomic else PolicyAgent(policy, seed)


def load_weights(net: nn.Module, checkpoint: Checkpoint) -> None:
    checkpoint.require_shapes(_shapes(net))
    net.load_state_dict({name: torch.tensor(array) for name, array in checkpoint.weights.items()})


def _shapes(net: nn.Module) -> Mapping[str, tuple[int, ...]]:
    return {name: tensor.shape for name, tensor in net.state_dict().items()}


def _rebuilt(
    checkpoint: Checkpoint, rules: Rules, net_type: NetType | None
) -> tuple[Encoding, nn.Module]:
    shape: dict[str, Any] = checkpoint.net
    if net_type is None and str(shape.get("name")) not in NETS:
        raise CheckpointError(
            f"{checkpoint.source} holds a net of the class {quote(shape.get('name'))}, and a "
            "checkpoint never causes an import. Load it as py:module:factory, where the factory "
            "returns okey_agents.nets.policy.load_policy(path, rules, seed, TheClass)"
        )
    try:
        encoding = Encoding(rules, shape["actions"], shape["hints"], checkpoint.encoding)
        if net_type is None:
            net_type = NETS[shape["name"]]
            _require_weights_for(checkpoint, encoding, net_type)
        # First weights are drawn at random, and that must not move the caller's generator.
        with torch.random.fork_rng([]):
            return encoding, net_type(encoding, **shape["options"])
    except (KeyError, TypeError, AttributeError, RuntimeError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise CheckpointError(f"cannot build the net of {checkpoint.source}: {cause}") from None


def _require_weights_for(checkpoint: Checkpoint, encoding: Encoding, net_type: NetType) -> None:
    """A small file must not be able to ask for a huge net, so try its shape without memory."""
    if checkpoint.net["options"].get("layers", 0) > MOST_LAYERS:
        raise CheckpointError(f"{checkpoint.source} asks for more than {MOST_LAYERS} layers")
    with torch.device("meta"):
        checkpoint.require_shapes(_shapes(net_type(encoding, **checkpoint.net["options"])))


class Policy:
    def __init__(self, net: nn.Module, encoding: Encoding) -> None:
        self.net, self.encoding = net, encoding

    @torch.inference_mode()
    def best_actions(self, knowledge: Rows[Knowledge]) -> Ints:
        observations, masks = self.encoding.encode(knowledge)
        actions: Ints = masks.argmax(axis=1).astype(np.int64)
        if len(open_rows := np.flatnonzero(masks.sum(axis=1, dtype=np.int16) > 1)):
            mask = torch.from_numpy(masks[open_rows].view(bool))
            scores = self.net(torch.from_numpy(observations[open_rows]), mask)
            actions[open_rows] = scores.nan_to_num().where(mask, -torch.inf).argmax(dim=1).numpy()
        return actions


class PolicyAgent(PlannedAgent):
    def __init__(self, policy: Policy, seed: int) -> None:
        super().__init__(policy.encoding.rules, seed)
        self._policy = policy

    def decide(self, knowledge: Rows[Knowledge]) -> Ints:
        return self._policy.best_actions(knowledge)


class AtomicPolicyAgent(BatchAgent):
    """A net that lays its melds move by move has no planned actions, so it answers views."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy.encoding.rules)
        self._policy = policy

    def act_batch(self, views: Iterable[View]) -> list[Move]:
        views = list(views)
        actions = self._policy.best_actions(self.knowledge_of(views)).tolist()
        moves = self._policy.encoding.moves
        return [moves(view, action)[0] for view, action in zip(views, actions, strict=True)]
