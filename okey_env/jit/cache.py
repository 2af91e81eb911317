"""Where compiled kernels are kept between runs: one file for each, with a checksum.

Numba's own cache misses a change to a callee in another file, and trusts a damaged file. Here a
folder is named by a hash of a module's source and of all that it imports from this project. It
lies in the user's cache folder, so that a read-only install works.
"""

import hashlib
import os
import pickle
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import compiler, serialize
from numba.misc.appdirs import user_cache_dir

from okey_env.formats.files import write_atomically

KEPT_DAYS = 30
# A whole import statement. Ruff forbids relative ones.
_IMPORT = re.compile(r"^ *(?:from|import) (okey_[\w.]+)([^(\n]*(?:\([^)]*\))?)", re.MULTILINE)
_OWN_FOLDER = re.compile(r"[\w.]+-[0-9a-f]{16}(-checked)?")
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_root() -> Path:
    return Path(os.environ.get("OKEY_CACHE_DIR") or user_cache_dir("okey"))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _imported_files(module: str, names: str) -> Iterator[Path]:
    """The files behind `from module import names`, where a name may itself be a module."""
    package, *inner = module.split(".")
    if package not in sys.modules:
        return
    path = Path(sys.modules[package].__path__[0], *inner)
    if not path.is_dir():
        yield path.with_suffix(".py")
        return
    for name in re.findall(r"\w+", names.replace(" import ", " ")) or ["__init__"]:
        files = (path / f"{name}.py", path / name / "__init__.py", path / "__init__.py")
        yield next(filter(Path.is_file, files))


@cache
def _source(file: Path) -> tuple[str, list[Path]]:
    """The digest of a file's text, and the files of this project that it imports."""
    text = file.read_text("utf-8")
    imports = (each for found in _IMPORT.findall(text) for each in _imported_files(*found))
    # How kernels are stored has no bearing on what they compute.
    return _digest(text), [each for each in dict.fromkeys(imports) if each != Path(__file__)]


@cache
def fingerprint(*modules: str) -> str:
    """Take it as the modules are imported: their files may be edited before they are compiled."""
    reached = [Path(str(sys.modules[module].__file__)) for module in modules]
    for file in reached:
        reached += [each for each in _source(file)[1] if each not in reached]
    return _digest(modules, [_source(file)[0] for file in reached])


@cache
def _drop_unused_folders(root: Path) -> None:
    """Loading a kernel touches its folder, so one that is old belongs to code that is gone."""
    for folder in root.glob("numba-*/*"):
        with suppress(OSError):
            days = (time.time() - folder.stat().st_mtime) / 86_400
            if days > KEPT_DAYS and _OWN_FOLDER.fullmatch(folder.name):
                shutil.rmtree(folder)
                folder.parent.rmdir()  # fails unless that was the last of its numba


class KernelCache:
    """What numba's dispatcher asks of a cache. Any failure here costs only a compile."""

    def __init__(self, module: str, name: str, stamp: str) -> None:
        checked = "-checked" if numba.config.BOUNDSCHECK else ""
        self.cache_path = cache_root() / f"numba-{numba.__version__}" / f"{module}-{stamp}{checked}"
        self._name = name

    def load_overload(self, _signature: Any, context: Any) -> Any:
        context.refresh()
        file, content = self._file(context.codegen()), b""
        with suppress(OSError):
            content = file.read_bytes()
            self.cache_path.touch()
        payload = content[_CHECKSUM_BYTES:]
        if content[:_CHECKSUM_BYTES] != _checksum(file, payload):
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, _signature: Any, result: Any) -> None:
        # Such code holds addresses that are right only in this process.
        if result.library.has_dynamic_globals:
            return
        file, payload = self._file(result.codegen), serialize.dumps(result._reduce())
        _drop_unused_folders(cache_root())
        with suppress(OSError):
            self.cache_path.mkdir(parents=True, exist_ok=True)
            write_atomically(file, _checksum(file, payload) + payload)

    def _file(self, codegen: Any) -> Path:
        machine = _digest(codegen.magic_tuple(), sys.implementation.cache_tag)
        return self.cache_path / f"{self._name}-{machine}"


def _checksum(file: Path, payload: bytes) -> bytes:
    """It covers the file's place too, so that one kernel is never taken for another."""
    return hashlib.sha256(f"{file.parent.name}/{file.name}".encode() + payload).digest()
