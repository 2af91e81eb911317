"""Everything works on a thread with a small stack, as many hosts give theirs.

An overrun corrupts memory or ends the process, so the work is done in a child.
"""

import subprocess
import sys

import pytest

from okey_env.jit.structs import SCRATCH_BYTES, bytes_in
from okey_env.okey101.branch_and_bound import Planner
from processes import ENVIRONMENT

FIRST_DEAL = """
import gc, threading, okey_env
from concurrent.futures import ThreadPoolExecutor

threading.stack_size(256 * 1024)
with ThreadPoolExecutor(1) as pool:
    pool.submit(okey_env.Game.deal, "classic", seed=1).result()
gc.collect()
"""


@pytest.mark.parametrize("game", ["classic", "101"])
def test_agents_environments_and_commands_fit_in_256_kb(game, tmp_path, warm_child):
    with warm_child("small_stack", game, tmp_path, cwd=tmp_path) as child:
        status, _, errors = child.wait()
    assert status == 0, errors[-2000:]


def test_compiling_fits_too(tmp_path):
    empty_cache = ENVIRONMENT | {"OKEY_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", FIRST_DEAL], env=empty_cache, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-2000:]


def test_the_planner_fits_in_the_scratch_memory():
    assert bytes_in(Planner) <= SCRATCH_BYTES
