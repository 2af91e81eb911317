"""Single instructions and raw memory, for kernels only."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from okey_env.jit.compiler import kernel, numba_type
from okey_env.jit.structs import Array, S, Struct, bytes_in

_BYTE, _WORD, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_NEVER_ZERO = ir.Constant(ir.IntType(1), 1)
_CACHE_LINE = 64
_LARGE_FRAME_BYTES = 8192


def _on_integer(emit: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def typed(_context: Any, bits: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, __, args: emit(builder, args[0])

    return cast(Callable[[int], int], intrinsic(typed))


count = _on_integer(lambda builder, bits: builder.ctpop(bits))
# These two are undefined for an empty mask.
lowest = _on_integer(lambda builder, bits: builder.cttz(bits, _NEVER_ZERO))
highest = _on_integer(
    lambda builder, bits: builder.sub(bits.type(63), builder.ctlz(bits, _NEVER_ZERO))
)


def _call(builder: Any, name: str, returned: Any, *args: Any) -> Any:
    signature = ir.FunctionType(returned, [each.type for each in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def on_stack(struct: type[S]) -> Callable[[], S]:
    """A maker of small uninitialised structs. Never return one from the kernel that made it.

    With bounds checks on they begin as a different byte each time, so that a kernel that reads
    one before writing it does not give the same result twice.
    """

    def typed(_context: Any) -> Any:
        struct_type = numba_type(struct)

        def emit(context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
            memory = cgutils.alloca_once(builder, _LONG, size=struct_type.size // 8 + 1)
            if struct_type.size >= _LARGE_FRAME_BYTES:
                # Inlined, the kernel would hold this memory through its caller's other calls.
                builder.function.attributes.add("noinline")
            if numba.config.BOUNDSCHECK:
                cycles = builder.lshr(_call(builder, "llvm.readcyclecounter", _LONG), _LONG(4))
                noise = builder.trunc(cycles, _BYTE)
                cgutils.memset(builder, memory, cgutils.intp_t(struct_type.size), noise)
            return builder.bitcast(memory, context.get_value_type(struct_type))

        return struct_type(), emit

    return cast(Callable[[], S], intrinsic(typed))


def inside(struct: type[S], *before: type[Struct]) -> Callable[[Array], S]:
    """Lets a kernel see an array's memory as this struct, which follows those `before` it."""

    def typed(_context: Any, array: Any) -> Any:
        struct_type = numba_type(struct)

        def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            data = context.make_array(array)(context, builder, args[0]).data
            offset = cgutils.intp_t(bytes_in(*before))
            start = builder.gep(builder.bitcast(data, cgutils.voidptr_t), [offset])
            return builder.bitcast(start, context.get_value_type(struct_type))

        return struct_type(array), emit

    return cast(Callable[[Array], S], intrinsic(typed))


def _copy(_context: Any, target: Any, source: Any) -> Any:
    def emit(_: Any, builder: Any, _signature: Any, args: Any) -> None:
        cgutils.raw_memcpy(builder, args[0], args[1], cgutils.intp_t(target.size), 1)

    return (types.none(target, source), emit) if target == source else None


def _clear(_context: Any, target: Any) -> Any:
    def emit(_: Any, builder: Any, _signature: Any, args: Any) -> None:
        cgutils.memset(builder, args[0], cgutils.intp_t(target.size), 0)

    return types.none(target), emit


def _address(_context: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        is_array = isinstance(value, types.Array)
        pointer = context.make_array(value)(context, builder, args[0]).data if is_array else args[0]
        return builder.ptrtoint(pointer, _LONG)

    return types.int64(value), emit


def _prefetch(_context: Any, _address: Any) -> Any:
    def emit(_: Any, builder: Any, _signature: Any, args: Any) -> None:
        pointer = builder.inttoptr(args[0], cgutils.voidptr_t)
        for_writing, keep, is_data = _WORD(1), _WORD(3), _WORD(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, for_writing, keep, is_data)

    return types.none(types.int64), emit


copy_struct = cast(Callable[[Struct, Struct], None], intrinsic(_copy))
clear_struct = cast(Callable[[Struct], None], intrinsic(_clear))
address_of = cast(Callable[[Any], int], intrinsic(_address))
_prefetch_line = cast(Callable[[int], None], intrinsic(_prefetch))


@kernel
def prefetch(address: int, length: int) -> None:
    """Ask for memory ahead of its use. This never faults, so it may run past an array's end."""
    for line in range(address, address + length, _CACHE_LINE):
        _prefetch_line(line)
