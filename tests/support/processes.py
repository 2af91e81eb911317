"""Starting `okey` as a process of its own, and seeing that what it started has gone."""

import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
OKEY = [sys.executable, "-m", "okey_app"]
_FOLDERS = (".", "agents", "eval", "train", "app")
ENVIRONMENT = os.environ | {"PYTHONPATH": os.pathsep.join(str(ROOT / name) for name in _FOLDERS)}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def wait_until_gone(pid_file):
    """For all the process ids in a file. One that has died but is not yet reaped has gone."""
    pids = ",".join(pid_file.read_text().split())
    assert pids

    def states():
        return subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True).stdout.split()

    wait_until(lambda: all(state.startswith(b"Z") for state in states()), seconds=10)
