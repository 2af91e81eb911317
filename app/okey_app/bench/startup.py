"""The wait of a new process for its first step."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from okey_app.bench.figures import Figure
from okey_app.bench.recorded import GAMES

_FIRST_STEP = """
import sys, okey_env
env = okey_env.env(sys.argv[1])
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
"""


def _first_step(game: str, cache: str) -> float:
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", _FIRST_STEP, game],
        env=os.environ | {"OKEY_CACHE_DIR": cache},
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - began


def measure(_seconds: float) -> Iterator[Figure]:
    for game in GAMES:
        with tempfile.TemporaryDirectory() as cache:
            yield Figure(f"{game}, import and first step, compiling", _first_step(game, cache), "s")
            yield Figure(f"{game}, import and first step, compiled", _first_step(game, cache), "s")
