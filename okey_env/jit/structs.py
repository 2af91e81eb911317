"""Flat structs, declared as classes so that numba and mypy both know every field."""

import threading
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Generic, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
import numpy.typing as npt

Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Float32 = Annotated[float, np.float32]

# Arrays as arguments of kernels: C-contiguous, with this element type and this many axes.
Ints = Annotated[npt.NDArray[np.int64], np.int64, 1]
IntGrid = Annotated[npt.NDArray[np.int64], np.int64, 2]
Flags = Annotated[npt.NDArray[np.int8], np.int8, 1]
FlagGrid = Annotated[npt.NDArray[np.int8], np.int8, 2]
Floats = Annotated[npt.NDArray[np.float32], np.float32, 1]
FloatGrid = Annotated[npt.NDArray[np.float32], np.float32, 2]
DoubleGrid = Annotated[npt.NDArray[np.float64], np.float64, 2]

# An array inside a struct: `Annotated[Array, np.int8, 4]`, or `Annotated[Rows[Meld], Meld, 42]`.
# Numba cannot pass one to a kernel: pass its struct.
Array = npt.NDArray[Any]

# Working memory that is too large for a thread's stack. The caller of an entry lends it.
Scratch = Ints
SCRATCH_BYTES = 1 << 19

_SCALARS = {int: np.int64, bool: np.bool_, float: np.float64}


class Struct:
    """A declaration only: the values are numpy records, made by `new` or `new_rows`."""


S = TypeVar("S", bound=Struct)


class Rows(Generic[S]):
    """The type of a one-dimensional numpy array of structs."""

    def __len__(self) -> int:
        raise NotImplementedError

    def __iter__(self) -> Iterator[S]:
        raise NotImplementedError

    def __getitem__(self, index: int) -> S:
        raise NotImplementedError

    def __setitem__(self, index: int, value: S) -> None:
        raise NotImplementedError


def _field_dtype(annotation: Any) -> np.dtype[Any]:
    if get_origin(annotation) is Annotated:
        _, element, *shape = get_args(annotation)
        return np.dtype((_field_dtype(element), tuple(shape)))
    if issubclass(annotation, Struct):
        return dtype_of(annotation)
    return np.dtype(_SCALARS.get(annotation, annotation))


@cache
def dtype_of(struct: Any) -> np.dtype[Any]:
    hints = get_type_hints(struct, include_extras=True)
    # Packed, since numba loses the alignment of a nested struct.
    fields = np.dtype([(name, _field_dtype(hint)) for name, hint in hints.items()])
    return np.dtype((np.record, fields))


def bytes_in(*structs: Any) -> int:
    return sum(dtype_of(struct).itemsize for struct in structs)


def new_rows(struct: type[S], count: int) -> Rows[S]:
    return cast(Rows[S], np.zeros(count, dtype_of(cast(Any, struct))))


def new(struct: type[S]) -> S:
    return new_rows(struct, 1)[0]


def as_array(rows: Rows[S]) -> Array:
    """The same rows, typed for numpy's slicing and for whole columns such as `["seat"]`."""
    return cast(Array, rows)


def as_rows(struct: type[S], array: Array) -> Rows[S]:
    return cast(Rows[S], array)


def row_bytes(row: S | Rows[S]) -> bytes:
    return cast(Array, row).tobytes()


def row_from(struct: type[S], data: bytes) -> Rows[S]:
    """Rows of their own from these bytes: far quicker than numpy's copy, field by field."""
    return as_rows(struct, np.frombuffer(bytearray(data), dtype_of(cast(Any, struct))))


class HoldsArrays:
    """Pickle may hand arrays back read-only, as Ray and joblib do, and kernels refuse those."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            self.__dict__[name] = (
                np.require(value, None, ["A", "W"]) if isinstance(value, np.ndarray) else value
            )


class _ThisThread(threading.local):
    def __init__(self) -> None:
        self.scratch = np.empty(SCRATCH_BYTES // np.int64().itemsize, np.int64)


_this_thread = _ThisThread()


def scratch() -> Scratch:
    """This thread's. It holds nothing from one call of an entry to the next."""
    return _this_thread.scratch
