"""A first use: compiling, two processes at once, and an install that cannot be written to."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import okey_env

FIRST_DEAL = """
import sys, okey_env
assert "torch" not in sys.modules
print(okey_env.__file__, okey_env.Game.deal("classic", seed=1).record()["stock"])
"""


def start(install, cache):
    variables = {"PYTHONPATH": str(install), "OKEY_CACHE_DIR": str(cache)}
    return subprocess.Popen(
        [sys.executable, "-B", "-c", FIRST_DEAL],
        env=os.environ | variables,
        cwd=install,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_two_processes_compile_at_once_and_write_nothing_into_the_install(tmp_path):
    install, cache = tmp_path / "install", tmp_path / "cache"
    source = Path(okey_env.__file__).parent
    shutil.copytree(source, install / "okey_env", ignore=shutil.ignore_patterns("__pycache__"))
    files = sorted(install.rglob("*"))
    stock = okey_env.Game.deal("classic", seed=1).record()["stock"]
    expected = f"{install / 'okey_env' / '__init__.py'} {stock}\n"

    both = [start(install, cache), start(install, cache)]
    results = [process.communicate() for process in both]
    assert [out for out, _ in results] == [expected] * 2, results
    assert any(f"compiling, for this first use only, into {cache}" in err for _, err in results)
    assert start(install, cache).communicate() == (expected, "")
    assert sorted(install.rglob("*")) == files

    # Not even root can make a folder inside a file.
    (tmp_path / "file").touch()
    assert start(install, tmp_path / "file" / "cache").communicate()[0] == expected
