"""The Gymnasium spaces of an encoding."""

import numpy as np
from gymnasium import spaces

from okey_env.encoding.encoding import Encoding


def flat_space(size: int) -> spaces.Box:
    return spaces.Box(-1.0, 1.0, (size,), np.float32)


def observation_space(encoding: Encoding) -> spaces.Dict:
    mask = spaces.Box(0, 1, (encoding.action_count,), np.int8)
    return spaces.Dict(observation=flat_space(encoding.size), action_mask=mask)
