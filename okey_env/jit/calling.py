"""An entry's wrapper as a built-in function of Python's, and the objects that the wrapper needs."""

import ctypes
import pickle
from collections.abc import Callable, Iterator
from ctypes import c_char_p, c_int, c_void_p, py_object
from enum import IntEnum
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np

from okey_env.jit.kernels import Entry
from okey_env.jit.structs import Rows, Struct, dtype_of

FROM_PYTHON = ".from_python"  # ends the symbol of a wrapper
_METH_FASTCALL = 0x80


class Known(IntEnum):
    """The places in the tuple that a wrapper gets as its `self`."""

    ARRAY = 0
    RECORD = 1
    TUPLE = 2
    REFUSE = 3
    RAISE = 4
    MAKE_RESULT = 5
    FIRST_DTYPE = 6  # one follows for each further argument


class _PyMethodDef(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("function", c_void_p),
        ("flags", c_int),
        ("doc", c_char_p),
    )


def _dtype_of(hint: Any) -> Any:
    """None for a number or a tuple."""
    if get_origin(hint) is Annotated:
        return np.dtype(get_args(hint)[1])
    if get_origin(hint) is Rows:
        return dtype_of(get_args(hint)[0])
    return dtype_of(hint) if Struct in getattr(hint, "__mro__", ()) else None


def _assembler(hint: Any) -> Callable[[Iterator[Any]], Any]:
    """A wrapper gives a tuple as all its numbers in a row, those of the tuples in it too."""
    if hint in (int, float, bool, type(None)) or _dtype_of(hint) is not None:
        return next
    parts = [_assembler(member) for member in get_args(hint) or get_type_hints(hint).values()]
    make = getattr(hint, "_make", tuple)
    return lambda numbers: make([part(numbers) for part in parts])


def _raise(pickled: bytes) -> None:
    """Numba keeps the exception of a `raise` or of a bounds check in the code, in this form."""
    kind, arguments, _place = pickle.loads(pickled)
    raise kind(*arguments or ())


def as_function(entry: Entry, wrapper: int) -> Callable[..., Any]:
    def refuse() -> None:
        raise TypeError(
            f"{entry.symbol} takes {', '.join(list(entry.hints)[:-1])} as their annotations "
            "say, with every array contiguous and writable"
        )

    def make_result(*numbers: Any) -> Any:
        return assemble(iter(numbers))

    *taken, returned = entry.hints.values()
    assemble = _assembler(returned)
    definition = _PyMethodDef(entry.__name__.encode(), wrapper, _METH_FASTCALL, None)
    # The definition must live as long as the function, so it goes into the tuple too.
    known = (np.ndarray, np.void, tuple, refuse, _raise, make_result, *map(_dtype_of, taken))
    prototype = ctypes.PYFUNCTYPE(py_object, c_void_p, py_object, c_void_p)
    new_function = prototype(("PyCFunction_NewEx", ctypes.pythonapi))
    function: Callable[..., Any] = new_function(
        ctypes.byref(definition), (*known, definition), None
    )
    return function
