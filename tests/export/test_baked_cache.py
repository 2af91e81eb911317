"""A cache that is filled for a kind of processor serves on another of that kind."""

import os
import subprocess
import sys

import pytest

from okey_env.core.chance import mix

# One of 2008. Where numpy's BLAS is told to use AVX2, it is one that has that and still lacks the
# other instructions of x86-64-v3.
OLD_PROCESSOR = "Haswell,-bmi1,-bmi2,-movbe" if "OPENBLAS_CORETYPE" in os.environ else "Nehalem"
PLAY = (
    "import okey_agents, okey_env\n"
    "view = okey_env.Game.deal('classic', seed=0, starter=0).view(0)\n"
    "print(okey_agents.load('medium').turn(view))"
)


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="emulates an x86 processor")
@pytest.mark.needs("qemu-x86_64-static")
def test_an_older_processor_compiles_nothing_and_makes_the_same_move(tmp_path):
    baked = {"OKEY_CACHE_DIR": tmp_path, "NUMBA_CPU_NAME": "x86-64-v2", "NUMBA_CPU_FEATURES": ""}
    here, there = (
        subprocess.run(
            [*emulator, sys.executable, "-c", PLAY],
            env=os.environ | baked,
            capture_output=True,
            text=True,
            check=True,
        )
        for emulator in ((), ("qemu-x86_64-static", "-cpu", OLD_PROCESSOR))
    )
    assert "compiling" in here.stderr and "compiling" not in there.stderr
    assert there.stdout == here.stdout and "discard" in here.stdout


SHIP = """
import sys
from pathlib import Path
from okey_env.core.chance import mix
from okey_env.jit import cache, loading
cache.SHIPPED = Path(sys.argv[1])
print(mix(1, 2)) if any(cache.SHIPPED.iterdir()) else loading.ship(mix, cache.SHIPPED)
"""


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="emulates an x86 processor")
@pytest.mark.needs("qemu-x86_64-static")
def test_a_wheel_s_code_is_used_only_where_the_processor_can_run_it(tmp_path):
    (shipped := tmp_path / "shipped").mkdir()

    def run(name, *emulator):
        command = [*emulator, sys.executable, "-c", SHIP, shipped]
        variables = os.environ | {"OKEY_CACHE_DIR": tmp_path / name}
        done = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
        return done.stdout.strip(), "compiling" in done.stderr

    run("builder")
    assert run("newer", "qemu-x86_64-static", "-cpu", "Haswell") == (str(mix(1, 2)), False)
    assert run("older", "qemu-x86_64-static", "-cpu", OLD_PROCESSOR) == (str(mix(1, 2)), True)
