"""Where drafts and machine code are kept between runs: one file for each, with a checksum.

The files lie in the user's cache folder, so that a read-only install works. A wheel from
`make wheel` also has machine code of its own. Any failure here costs only a compile.
"""

import os
import re
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from okey_env.formats.files import write_atomically

KEPT_DAYS = 30
SHIPPED = Path(__file__).with_name("shipped")
_OWN_FOLDER = re.compile(r"kernels-[0-9a-f]{32}")
_CHECKSUM_BYTES = sha256().digest_size
_PATIENCE_SECONDS = 30


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:32]


def _digest_of_compiler() -> str:
    """Of this package, which decides what a kernel becomes, and of the kind of Python."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    texts = (sha256(file.read_bytes()).digest() for file in files)
    return digest(sys.implementation.cache_tag, object.__basicsize__, *texts)


# Taken as the package is imported, since its files may be edited before anything is compiled.
COMPILER = _digest_of_compiler()


def cache_root() -> Path:
    if named := os.environ.get("OKEY_CACHE_DIR"):
        return Path(named)
    import platformdirs

    return platformdirs.user_cache_path("okey")


@cache
def folder() -> Path:
    """There is one for each compiler. Importing numba to ask its version would be too slow."""
    packages = (find_spec(name) for name in ("numba", "llvmlite"))
    versions = [Path(str(each.origin)).with_name("_version.py") for each in packages if each]
    return cache_root() / f"kernels-{digest(COMPILER, *map(Path.read_bytes, versions))}"


def _checksum(name: str, payload: bytes) -> bytes:
    """It covers the name too, so that one kernel is never taken for another."""
    return sha256(f"{COMPILER} {name} ".encode() + payload).digest()


def _content(file: Path) -> bytes | None:
    with suppress(OSError):
        stored = file.read_bytes()
        if stored[:_CHECKSUM_BYTES] == _checksum(file.name, stored[_CHECKSUM_BYTES:]):
            return zlib.decompress(stored[_CHECKSUM_BYTES:])
    return None


def read_shipped(name: str) -> bytes | None:
    return _content(SHIPPED / name)


def read(name: str) -> bytes | None:
    with suppress(OSError):
        os.utime(folder() / name)
    return _content(folder() / name)


def write(name: str, content: bytes) -> None:
    with suppress(OSError):
        # Parts of the compiler are imported late, and may be newer than the name of its folder.
        if _digest_of_compiler() == COMPILER:
            _drop_unused_files(folder())
            folder().mkdir(parents=True, exist_ok=True)
            write_file(folder() / name, content)


def write_file(file: Path, content: bytes) -> None:
    payload = zlib.compress(content, 1)
    write_atomically(file, _checksum(file.name, payload) + payload)


@cache
def _drop_unused_files(in_use: Path) -> None:
    """Reading a file touches it, so an old one belongs to code that is gone."""
    oldest = time.time() - KEPT_DAYS * 86_400
    for each in in_use.parent.glob("kernels-*"):
        if _OWN_FOLDER.fullmatch(each.name):
            with suppress(OSError):
                for file in each.iterdir():
                    if file.stat().st_mtime < oldest:
                        file.unlink()
                if each != in_use:
                    each.rmdir()  # fails unless it is empty


@contextmanager
def turn_to_compile(name: str) -> Iterator[None]:
    """Processes that start together wait for one of them, unless it takes too long."""
    from filelock import FileLock

    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # a timeout is the first kind
            held.enter_context(FileLock(folder() / f"{name}.lock", _PATIENCE_SECONDS))
        yield
