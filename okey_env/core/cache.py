"""Where compiled kernels are kept between runs.

Numba's own cache misses a change to a callee in another file, and to the bounds-check flag.
Here a module's folder is named by a hash of its source and of all that it imports from this
project, under the user's cache folder so that a read-only install works.
"""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching
from numba.misc.appdirs import user_cache_dir

_PROJECT_IMPORT = re.compile(rb"^from (okey_[\w.]+) import", re.MULTILINE)


def cache_root() -> Path:
    return Path(os.environ.get("OKEY_CACHE_DIR") or user_cache_dir("okey"))


@cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """The digest of a module's text, and the modules of this project that it imports."""
    text = Path(str(sys.modules[module].__file__)).read_bytes()
    return hashlib.sha256(text).digest(), [name.decode() for name in _PROJECT_IMPORT.findall(text)]


@cache
def fingerprint(module: str) -> str:
    """Take it as the module is imported: its files may be edited before a kernel is compiled."""
    reached = [module]
    for name in reached:
        reached += [
            each for each in _source(name)[1] if each in sys.modules and each not in reached
        ]
    return hashlib.sha256(b"".join(_source(name)[0] for name in reached)).hexdigest()


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Any, file: str) -> None:
        self._py_file = file
        self._module: str = function.__module__

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        checked = "-checked" if numba.config.BOUNDSCHECK else ""
        folder = f"{self._module}-{self.get_source_stamp()[:16]}{checked}"
        return str(cache_root() / f"numba-{numba.__version__}" / folder)

    def get_source_stamp(self) -> str:
        return fingerprint(self._module)

    def get_disambiguator(self) -> str:
        return "0"


class _Store(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.Cache):  # type: ignore[misc]
    _impl_class = _Store

    @contextmanager
    def _guard_against_spurious_io_errors(self) -> Iterator[None]:
        """Numba loads and saves inside this. A folder that cannot be used costs only a compile."""
        try:
            yield
        except OSError:
            self.disable()
