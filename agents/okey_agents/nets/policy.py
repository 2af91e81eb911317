"""Policy nets as agents: each plays the legal action that its net scores highest."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import torch
from torch import nn

from okey_agents.nets.candidates import CandidateNet, perceptron
from okey_agents.nets.checkpoint import Checkpoint, CheckpointError
from okey_agents.nets.sequence import SequenceNet
from okey_agents.protocol import BatchAgent, PlannedAgent
from okey_env.core.state import Knowledge
from okey_env.encoding.atomic import atomic_moves
from okey_env.encoding.encoding import Encoding
from okey_env.encoding.versions import ENCODERS
from okey_env.game.view import View
from okey_env.jit.structs import Ints, Rows
from okey_env.notation.moves import Move, move_of
from okey_env.rules import Rules, RulesLike, as_rules
from okey_env.words import quote

KIND = "policy"

# Called as `net_type(encoding, **options)`. The net is called as `net(observation, mask)`, and
# gives a score for every action. With `reads_moves = False` it plays far faster on encoding 2.
NetType = Callable[..., nn.Module]


class FlatNet(nn.Module):
    """A plain perceptron on the whole observation, as `Encoding.expand` gives it."""

    reads_moves = False

    def __init__(self, encoding: Encoding, width: int = 256, layers: int = 2) -> None:
        super().__init__()
        self._expand = encoding.expand
        self.score = perceptron(encoding.expanded_size, width, layers, encoding.action_count)

    def forward(self, observation: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        scores: torch.Tensor = self.score(self._expand(observation))
        return scores


NETS: dict[str, NetType] = {"candidates": CandidateNet, "flat": FlatNet, "sequence": SequenceNet}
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
    reads_moves = encoding.encoder.most_moves and getattr(net, "reads_moves", True)
    return (
        ViewPolicyAgent(policy) if encoding.is_atomic or reads_moves else PolicyAgent(policy, seed)
    )


def own_net_spec(run: str | os.PathLike[str]) -> str:
    """The agent spec of a run, or of one of its checkpoints, whose net is not built in."""
    return f"py:okey_train:load_run:{os.fspath(run)}"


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
            f"checkpoint never causes an import. If you trust the modules that its run's config "
            f"names, load it as {own_net_spec(checkpoint.source)}; or write a py:module:factory "
            "that returns okey_agents.nets.policy.load_policy(path, rules, seed, TheClass)"
        )
    try:
        encoding = Encoding(rules, shape["actions"], shape["hints"], checkpoint.input_version)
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
    def best_actions(self, knowledge: Rows[Knowledge], views: Iterable[View] = ()) -> Ints:
        """Without the rows' views, the net is shown no moves."""
        observations, masks = self.encoding.encode(knowledge)
        for view, observation in zip(views, observations, strict=False):
            self.encoding.recall_view(view, observation)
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


class ViewPolicyAgent(BatchAgent):
    """A net that lays its melds move by move, or that reads the hand's moves, needs whole views."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy.encoding.rules)
        self._policy, self._planned = policy, PolicyAgent(policy, 0)

    def act_batch(self, views: Iterable[View]) -> list[Move]:
        views = list(views)

        def choose(rows: Iterable[int]) -> Ints:
            chosen = [views[row] for row in rows]
            return self._policy.best_actions(self.knowledge_of(chosen), chosen)

        knowledge = self.knowledge_of(views)
        if self._policy.encoding.is_atomic:
            moves = choose(range(len(views)))
            atomic_moves(knowledge, moves, moves)
            codes = moves.tolist()
        else:
            codes = self._planned.next_moves(knowledge, choose)
        return [move_of(code, view.indicator) for code, view in zip(codes, views, strict=True)]
