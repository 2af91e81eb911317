"""All that turns a view of an Okey table into a move."""

from typing import TYPE_CHECKING

from okey_agents.protocol import Agent, AgentError, BatchAgent
from okey_agents.spec import load
from okey_env import Encoding

if TYPE_CHECKING:
    import torch

__all__ = ["Agent", "AgentError", "from_net", "load"]


def from_net(net: "torch.nn.Module", encoding: Encoding, sample: bool = False) -> BatchAgent:
    """The agent of a module that scores actions. It uses the module itself, and not a copy.

    With `sample` it draws each action by the softmax of the scores, from its seed and its view.
    """
    # Imported here, so that importing this package needs no torch.
    from okey_agents.nets.policy import policy_agent

    return policy_agent(net, encoding, sample)
