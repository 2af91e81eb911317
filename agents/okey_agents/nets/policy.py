"""Policy nets as agents. Each plays the legal action that its net scores highest, or draws one."""

import copy
import os
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from okey_agents.nets.candidates import CandidateNet, perceptron
from okey_agents.nets.checkpoint import Checkpoint, CheckpointError
from okey_agents.nets.sequence import SequenceNet
from okey_agents.nets.tiles.net import TileNet
from okey_agents.nets.torch_nets import (
    device_of,
    is_lazy,
    load_weights,
    require_weights,
    scores_in_play,
    try_out,
)
from okey_agents.protocol import AgentError, BatchAgent, ObservingAgent, PlannedAgent
from okey_env.core.chance import share_of
from okey_env.core.knowledge import knowledge_key
from okey_env.core.state import Knowledge
from okey_env.encoding.atomic import atomic_moves
from okey_env.encoding.encoding import Encoding
from okey_env.encoding.versions import ENCODERS
from okey_env.game.view import View
from okey_env.jit import entry
from okey_env.jit.structs import Array, FlagGrid, Floats, Ints, Rows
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


NETS: dict[str, NetType] = {
    "tiles": TileNet,
    "candidates": CandidateNet,
    "flat": FlatNet,
    "sequence": SequenceNet,
}
MOST_LAYERS = 64


def load_policy(
    source: str | os.PathLike[str] | Checkpoint,
    rules: RulesLike,
    seed: int = 0,
    net_type: NetType | None = None,
    device: str = "cpu",
    sample: bool = False,
) -> BatchAgent:
    """The agent of a policy checkpoint. A net of your own needs its class as `net_type`."""
    checkpoint = source if isinstance(source, Checkpoint) else Checkpoint.read(source)
    rules = as_rules(rules)
    checkpoint.require(KIND, rules, ENCODERS)
    encoding, net = _rebuilt(checkpoint, rules, net_type)
    load_weights(net, checkpoint)
    return policy_agent(net.eval().to(device), encoding, sample).seeded(seed)


def policy_agent(net: nn.Module, encoding: Encoding, sample: bool) -> BatchAgent:
    if not isinstance(net, nn.Module) or not isinstance(encoding, Encoding):
        raise AgentError("from_net needs a torch module and an okey_env.Encoding, in that order")
    try:
        try_out(net, encoding)
    except Exception as error:
        raise AgentError(
            f"cannot use this net: {type(error).__name__}: {error}\nnet(observation, mask) must "
            "return one tensor of scores, and encoding.expand(observation) gives floats"
        ) from error
    planned = PolicyAgent(Policy(net, encoding, sample))
    reads_moves = encoding.encoder.most_moves and getattr(net, "reads_moves", True)
    return ObservingPolicyAgent(planned) if encoding.is_atomic or reads_moves else planned


def own_net_spec(run: str | os.PathLike[str]) -> str:
    """The agent spec of a run, or of one of its checkpoints, whose net is not built in."""
    return f"py:okey_train:load_run:{os.fspath(run)}"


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
            if is_lazy(net := net_type(encoding, **shape["options"])):
                try_out(net, encoding)
        return encoding, net
    except (KeyError, TypeError, AttributeError, RuntimeError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise CheckpointError(f"cannot build the net of {checkpoint.source}: {cause}") from None


def _require_weights_for(checkpoint: Checkpoint, encoding: Encoding, net_type: NetType) -> None:
    """A small file must not be able to ask for a huge net, so try its shape without memory."""
    if checkpoint.net["options"].get("layers", 0) > MOST_LAYERS:
        raise CheckpointError(f"{checkpoint.source} asks for more than {MOST_LAYERS} layers")
    with torch.device("meta"):
        require_weights(net_type(encoding, **checkpoint.net["options"]), checkpoint)


def drawn_actions(probabilities: Tensor, shares: Tensor) -> Tensor:
    """One for each row, by its random share above 0. An action of probability 0 is never drawn."""
    sums = probabilities.cumsum(dim=1)
    passed = (sums < shares[:, None] * sums[:, -1:]) | (probabilities == 0)
    return passed.to(torch.uint8).argmin(dim=1)


@entry
def _shares_for(knowledge: Rows[Knowledge], keys: Ints, shares: Floats) -> None:
    for row in range(len(knowledge)):
        shares[row] = share_of(knowledge_key(knowledge[row], keys[row]), 0)


class Policy(NamedTuple):
    net: nn.Module
    encoding: Encoding
    samples: bool

    @torch.no_grad()
    def actions(
        self, knowledge: Rows[Knowledge], keys: Ints, observations: Array, masks: FlagGrid
    ) -> Ints:
        actions: Ints = masks.argmax(axis=1).astype(np.int64)
        if not len(open_rows := np.flatnonzero(masks.sum(axis=1, dtype=np.int16) > 1)):
            return actions

        def given(array: Array) -> Tensor:
            return torch.from_numpy(array[open_rows]).to(device_of(self.net))

        mask = given(masks.view(bool))
        scores = scores_in_play(self.net, given(observations), mask).nan_to_num()
        scores = scores.where(mask, -torch.inf)
        if self.samples:
            _shares_for(knowledge, keys, shares := np.empty(len(keys), np.float32))
            actions[open_rows] = drawn_actions(scores.softmax(dim=1), given(shares)).cpu().numpy()
        else:
            actions[open_rows] = scores.argmax(dim=1).cpu().numpy()
        return actions


class PolicyAgent(PlannedAgent):
    """Its net plays planned actions, and is shown no moves."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy.encoding.rules)
        self.policy = policy

    def decide_by_keys(self, knowledge: Rows[Knowledge], keys: Ints) -> Ints:
        return self.policy.actions(knowledge, keys, *self.policy.encoding.encode(knowledge))


class ObservingPolicyAgent(ObservingAgent):
    """Its net lays its melds move by move, or reads the hand's moves."""

    def __init__(self, planned: PolicyAgent) -> None:
        super().__init__(planned.rules)
        self._planned, self.policy, self.encoding = planned, planned.policy, planned.policy.encoding
        self.reads_moves = getattr(self.policy.net, "reads_moves", True)

    def choose(
        self, knowledge: Rows[Knowledge], observations: Array, masks: FlagGrid, keys: Ints | None
    ) -> Ints:
        keys = np.full(len(knowledge), self._planned.key) if keys is None else keys
        return self.policy.actions(knowledge, keys, observations, masks)

    def seeded(self, seed: int) -> Self:
        agent = copy.copy(self)
        agent._planned = self._planned.seeded(seed)
        return agent

    def act_batch(self, views: Iterable[View]) -> list[Move]:
        views = list(views)

        def choose(rows: Iterable[int]) -> Ints:
            chosen = [views[row] for row in rows]
            observations, masks = self.encoding.encode(known := self.knowledge_of(chosen))
            for view, observation in zip(chosen, observations, strict=True):
                self.encoding.recall_view(view, observation)
            return self.choose(known, observations, masks, None)

        knowledge = self.knowledge_of(views)
        if self.encoding.is_atomic:
            moves = choose(range(len(views)))
            atomic_moves(knowledge, moves, moves)
            codes = moves.tolist()
        else:
            codes = self._planned.next_moves(knowledge, choose)
        return [move_of(code, view.indicator_face) for code, view in zip(codes, views, strict=True)]
