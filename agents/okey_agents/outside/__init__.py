"""Bots in any language, which read views and write moves one line at a time."""

from okey_agents.outside.agent import (
    DEFAULT_BOTS,
    MOVE_TIMEOUT,
    BotError,
    BotSettings,
    CommandAgent,
)

__all__ = ["DEFAULT_BOTS", "MOVE_TIMEOUT", "BotError", "BotSettings", "CommandAgent"]
