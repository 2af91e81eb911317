"""All that turns a view of an Okey table into a move."""

from okey_agents.protocol import Agent, AgentError
from okey_agents.spec import load

__all__ = ["Agent", "AgentError", "load"]
