"""Okey, the Turkish tile game: its rules and its environments."""

import gymnasium
import pettingzoo  # type: ignore[import-untyped]

from okey_env.encoding import Encoding
from okey_env.envs.aec import env
from okey_env.envs.batch import BatchEnv
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.game.analysis import analyse
from okey_env.game.game import Game
from okey_env.game.match import Match
from okey_env.game.view import View
from okey_env.notation.moves import Move
from okey_env.release import VERSION
from okey_env.rules import Rules
from okey_env.tasks import TASKS

__version__ = VERSION

__all__ = [
    "TASKS",
    "BatchEnv",
    "Encoding",
    "Game",
    "IllegalMoveError",
    "Match",
    "Move",
    "OkeyError",
    "Rules",
    "View",
    "analyse",
    "env",
]

pettingzoo.register("aec", "okey_env/okey-v0", "okey_env:env")
# The environment makes these wrappers' checks itself, and they would hide `action_masks`.
gymnasium.register(
    "Okey-v0", "okey_agents.gym.one_seat:OneSeatEnv", order_enforce=False, disable_env_checker=True
)
# An id of its own, since `make_vec` refuses `wrappers=` for one that has a vector entry point.
gymnasium.register("OkeyVector-v0", vector_entry_point="okey_agents.gym.vector:OneSeatVectorEnv")
