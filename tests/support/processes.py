"""Starting `okey` as a process of its own, and seeing that what it started has gone."""

import os
import sys
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
OKEY = [sys.executable, "-m", "okey_app"]
_FOLDERS = (".", "agents", "eval", "train", "app")
ENVIRONMENT = os.environ | {"PYTHONPATH": os.pathsep.join(str(ROOT / name) for name in _FOLDERS)}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def has_gone(pid):
    """One that has died but is not yet reaped has gone."""
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until_gone(pid_file):
    """For all the process ids in a file."""
    pids = [int(pid) for pid in pid_file.read_text().split()]
    assert pids
    wait_until(lambda: all(map(has_gone, pids)), seconds=10)
