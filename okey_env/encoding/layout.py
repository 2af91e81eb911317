"""Where each named plane lies in a flat observation, state or action mask."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, get_type_hints

from okey_env.jit.structs import Struct, dtype_of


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
    """The fields of these structs of floats, one struct after another."""
    return end_to_end(_plane(each, name) for each in sections for name in each.__annotations__)
