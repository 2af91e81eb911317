"""Where compiled kernels are kept between runs.

Numba's own cache misses a change to a callee in another file, and to the bounds-check flag.
Here a module's folder is named by a hash of its source and of all that it imports from this
project, under the user's cache folder so that a read-only install works.
"""

import hashlib
import os
import re
import sys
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
def _fingerprint(module: str) -> str:
    source = Path(str(sys.modules[module].__file__)).read_bytes()
    digest = hashlib.sha256(source)
    for imported in _PROJECT_IMPORT.findall(source):
        if imported.decode() in sys.modules:
            digest.update(_fingerprint(imported.decode()).encode())
    return digest.hexdigest()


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
        return _fingerprint(self._module)

    def get_disambiguator(self) -> str:
        return "0"


class _Store(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.Cache):  # type: ignore[misc]
    _impl_class = _Store

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            super().save_overload(signature, result)
        except OSError:
            # A full or read-only cache folder costs only a compile in the next process.
            self.disable()
