"""Observations and actions as numbers."""

from okey_env.encoding.encoding import Encoding

__all__ = ["Encoding"]
