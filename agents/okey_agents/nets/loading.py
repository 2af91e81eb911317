"""From a checkpoint to the agent that plays it."""

import os

from okey_agents.nets import value
from okey_agents.nets.checkpoint import Checkpoint, CheckpointError
from okey_agents.protocol import BatchAgent
from okey_env.rules import RulesLike, as_rules
from okey_env.words import quote


def load_checkpoint(
    source: str | os.PathLike[str] | Checkpoint, rules: RulesLike, seed: int = 0
) -> BatchAgent:
    """A PlannedAgent, unless the net was trained on atomic actions or reads the hand's moves."""
    checkpoint = source if isinstance(source, Checkpoint) else Checkpoint.read(source)
    rules = as_rules(rules)
    if checkpoint.kind == value.KIND:
        return value.ValueAgent(checkpoint, rules, seed)
    if checkpoint.kind == "policy":
        # Imported here, since only this kind needs torch.
        from okey_agents.nets.policy import load_policy

        return load_policy(checkpoint, rules, seed)
    kind = quote(checkpoint.kind)
    raise CheckpointError(f"{checkpoint.source} holds a {kind} net, which this release cannot play")
