"""Kernels and memory that are reached by their addresses.

A kernel that is called by address is compiled only if it is used, and a single caller then serves
every game and agent. An export has the same addresses put in by its linker, so a struct that holds
any is described once, as a `Linked`.
"""

import ctypes
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Generic, cast

import numpy as np

from okey_env.jit.kernels import Intrinsic, Root
from okey_env.jit.kernels import indirect as indirect
from okey_env.jit.structs import Rows, S, as_array, dtype_of, new_rows

Address = int  # 0 stands for none
# A function of C, or of Python behind this type, that tells the time in seconds.
Clock = ctypes.CFUNCTYPE(ctypes.c_double)

read_clock: Callable[[Address], float] = Intrinsic("read_clock")


def struct_at(struct: type[S]) -> Callable[[Address], S]:
    return Intrinsic("struct_at", struct)


def array_at(annotation: Any) -> Callable[[Address, tuple[int, ...]], Any]:
    """Lets a kernel see the memory at an address as such an array, of a given shape."""
    return Intrinsic("array_at", annotation)


def address_here(target: Any) -> Address:
    """Of a kernel, an array, a `Linked` or a `Clock`, in this process."""
    if isinstance(target, Root):
        return target.address
    if isinstance(target, Linked):
        target = target.rows
    if isinstance(target, np.ndarray):
        return int(target.ctypes.data)
    if isinstance(target, Clock):
        return ctypes.cast(target, ctypes.c_void_p).value or 0
    raise TypeError(f"{target!r} has no address; a kernel gets one by being @shared")


class Linked(Generic[S]):
    """A struct, by the values of its fields. A field's name is its path, such as "net.width".

    A value that is no number stands for its address, and is kept alive here.
    """

    def __init__(self, struct: type[S], values: Mapping[str, Any]) -> None:
        self.struct, self.values = struct, dict(values)

    def __or__(self, values: Mapping[str, Any]) -> "Linked[S]":
        return Linked(self.struct, {**self.values, **values})

    def __reduce__(self) -> tuple[Any, ...]:
        return Linked, (self.struct, self.values)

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
