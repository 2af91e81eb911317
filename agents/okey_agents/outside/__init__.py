"""Bots in any language, which read views and write moves one line at a time."""

from okey_agents.outside.agent import MOVE_TIMEOUT, BotError, CommandAgent

__all__ = ["MOVE_TIMEOUT", "BotError", "CommandAgent"]
