"""The cache of compiled kernels never serves stale or damaged code."""

import importlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

import okey_env
from okey_env.jit import cache, kernel, linking, loading
from okey_env.jit.kernels import indirect
from okey_env.jit.keys import Sources
from tiny_runs import child_environment

PARTS = """
from enum import IntEnum
from math import floor as whole
from typing import Annotated, NamedTuple

import numpy as np

from okey_env.jit import inlined, kernel, lowest as some_bit, on_stack, shared
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Int8, Int16, Struct

ONE = 1
TABLE = np.arange(3000)
PAIR = (10, 20)

class Level(IntEnum):
    HIGH = 7

class Span(NamedTuple):
    low: int
    high: int

class Inner(Struct):
    small: Int8

class Outer(Struct):
    first: Int16
    second: Int16
    inner: Inner

new_outer, outer_in = on_stack(Outer), inside(Outer)

@kernel
def deepest() -> int:
    "What it does."
    return 2

@kernel
def callee() -> int:
    return deepest() + 1

@shared
def apart() -> int:
    return 5

@kernel
def halved(number: float) -> float:
    return number / 2

@kernel
def wrapped(number: int) -> int:
    outer = new_outer()
    outer.inner.small = number
    return outer.inner.small

def closing_over(part):
    @kernel
    def closed() -> int:
        return part()
    return closed

chosen = closing_over(callee)
"""
ANSWER = """
import okey_mine.parts
from okey_env.jit import entry
from okey_env.jit.structs import Ints
from okey_mine import parts
from okey_mine.parts import *

@entry
def answer(memory: Ints) -> float:
    return {}
"""


@pytest.fixture
def use(tmp_path, monkeypatch):
    """Imports a package anew, as a new process would. Gives its answer and what was compiled."""
    (package := tmp_path / "okey_mine").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("OKEY_CACHE_DIR", str(tmp_path / "cache"))
    compiled = []
    monkeypatch.setattr(
        loading, "object_file", lambda job: compiled.append(job.name) or linking.object_file(job)
    )

    def forget():
        cache.folder.cache_clear()
        for name in [name for name in sys.modules if name.startswith("okey_mine")]:
            del sys.modules[name]

    def run(expression="ONE", old="", new=""):
        assert old in PARTS
        (package / "parts.py").write_text(PARTS.replace(old, new))
        (package / "answer.py").write_text(ANSWER.format(expression))
        forget()
        compiled.clear()
        importlib.invalidate_caches()
        module = importlib.import_module("okey_mine.answer")
        answer = module.answer(module.np.array([0x0004_0003, 0]))
        return answer, [name.rpartition(".")[2] for name in compiled]

    yield run
    forget()


CHANGES = {
    "a constant": ("ONE", "ONE = 1", "ONE = 2", 1, 2),
    "a constant's type": ("2 ** -ONE", "ONE = 1", "ONE = 1.0", 0, 0.5),
    "a module's constant": ("parts.ONE", "ONE = 1", "ONE = 2", 1, 2),
    "a package's constant": ("okey_mine.parts.ONE", "ONE = 1", "ONE = 2", 1, 2),
    "a callee's callee": ("callee()", "return 2", "return 4", 3, 5),
    "a callee's operator": ("callee()", "deepest() + 1", "deepest() - 1", 3, 1),
    "a shared callee": ("apart()", "return 5", "return 6", 5, 6),
    "a table's middle": ("TABLE[1500]", "(3000)\n", "(3000)\nTABLE[1500] = 9\n", 1500, 9),
    "a table's shape": ("len(TABLE)", "(3000)", "(3000).reshape(30, 100)", 3000, 30),
    "a tuple": ("PAIR[1]", "(10, 20)", "(10, 30)", 20, 30),
    "an enum": ("Level.HIGH.value", "HIGH = 7", "HIGH = 8", 7, 8),
    "a named tuple": ("Span(1, 2).low", "low: int\n    high", "high: int\n    low", 1, 2),
    "a field's place": ("outer_in(memory).second", "    first: Int16\n", "", 4, 3),
    "a field's type": ("outer_in(memory).second", "first: Int16", "first: Int8", 4, 0x400),
    "an inner struct's field": ("wrapped(300)", "small: Int8", "small: Int16", 44, 300),
    "an argument's annotation": ("halved(2.5)", "number: float", "number: int", 1.25, 1),
    "a result's annotation": ("halved(3)", "float) -> float", "float) -> int", 1.5, 1),
    "an intrinsic": ("some_bit(12)", "lowest as", "highest as", 2, 3),
    "an intrinsic's parameter": ("outer_in(memory).first", "e(Outer)", "e(Outer, Inner)", 3, 0x400),
    "a library's function": ("whole(2.5)", "floor as", "ceil as", 2, 3),
    "which kernel it closes over": ("chosen()", "over(callee)", "over(deepest)", 3, 2),
    "a kernel that it closes over": ("chosen()", "return 2", "return 4", 3, 5),
}


@pytest.mark.parametrize("change", CHANGES)
def test_whatever_changes_a_kernel_is_compiled(use, change):
    expression, old, new, before, after = CHANGES[change]
    assert use(expression)[0] == before
    assert use(expression, old, new)[0] == after
    assert use(expression) == (before, [])


@pytest.mark.parametrize(
    ("old", "new"),
    [("ONE = 1", "# A comment.\nONE = 1"), ("What it does", "Its job"), ("ONE = 1", "ONE = 2")],
)
def test_comments_and_what_a_kernel_does_not_use_compile_nothing(use, old, new):
    use("callee()")
    assert use("callee()", old, new) == (3, [])


def test_a_change_to_a_shared_kernel_leaves_its_callers_alone(use):
    assert use("apart()") == (5, ["answer", "apart"])
    assert use("apart()", "return 5", "return 6") == (6, ["apart"])


def test_a_key_tells_a_call_by_address_from_a_plain_one_but_not_how_mypy_sees_an_array():
    def key(mark, seen_as):
        names = {"__name__": "okey_mine", "Array": Annotated[seen_as, np.int64, 1]}
        exec("def callee(at: int, array: Array) -> int: return 0", names)
        exec("def caller(array: Array) -> int: return callee(0, array)", names)
        names["callee"] = mark(names["callee"])
        return Sources()[kernel(names["caller"])].key

    assert key(kernel, list) == key(kernel, np.ndarray) != key(indirect, list)


def test_any_damage_is_a_miss_and_is_mended(use):
    use("callee()")
    files = [each for each in cache.folder().iterdir() if each.suffix != ".lock"]
    for damage in (
        lambda sound, another: b"",
        lambda sound, another: sound[:-9],
        lambda sound, another: sound[:-9] + bytes([sound[-9] ^ 1]) + sound[-8:],
        lambda sound, another: another,
    ):
        contents = [file.read_bytes() for file in files]
        for place, file in enumerate(files):
            file.write_bytes(damage(contents[place], contents[place - 1]))
        linking._modules.clear()
        assert use("callee()") == (3, ["answer"])
    assert use("callee()") == (3, [])


def test_files_that_have_long_gone_unused_are_dropped(use, tmp_path):
    names = ("kernels-" + "0" * 32, "kernels-" + "1" * 32, "kernels-notes")
    old, fresh, foreign = (tmp_path / "cache" / name / "file" for name in names)
    long_ago = time.time() - (cache.KEPT_DAYS + 1) * 86_400
    for file in (old, fresh, foreign):
        file.parent.mkdir(parents=True)
        file.touch()
        if file != fresh:
            os.utime(file, (long_ago, long_ago))
    use()
    assert [path.exists() for path in (old.parent, fresh, foreign)] == [False, True, True]


LOOK = """
import numpy as np
from okey_env.jit import entry, highest
from okey_env.jit.structs import Ints

@entry
def look(numbers: Ints, place: int) -> int:
    return highest(numbers[place])

try:
    print(look(np.array([1, 2, 8])[:2], 2))
except IndexError:
    print("out of bounds")
"""


def test_the_compiler_the_processor_and_bounds_checks_each_have_code_of_their_own(tmp_path):
    source, copy = Path(okey_env.__file__).parent, tmp_path / "okey_env"
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "__init__.py").write_text("")

    def look(**variables):
        environment = child_environment(OKEY_CACHE_DIR=str(tmp_path / "cache"), **variables)
        command = [sys.executable, "-B", "-c", LOOK]
        done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True)
        return done.stdout.decode().strip(), b"compiling" in done.stderr

    assert look() == ("3", True)
    assert look(NUMBA_BOUNDSCHECK="1") == ("out of bounds", True)
    assert look(NUMBA_CPU_NAME="generic") == ("3", True)
    assert look() == ("3", False)
    instructions = copy / "jit/instructions.py"
    instructions.write_text(instructions.read_text().replace("LONG(63)", "LONG(64)"))
    assert look() == ("4", True)
