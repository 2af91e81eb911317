"""Flat records, declared as classes so that numba and mypy both know every field."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Generic, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
import numpy.typing as npt

Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]

# Arrays as arguments of kernels: C-contiguous, with this element type and this many axes.
Ints = Annotated[npt.NDArray[np.int64], np.int64, 1]
IntGrid = Annotated[npt.NDArray[np.int64], np.int64, 2]
Flags = Annotated[npt.NDArray[np.int8], np.int8, 1]
FlagGrid = Annotated[npt.NDArray[np.int8], np.int8, 2]
Floats = Annotated[npt.NDArray[np.float32], np.float32, 1]
FloatGrid = Annotated[npt.NDArray[np.float32], np.float32, 2]

# An array inside a record: `Annotated[Array, np.int8, 4]`, or `Annotated[Rows[Meld], Meld, 42]`.
# Numba cannot pass one to a kernel: pass its record.
Array = npt.NDArray[Any]

_SCALARS = {int: np.int64, bool: np.bool_, float: np.float64}


class Record:
    """A declaration only: the values are numpy records, made by `new` or `new_rows`."""


R = TypeVar("R", bound=Record)


class Rows(Generic[R]):
    """The type of a one-dimensional numpy array of records."""

    def __len__(self) -> int:
        raise NotImplementedError

    def __iter__(self) -> Iterator[R]:
        raise NotImplementedError

    def __getitem__(self, index: int) -> R:
        raise NotImplementedError

    def __setitem__(self, index: int, value: R) -> None:
        raise NotImplementedError


def _field_dtype(annotation: Any) -> np.dtype[Any]:
    if get_origin(annotation) is Annotated:
        _, element, *shape = get_args(annotation)
        return np.dtype((_field_dtype(element), tuple(shape)))
    if issubclass(annotation, Record):
        return dtype_of(annotation)
    return np.dtype(_SCALARS.get(annotation, annotation))


@cache
def dtype_of(record: Any) -> np.dtype[Any]:
    hints = get_type_hints(record, include_extras=True)
    # Packed, since numba loses the alignment of a nested record.
    fields = np.dtype([(name, _field_dtype(hint)) for name, hint in hints.items()])
    return np.dtype((np.record, fields))


def new_rows(record: type[R], count: int) -> Rows[R]:
    return cast(Rows[R], np.zeros(count, dtype_of(cast(Any, record))))


def new(record: type[R]) -> R:
    return new_rows(record, 1)[0]


def as_array(rows: Rows[R]) -> Array:
    """The same rows, typed for numpy's slicing and for whole columns such as `["seat"]`."""
    return cast(Array, rows)


def as_rows(record: type[R], array: Array) -> Rows[R]:
    return cast(Rows[R], array)
