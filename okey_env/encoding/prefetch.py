"""Asking for memory ahead of its use. A batch is far larger than a core's own caches.

A prefetch never faults, so these may run past the last row of an array.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from okey_env.core.compiler import kernel
from okey_env.core.records import Floats

_LINE = 64
_FLOAT_BYTES = 4
# A core has few requests in flight, so short bursts between other work cost least.
BURSTS = 4


def _address(_context: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        is_array = isinstance(value, types.Array)
        pointer = context.make_array(value)(context, builder, args[0]).data if is_array else args[0]
        return builder.ptrtoint(pointer, ir.IntType(64))

    return types.int64(value), emit


def _prefetch(_context: Any, _address: Any) -> Any:
    def emit(_: Any, builder: Any, _signature: Any, args: Any) -> None:
        word = ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        for_writing, keep, is_data = word(1), word(3), word(1)
        pointer = builder.inttoptr(args[0], cgutils.voidptr_t)
        builder.call(function, [pointer, for_writing, keep, is_data])

    return types.none(types.int64), emit


address_of = cast(Callable[[Any], int], intrinsic(_address))
_prefetch_line = cast(Callable[[int], None], intrinsic(_prefetch))


@kernel
def prefetch(address: int, length: int) -> None:
    for line in range(address, address + length, _LINE):
        _prefetch_line(line)


@kernel
def prefetch_next_row(row: Floats, burst: int) -> None:
    """One of BURSTS parts of the row that follows this one."""
    length = len(row) * _FLOAT_BYTES
    prefetch(address_of(row) + length + burst * length // BURSTS, length // BURSTS)
