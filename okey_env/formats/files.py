"""Writing files so that a crash, a full disk or a name used twice loses nothing."""

import itertools
import os
import secrets
import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import BinaryIO


def write_atomically(path: Path, content: bytes | str, keep_earlier: bool = False) -> None:
    """The file is replaced whole or not at all. Where a user names it, keep the earlier one."""
    with atomic_file(path, keep_earlier) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def atomic_file(path: Path, keep_earlier: bool = False) -> Iterator[BinaryIO]:
    """The same, for content that is written piece by piece."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    with naming(path):
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if keep_earlier and path.is_file():
                set_aside(path)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def set_aside(path: Path) -> None:
    """Give a file that is in the way a new name, and say so."""
    names = (path.with_name(f"{path.name}.old-{number}") for number in itertools.count(1))
    aside = path.rename(next(name for name in names if not os.path.lexists(name)))
    warnings.warn(f"the earlier {path} is kept as {aside.name}", stacklevel=1)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write names no file by itself, or only a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


class GrowingFile:
    """A file that only ever holds whole pieces. Links, pipes and devices are written through.

    It is begun by its first piece, and an earlier file of its name is then set aside.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._size = path, 0
        self._file: FileIO | None = None

    def add(self, piece: bytes) -> None:
        with naming(self._path):
            file = self._file = self._file or self._begin()
            try:
                rest = memoryview(piece)
                while rest:
                    rest = rest[file.write(rest) :]
                if _is_plain(file):
                    # Some file systems tell of a full disk only now.
                    os.fsync(file.fileno())
            except BaseException:
                if _is_plain(file):
                    file.truncate(self._size)
                raise
        self._size += len(piece)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _begin(self) -> FileIO:
        path = self._path
        if path.is_file() and path.stat().st_size:
            set_aside(path.resolve() if path.is_symlink() else path)
        return FileIO(path, "a")


def _is_plain(file: FileIO) -> bool:
    return stat.S_ISREG(os.fstat(file.fileno()).st_mode)
