"""Single instructions and raw memory, for kernels only."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from okey_env.core.compiler import numba_type
from okey_env.core.records import R, Record

_NEVER_ZERO = ir.Constant(ir.IntType(1), 1)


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


def on_stack(record: type[R]) -> Callable[[], R]:
    """A maker of uninitialised scratch records. Never return one from the kernel that made it."""

    def typed(_context: Any) -> Any:
        record_type = numba_type(record)

        def emit(context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
            memory = cgutils.alloca_once(builder, ir.IntType(64), size=record_type.size // 8 + 1)
            # alloca_once zeroes the first word, and leaves the rest as it finds it.
            return builder.bitcast(memory, context.get_value_type(record_type))

        return record_type(), emit

    return cast(Callable[[], R], intrinsic(typed))


def _copy(_context: Any, target: Any, source: Any) -> Any:
    def emit(_: Any, builder: Any, _signature: Any, args: Any) -> None:
        cgutils.raw_memcpy(builder, args[0], args[1], cgutils.intp_t(target.size), 1)

    return (types.none(target, source), emit) if target == source else None


def _clear(_context: Any, target: Any) -> Any:
    def emit(_: Any, builder: Any, _signature: Any, args: Any) -> None:
        cgutils.memset(builder, args[0], cgutils.intp_t(target.size), 0)

    return types.none(target), emit


copy_record = cast(Callable[[Record, Record], None], intrinsic(_copy))
clear_record = cast(Callable[[Record], None], intrinsic(_clear))
