"""Kernels and memory that are reached by their addresses.

Numba copies a kernel into each of its callers. One that is called by address is compiled once, and
a single caller then serves every game and agent. An export has the same addresses put in by its
linker, so a struct that holds any is described once, as a `Linked`.
"""

import ctypes
import pkgutil
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Generic, NamedTuple, cast, get_type_hints

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.dispatcher import Dispatcher
from numba.core.typing import templates
from numba.extending import intrinsic, lower_builtin
from numba.np.arrayobj import populate_array

from okey_env.jit.compiler import F, numba_type
from okey_env.jit.structs import Rows, S, as_array, dtype_of, new_rows

Address = int  # 0 stands for none
# A function of C, or of Python behind this type, that tells the time in seconds.
Clock = ctypes.CFUNCTYPE(ctypes.c_double)


def indirect(declaration: F) -> F:
    """Lets kernels call the kernel at the first argument, which must take exactly the others."""

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = declaration

        def generic(self, _args: Any, _keywords: Any) -> Any:
            hints = get_type_hints(declaration, include_extras=True)
            return numba_type(hints.pop("return"))(*map(numba_type, hints.values()))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convention, returned, taken = context.call_conv, signature.return_type, signature.args[1:]
        pointer = convention.get_function_type(returned, taken).as_pointer()
        callee = builder.inttoptr(args[0], pointer)
        status, result = convention.call_function(builder, callee, returned, taken, args[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    templates.infer_global(declaration, types.Function(Template))
    lower_builtin(declaration, types.VarArg(types.Any))(emit)
    return declaration


def _read_clock(_context: Any, _address: Any) -> Any:
    def emit(_: Any, builder: Any, _signature: Any, args: Any) -> Any:
        pointer = ir.FunctionType(ir.DoubleType(), []).as_pointer()
        return builder.call(builder.inttoptr(args[0], pointer), [])

    return types.float64(types.int64), emit


read_clock = cast(Callable[[Address], float], intrinsic(_read_clock))


def struct_at(struct: type[S]) -> Callable[[Address], S]:
    def typed(_context: Any, _address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(signature.return_type))

        return numba_type(struct)(types.int64), emit

    return cast(Callable[[Address], S], intrinsic(typed))


def array_at(annotation: Any) -> Callable[[Address, tuple[int, ...]], Any]:
    """Lets a kernel see the memory at an address as such an array, of a given shape."""

    def typed(_context: Any, _address: Any, _shape: Any) -> Any:
        array_type = numba_type(annotation)

        def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            array = context.make_array(array_type)(context, builder)
            size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(array_type.dtype)))
            shape, strides = cgutils.unpack_tuple(builder, args[1]), [size]
            for length in shape[:0:-1]:
                strides.insert(0, builder.mul(strides[0], length))
            data = builder.inttoptr(args[0], array.data.type)
            populate_array(array, data, shape, strides, size, meminfo=None)
            return array._getvalue()

        return array_type(types.int64, types.UniTuple(types.int64, array_type.ndim)), emit

    return cast(Callable[[Address, tuple[int, ...]], Any], intrinsic(typed))


class KernelName(NamedTuple):
    """A kernel of some module, in a form that another process can look up."""

    path: str

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (self.path,)


def name_of(value: Any) -> KernelName | None:
    """None for anything but a kernel."""
    is_kernel = isinstance(value, Dispatcher)
    return KernelName(f"{value.__module__}:{value.__name__}") if is_kernel else None


def symbol_of(kernel: Any) -> tuple[Any, str]:
    """A kernel's library, and its name there. This compiles it, or loads it."""
    (compiled,) = kernel.compile(None).overloads.values()
    return compiled.library, compiled.fndesc.llvm_func_name


def address_here(target: Any) -> Address:
    """Of a kernel, an array, a `Linked` or a `Clock`, in this process."""
    if isinstance(target, Linked):
        target = target.rows
    if isinstance(target, np.ndarray):
        return int(target.ctypes.data)
    if isinstance(target, Clock):
        return ctypes.cast(target, ctypes.c_void_p).value or 0
    library, name = symbol_of(target)
    return int(library.get_pointer_to_function(name))


class Linked(Generic[S]):
    """A struct, by the values of its fields. A field's name is its path, such as "net.width".

    A value that is no number stands for its address, and is kept alive here.
    """

    def __init__(self, struct: type[S], values: Mapping[str, Any]) -> None:
        self.struct, self.values = struct, dict(values)

    def __or__(self, values: Mapping[str, Any]) -> "Linked[S]":
        return Linked(self.struct, {**self.values, **values})

    def __reduce__(self) -> tuple[Any, ...]:
        values = {path: name_of(value) or value for path, value in self.values.items()}
        return Linked, (self.struct, values)

    def unlinked(self) -> tuple[Rows[S], dict[int, Any]]:
        """The struct without its addresses, and what belongs at the offset of each."""
        rows, targets = new_rows(self.struct, 1), {}
        for path, value in self.values.items():
            dtype: Any = dtype_of(cast(Any, self.struct))
            column, offset = as_array(rows), 0
            for name in path.split("."):
                column, offset, dtype = column[name], offset + dtype.fields[name][1], dtype[name]
            if isinstance(value, int | float):
                column[0] = value
            else:
                targets[offset] = value
        return rows, targets

    @cached_property
    def rows(self) -> Rows[S]:
        """The struct, for kernels in this process."""
        rows, targets = self.unlinked()
        for offset, target in targets.items():
            np.ndarray(1, np.int64, as_array(rows).data, offset)[0] = address_here(target)
        return rows
