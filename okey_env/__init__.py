"""Okey, the Turkish tile game: its rules and its environments."""

from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.notation.moves import Move
from okey_env.rules import Rules

__all__ = ["IllegalMoveError", "Move", "OkeyError", "Rules"]
