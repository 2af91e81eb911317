"""The options that all environments take, and the spaces that follow from them."""

import math
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

import numpy as np
from gymnasium import spaces

from okey_env.encoding.encoding import DEFAULT_VERSION, Encoding
from okey_env.errors import OkeyError
from okey_env.formats.fields import one_of
from okey_env.objectives import OBJECTIVES, points_scale
from okey_env.options import OPTIONS as RULE_OPTIONS
from okey_env.rules import Rules
from okey_env.words import did_you_mean, quote


@dataclass(frozen=True)
class Options:
    actions: str = "planned"
    hints: bool = True
    encoding: int = DEFAULT_VERSION
    episode: str = "hand"
    reward: str = "edge"
    reward_scale: float | None = None
    shaping: float = 0.0
    on_illegal: str = "raise"

    def __post_init__(self) -> None:
        one_of("episode", self.episode, "hand", "match")
        one_of("reward", self.reward, *OBJECTIVES)
        one_of("on_illegal", self.on_illegal, "raise", "random")
        if not _is_number(self.shaping) or self.shaping < 0:
            raise OkeyError(f"shaping must be a number from 0, not {quote(self.shaping)}")
        scale = self.reward_scale
        if scale is not None and (not _is_number(scale) or scale <= 0):
            raise OkeyError(f"reward_scale must be a number above 0, not {quote(scale)}")

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Options":
        names = [field.name for field in fields(cls)]
        for name in given:
            if name in RULE_OPTIONS:
                raise OkeyError(f"{quote(name)} is a rule: give it inside rules, as in a dict")
            if name not in names:
                raise OkeyError(
                    f"unknown option {quote(name)}{did_you_mean(name, [*names, 'task'])}"
                )
        return cls(**given)

    def encoding_for(self, rules: Rules) -> Encoding:
        return Encoding(rules, self.actions, self.hints, self.encoding)

    def scale_for(self, rules: Rules) -> float:
        """A win is worth 1 whatever the scale of points."""
        return 1.0 if self.reward == "win" else self.reward_scale or points_scale(rules)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def flat_space(encoding: Encoding, size: int) -> spaces.Box:
    if encoding.dtype == np.uint8:
        return spaces.Box(0, 255, (size,), np.uint8)
    return spaces.Box(-1.0, 1.0, (size,), np.float32)


def observation_space(encoding: Encoding) -> spaces.Dict:
    mask = spaces.Box(0, 1, (encoding.action_count,), np.int8)
    return spaces.Dict(observation=flat_space(encoding, encoding.size), action_mask=mask)
