"""The code through which Python calls an entry: it checks the arguments, and needs no numba."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from okey_env.jit.calling import FROM_PYTHON, Known
from okey_env.jit.instructions import BYTE, LONG, WORD, array_of, call_symbol, signature_of
from okey_env.jit.kernels import Entry

_OBJECT, _LENGTHS = cgutils.voidptr_t, LONG.as_pointer()
_HEAD = ir.ArrayType(BYTE, object.__basicsize__)
# The structs of numpy's C interface, PyArrayObject and PyVoidScalarObject, as far as they are read.
_ARRAY = {
    "head": _HEAD,
    "data": _OBJECT,
    "axes": WORD,
    "shape": _LENGTHS,
    "strides": _LENGTHS,
    "base": _OBJECT,
    "dtype": _OBJECT,
    "flags": WORD,
}
_RECORD = {"head": _HEAD, "size": LONG, "data": _OBJECT, "dtype": _OBJECT}
_CONTIGUOUS_AND_WRITABLE = WORD(0x401)
_EQUALS = WORD(2)


class _Wrapper:
    """A built-in function of the kind METH_FASTCALL, whose `self` is as `Known` lists."""

    def __init__(self, context: Any, module: Any, symbol: str) -> None:
        shape = ir.FunctionType(_OBJECT, [_OBJECT, _OBJECT.as_pointer(), LONG])
        function = ir.Function(module, shape, symbol)
        self._known, self._given, self._count = function.args
        self._context, self._builder = context, ir.IRBuilder(function.append_basic_block())
        self._python = context.get_python_api(self._builder)
        self._refused, self._failed = function.append_basic_block(), function.append_basic_block()
        with self._builder.goto_block(self._refused):
            self._python.call_function_objargs(self._object(Known.REFUSE), [])
            self._builder.branch(self._failed)
        with self._builder.goto_block(self._failed):
            self._builder.ret(_OBJECT(None))

    def call(self, symbol: str, signature: Any) -> None:
        builder, python, convention = self._builder, self._python, self._context.call_conv
        self._require(builder.icmp_signed("==", self._count, LONG(len(signature.args))))
        args = [
            self._unboxed(builder.load(builder.gep(self._given, [LONG(place)])), taken, place)
            for place, taken in enumerate(signature.args)
        ]
        shape = convention.get_function_type(signature.return_type, signature.args)
        callee = ir.Function(builder.module, shape, symbol)
        thread = python.save_thread()
        status, result = convention.call_function(
            builder, callee, signature.return_type, signature.args, args, ("noinline",)
        )
        python.restore_thread(thread)
        with cgutils.if_unlikely(builder, status.is_error):
            pickled, length, *_ = cgutils.unpack_tuple(builder, builder.load(status.excinfoptr))
            content = python.bytes_from_string_and_size(pickled, builder.zext(length, LONG))
            python.call_function_objargs(self._object(Known.RAISE), [content])
            python.decref(content)
            builder.branch(self._failed)
        builder.ret(self._boxed(result, signature.return_type))

    def _object(self, place: int) -> Any:
        return self._python.tuple_getitem(self._known, int(place))

    def _require(self, holds: Any, otherwise: Any = None) -> None:
        then = self._builder.append_basic_block()
        self._builder.cbranch(holds, then, otherwise or self._refused)
        self._builder.position_at_end(then)

    def _require_yes(self, question: str, *args: Any) -> None:
        answer = call_symbol(self._builder, question, WORD, *args)
        self._require(self._builder.icmp_signed("==", answer, WORD(1)))

    def _fields(self, value: Any, kind: Known, layout: dict[str, Any], place: int) -> Any:
        """Of one of numpy's objects, once it is known to be of this kind and of the right dtype."""
        self._require_yes("PyObject_IsInstance", value, self._object(kind))
        struct = ir.LiteralStructType(layout.values())
        whole = self._builder.load(self._builder.bitcast(value, struct.as_pointer()))
        fields = dict(zip(layout, cgutils.unpack_tuple(self._builder, whole), strict=True))
        dtype = self._object(Known.FIRST_DTYPE + place)
        self._require_yes("PyObject_RichCompareBool", fields["dtype"], dtype, _EQUALS)
        return fields

    def _unboxed(self, value: Any, taken: Any, place: int) -> Any:
        builder, python = self._builder, self._python
        if isinstance(taken, types.Array):
            array = self._fields(value, Known.ARRAY, _ARRAY, place)
            flags = builder.and_(array["flags"], _CONTIGUOUS_AND_WRITABLE)
            self._require(builder.icmp_signed("==", flags, _CONTIGUOUS_AND_WRITABLE))
            self._require(builder.icmp_signed("==", array["axes"], WORD(taken.ndim)))
            lengths = (builder.gep(array["shape"], [LONG(axis)]) for axis in range(taken.ndim))
            shape = [builder.load(length) for length in lengths]
            return array_of(self._context, builder, taken, array["data"], shape)
        if isinstance(taken, types.Record):
            data = self._fields(value, Known.RECORD, _RECORD, place)["data"]
            return builder.bitcast(data, self._context.get_value_type(taken))
        if isinstance(taken, types.BaseTuple):
            self._require_yes("PyObject_IsInstance", value, self._object(Known.TUPLE))
            self._require(builder.icmp_signed("==", python.tuple_size(value), LONG(len(taken))))
            members = [
                self._unboxed(python.tuple_getitem(value, index), member, place)
                for index, member in enumerate(taken)
            ]
            return self._context.make_tuple(builder, taken, members)
        # Any number will do, such as numpy's integers and booleans, but no text.
        self._require_yes("PyNumber_Check", value)
        number = python.to_native_value(taken, value)
        self._require(builder.not_(number.is_error), self._failed)
        return number.value

    def _boxed(self, result: Any, returned: Any) -> Any:
        python = self._python
        if not isinstance(returned, types.BaseTuple):
            return python.from_native_value(returned, result)
        members = list(self._numbers_in(result, returned))
        made = python.call_function_objargs(self._object(Known.MAKE_RESULT), members)
        for member in members:
            python.decref(member)
        return made

    def _numbers_in(self, value: Any, kind: Any) -> Iterator[Any]:
        if not isinstance(kind, types.BaseTuple):
            yield self._python.from_native_value(kind, value)
            return
        for member in zip(cgutils.unpack_tuple(self._builder, value), kind, strict=True):
            yield from self._numbers_in(*member)


def write_wrapper(context: Any, module: Any, entry: Entry) -> None:
    _Wrapper(context, module, entry.symbol + FROM_PYTHON).call(entry.symbol, signature_of(entry))
