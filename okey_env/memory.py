"""Refusing work that memory cannot hold. Begun, it would be killed later, and with no message."""

from pathlib import Path

import psutil

from okey_env.errors import OkeyError

# A container's limit, in either version of Linux's control groups.
_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_ALWAYS_FITS = 1 << 26


def machine_memory() -> int:
    limits = [file.read_text().strip() for file in map(Path, _LIMIT_FILES) if file.is_file()]
    return min([psutil.virtual_memory().total, *map(int, filter(str.isdecimal, limits))])


def require_memory(what: str, needed: int) -> None:
    """`needed` is the least number of bytes."""
    if needed > _ALWAYS_FITS and needed > (present := machine_memory()):
        raise OkeyError(
            f"{what} need at least {needed / 1e9:,.1f} GB of memory, "
            f"and this machine has {present / 1e9:,.1f} GB"
        )
