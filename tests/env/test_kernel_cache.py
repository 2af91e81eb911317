"""The cache of compiled kernels never serves stale or damaged code."""

import os
import subprocess
import sys
import time

import pytest

from okey_env.jit.cache import KEPT_DAYS
from tiny_runs import child_environment

KERNEL = """
from okey_env.jit import entry
{statement}

@entry
def answer() -> int:
    return {constant}
"""
USE = "from okey_mine.kernels import answer; print(answer())"


@pytest.fixture
def use(tmp_path):
    """Runs a package of one kernel. Gives its answer, and whether it had to be compiled."""
    (tmp_path / "okey_mine").mkdir()
    (tmp_path / "okey_mine/__init__.py").touch()

    def run(value=1, statement="from okey_mine.numbers import ONE", constant="ONE"):
        (tmp_path / "okey_mine/numbers.py").write_text(f"ONE = {value}\n")
        source = KERNEL.format(statement=statement, constant=constant)
        (tmp_path / "okey_mine/kernels.py").write_text(source)
        done = subprocess.run(
            [sys.executable, "-B", "-c", USE],
            env=child_environment(OKEY_CACHE_DIR=str(tmp_path / "cache")),
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=True,
        )
        return int(done.stdout), "compiling" in done.stderr

    return run


@pytest.mark.parametrize(
    ("statement", "constant"),
    [
        ("from okey_mine.numbers import (\n    ONE,\n)", "ONE"),
        ("from okey_mine import numbers", "numbers.ONE"),
        ("import okey_mine.numbers", "okey_mine.numbers.ONE"),
    ],
)
def test_a_change_to_an_imported_module_is_a_miss(use, statement, constant):
    assert use(1, statement, constant) == (1, True)
    assert use(2, statement, constant) == (2, True)


def test_any_damage_is_a_miss_and_is_mended(use, tmp_path):
    use()
    (file,) = (each for each in (tmp_path / "cache").rglob("*") if each.is_file())
    sound = file.read_bytes()
    middle = len(sound) // 2
    for damaged in (
        b"",
        sound[:middle],
        sound[:middle] + bytes([sound[middle] ^ 1]) + sound[middle + 1 :],
    ):
        file.write_bytes(damaged)
        assert use() == (1, True)
    assert use() == (1, False)


def test_folders_that_have_long_gone_unused_are_dropped(use, tmp_path):
    old, fresh, foreign = (
        tmp_path / "cache" / name
        for name in (
            "numba-0.1/okey_env.a-" + "0" * 16,
            "numba-0.2/okey_env.a-" + "1" * 16,
            "numba-0.2/notes",
        )
    )
    for folder in (old, fresh, foreign):
        folder.mkdir(parents=True)
        (folder / "kernel").touch()
    long_ago = time.time() - (KEPT_DAYS + 1) * 86_400
    for folder in (old, foreign):
        os.utime(folder, (long_ago, long_ago))
    use()
    assert [folder.exists() for folder in (old.parent, fresh, foreign)] == [False, True, True]
