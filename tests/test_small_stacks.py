"""Everything works on a thread with a small stack, as many hosts give theirs.

An overrun corrupts memory or ends the process, so the work is done in a child.
"""

import subprocess
import sys

import pytest

from okey_env.jit.structs import SCRATCH_BYTES, bytes_in
from okey_env.okey101.branch_and_bound import Planner
from tiny_runs import ROOT, child_environment


def on_a_small_stack(*arguments, **variables):
    script = ROOT / "tests/support/small_stack.py"
    command = [sys.executable, script, *map(str, arguments)]
    done = subprocess.run(command, env=child_environment(**variables), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-2000:]


@pytest.mark.parametrize("game", ["classic", "101"])
def test_agents_environments_and_commands_fit_in_256_kb(game, tmp_path):
    on_a_small_stack("everything", game, tmp_path)


def test_compiling_fits_too(tmp_path):
    on_a_small_stack("deal", "classic", tmp_path, OKEY_CACHE_DIR=str(tmp_path))


def test_the_planner_fits_in_the_scratch_memory():
    assert bytes_in(Planner) <= SCRATCH_BYTES
