"""The LLVM code of each call that a kernel can make: of an intrinsic, a built-in or a kernel.

Each function here gets a `Call`, and then the parameters of its `Intrinsic`. It returns the types
that the call gives and takes, and a function that writes the call's code.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.builtins import do_minmax
from numba.np.arrayobj import populate_array

from okey_env.jit.kernels import Declared, Indirect
from okey_env.jit.structs import Rows, Struct, dtype_of

BYTE, WORD, LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_NEVER_ZERO = ir.Constant(ir.IntType(1), 1)
_LARGE_FRAME_BYTES = 8192
_SCALARS = {int: types.int64, bool: types.boolean, float: types.float64, type(None): types.none}


class Call(NamedTuple):
    typing: Any  # numba's context
    given: tuple[Any, ...]  # the types of the arguments


# A signature, and `emit(context, builder, *arguments)`, which returns the call's value.
Code = tuple[Any, Callable[..., Any]]


@cache
def numba_type(annotation: Any) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        _, element, axes = arguments
        return types.Array(numba.from_dtype(np.dtype(element)), axes, "C")
    if origin is Rows:
        return types.Array(numba_type(arguments[0]), 1, "C")
    if origin is tuple:
        return types.Tuple([numba_type(argument) for argument in arguments])
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    if issubclass(annotation, Struct):
        return numba.from_dtype(dtype_of(annotation))
    members = [numba_type(member) for member in get_type_hints(annotation).values()]
    return types.BaseTuple.from_types(members, annotation)


def signature_of(function: Declared) -> Any:
    *taken, returned = map(numba_type, function.hints.values())
    return returned(*taken)


def call_symbol(builder: Any, name: str, returned: Any, *args: Any) -> Any:
    shape = ir.FunctionType(returned, [each.type for each in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), args)


def call_kernel(_call: Call, callee: Declared) -> Code:
    signature = signature_of(callee)
    first = 1 if isinstance(callee, Indirect) else 0

    def emit(context: Any, builder: Any, *args: Any) -> Any:
        convention, returned = context.call_conv, signature.return_type
        shape = convention.get_function_type(returned, signature.args[first:])
        if isinstance(callee, Indirect):
            function = builder.inttoptr(args[0], shape.as_pointer())
        else:
            function = cgutils.get_or_insert_function(builder.module, shape, callee.symbol)
        status, result = convention.call_function(
            builder, function, returned, signature.args[first:], args[first:]
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return signature, emit


def _extreme(call: Call, is_better: Any) -> Code:
    signature = call.typing.unify_types(*call.given)(*call.given)
    return signature, lambda *at: do_minmax(*at[:2], call.given, at[2:], is_better)


def _as_integer(call: Call) -> Code:
    (given,) = call.given
    result = given if isinstance(given, types.Integer) else types.int64
    return result(result), lambda _context, _builder, value: value


# Numba would compile these as functions of their own, with machine code for this processor.
BUILT_INS: dict[Any, tuple[Any, ...]] = {
    min: (_extreme, operator.lt),
    max: (_extreme, operator.gt),
    int: (_as_integer,),
}


def count(_call: Call) -> Code:
    return types.int64(types.int64), lambda _, builder, bits: builder.ctpop(bits)


def lowest(_call: Call) -> Code:
    return types.int64(types.int64), lambda _, builder, bits: builder.cttz(bits, _NEVER_ZERO)


def highest(_call: Call) -> Code:
    def emit(_context: Any, builder: Any, bits: Any) -> Any:
        return builder.sub(LONG(63), builder.ctlz(bits, _NEVER_ZERO))

    return types.int64(types.int64), emit


def on_stack(_call: Call, struct: Any) -> Code:
    struct_type = numba_type(struct)

    def emit(context: Any, builder: Any) -> Any:
        memory = cgutils.alloca_once(builder, LONG, size=struct_type.size // 8 + 1)
        if struct_type.size >= _LARGE_FRAME_BYTES:
            # Inlined, the kernel would hold this memory through its caller's other calls.
            builder.function.attributes.add("noinline")
        if context.enable_boundscheck:
            cycles = builder.lshr(call_symbol(builder, "llvm.readcyclecounter", LONG), LONG(4))
            cgutils.memset(builder, memory, LONG(struct_type.size), builder.trunc(cycles, BYTE))
        return builder.bitcast(memory, context.get_value_type(struct_type))

    return struct_type(), emit


def inside(call: Call, struct: Any, offset: int) -> Code:
    struct_type, (array_type,) = numba_type(struct), call.given

    def emit(context: Any, builder: Any, array: Any) -> Any:
        data = context.make_array(array_type)(context, builder, array).data
        start = builder.gep(builder.bitcast(data, cgutils.voidptr_t), [LONG(offset)])
        return builder.bitcast(start, context.get_value_type(struct_type))

    return struct_type(array_type), emit


def struct_at(_call: Call, struct: Any) -> Code:
    def emit(context: Any, builder: Any, address: Any) -> Any:
        return builder.inttoptr(address, context.get_value_type(numba_type(struct)))

    return numba_type(struct)(types.int64), emit


def array_of(context: Any, builder: Any, array_type: Any, data: Any, shape: list[Any]) -> Any:
    """A C-contiguous array, whose memory belongs to someone else."""
    array = context.make_array(array_type)(context, builder)
    strides = [LONG(context.get_abi_sizeof(context.get_data_type(array_type.dtype)))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    data = builder.bitcast(data, array.data.type)
    populate_array(array, data, shape, strides, strides[-1], meminfo=None)
    return array._getvalue()


def array_at(_call: Call, annotation: Any) -> Code:
    array_type = numba_type(annotation)

    def emit(context: Any, builder: Any, address: Any, shape: Any) -> Any:
        data = builder.inttoptr(address, cgutils.voidptr_t)
        return array_of(context, builder, array_type, data, cgutils.unpack_tuple(builder, shape))

    return array_type(types.int64, types.UniTuple(types.int64, array_type.ndim)), emit


def address_of(call: Call) -> Code:
    (given,) = call.given

    def emit(context: Any, builder: Any, value: Any) -> Any:
        if isinstance(given, types.Array):
            value = context.make_array(given)(context, builder, value).data
        return builder.ptrtoint(value, LONG)

    return types.int64(given), emit


def copy_struct(call: Call) -> Code:
    struct_type = call.given[0]

    def emit(_context: Any, builder: Any, target: Any, source: Any) -> None:
        cgutils.raw_memcpy(builder, target, source, LONG(struct_type.size), 1)

    return types.none(struct_type, struct_type), emit


def clear_struct(call: Call) -> Code:
    (struct_type,) = call.given

    def emit(_context: Any, builder: Any, target: Any) -> None:
        cgutils.memset(builder, target, LONG(struct_type.size), 0)

    return types.none(struct_type), emit


def prefetch_line(_call: Call) -> Code:
    def emit(_context: Any, builder: Any, address: Any) -> None:
        pointer = builder.inttoptr(address, cgutils.voidptr_t)
        for_writing, keep, is_data = WORD(1), WORD(3), WORD(1)
        call_symbol(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, for_writing, keep, is_data)

    return types.none(types.int64), emit


def read_clock(_call: Call) -> Code:
    def emit(_context: Any, builder: Any, address: Any) -> Any:
        pointer = ir.FunctionType(ir.DoubleType(), []).as_pointer()
        return builder.call(builder.inttoptr(address, pointer), [])

    return types.float64(types.int64), emit
