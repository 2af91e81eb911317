"""Where each named plane lies in a flat observation, state or action mask."""

import math
from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any, NamedTuple, cast, get_type_hints

import numpy as np
import numpy.typing as npt

from okey_env.jit.structs import Array, Struct, dtype_of

# Kernels get a row as its bytes, whatever its type, and see it through the planes' structs.
Bytes = Annotated[npt.NDArray[np.uint8], np.uint8, 1]
ByteGrid = Annotated[npt.NDArray[np.uint8], np.uint8, 2]


class Meaning(str):
    """A line in the manual, for entries that a net should read as `(entry - zero) / scale`."""

    zero, scale = 0.0, 1.0


class Plane(NamedTuple):
    """If the plane has `columns`, they name the entries of its last axis."""

    name: str
    offset: int
    shape: tuple[int, ...]
    meaning: str
    columns: tuple[str, ...] = ()
    column_meanings: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def slice(self) -> slice:
        return slice(self.offset, self.offset + self.size)

    def place_of(self, column: str) -> int:
        """Where that column's first entry lies in the observation."""
        return self.offset + self.columns.index(column)

    def of(self, flat: Any) -> Any:
        """This plane of a numpy array or a torch tensor, keeping any leading axes."""
        return flat[..., self.slice].reshape(*flat.shape[:-1], *self.shape)


Layout = dict[str, Plane]


def end_to_end(planes: Iterable[Plane]) -> Layout:
    layout: Layout = {}
    for plane in planes:
        layout[plane.name] = plane._replace(offset=size_of(layout))
    return layout


def size_of(layout: Layout) -> int:
    return sum(plane.size for plane in layout.values())


def units_of(layout: Layout) -> tuple[Array, Array]:
    """The zero and the scale of every entry of a row."""
    units = np.empty((2, size_of(layout)), np.float32)
    for plane in layout.values():
        meanings = plane.column_meanings or (plane.meaning,)
        for row, name in enumerate(("zero", "scale")):
            values = [getattr(each, name, getattr(Meaning, name)) for each in meanings]
            units[row, plane.slice] = np.resize(values, plane.size)
    return units[0], units[1]


@cache
def _plane(section: Any, name: str) -> Plane:
    dtype = dtype_of(section)[name]
    columns = dtype.base.names
    if columns is None:
        return Plane(name, 0, dtype.shape, getattr(section, name))
    row = get_type_hints(section)[name]
    row = row.__args__[0] if dtype.shape else row
    meanings = tuple(getattr(row, column) for column in columns)
    return Plane(name, 0, (*dtype.shape, len(columns)), getattr(section, name), columns, meanings)


def layout_of(sections: Iterable[type[Struct]]) -> Layout:
    """The fields of these structs, one struct after another."""
    structs = cast(Iterable[Any], sections)  # mypy takes a struct's class to be unhashable
    return end_to_end(_plane(each, name) for each in structs for name in each.__annotations__)
