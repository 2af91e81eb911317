"""Single instructions and raw memory, for kernels only."""

from collections.abc import Callable
from typing import Any

from okey_env.jit.kernels import Intrinsic, kernel
from okey_env.jit.structs import Array, S, Struct, bytes_in

_CACHE_LINE = 64

count: Callable[[int], int] = Intrinsic("count")
# These two are undefined for an empty mask.
lowest: Callable[[int], int] = Intrinsic("lowest")
highest: Callable[[int], int] = Intrinsic("highest")
copy_struct: Callable[[Struct, Struct], None] = Intrinsic("copy_struct")
clear_struct: Callable[[Struct], None] = Intrinsic("clear_struct")
address_of: Callable[[Any], int] = Intrinsic("address_of")
_prefetch_line: Callable[[int], None] = Intrinsic("prefetch_line")


def on_stack(struct: type[S]) -> Callable[[], S]:
    """A maker of small uninitialised structs. Never return one from the kernel that made it.

    With bounds checks on they begin as a different byte each time, so that a kernel that reads
    one before writing it does not give the same result twice.
    """
    return Intrinsic("on_stack", struct)


def inside(struct: type[S], *before: type[Struct]) -> Callable[[Array], S]:
    """Lets a kernel see an array's memory as this struct, which follows those `before` it."""
    return Intrinsic("inside", struct, bytes_in(*before))


@kernel
def prefetch(address: int, length: int) -> None:
    """Ask for memory ahead of its use. This never faults, so it may run past an array's end."""
    for line in range(address, address + length, _CACHE_LINE):
        _prefetch_line(line)
