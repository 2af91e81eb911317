"""From rows of bytes to floats for a perceptron, by steps that numpy and torch share."""

import sys
from typing import Any

import numpy as np

from okey_env.core.state import MAX_SEATS
from okey_env.core.tiles import TILES
from okey_env.encoding.history import MOVE_CODES
from okey_env.encoding.layout import Layout, Plane, end_to_end, units_of
from okey_env.encoding.v2.board import DIGITS
from okey_env.encoding.v2.planes import HIDDEN_TILE

# These hold the numbers of tiles, moves or melds, whose size means nothing.
_LEFT_OUT = ("move_codes", "move_tiles", "more_rules", "melds", "grown")
_BY_TILE = {
    "piles": ((MAX_SEATS, TILES), "1 if that seat's pile shows the tile"),
    "placed": ((len(DIGITS), TILES), "each digit of `placed` / 2"),
    "shown": ((3, TILES), "1 for each tile of `shown`"),
}


def expanded_layout(layout: Layout) -> Layout:
    def expanded(plane: Plane) -> Plane:
        if plane.name in _BY_TILE:
            return Plane(plane.name, 0, *_BY_TILE[plane.name])
        by_tile = plane.name == "discard_hints"
        return plane._replace(shape=(TILES, len(plane.columns))) if by_tile else plane

    return end_to_end(expanded(plane) for plane in layout.values() if plane.name not in _LEFT_OUT)


class _Library:
    """The library and the device of some rows. Whoever has a tensor has imported torch."""

    def __init__(self, rows: Any) -> None:
        self.module: Any = np if isinstance(rows, np.ndarray) else sys.modules["torch"]
        self._device = rows.device

    def floats(self, values: Any) -> Any:
        return self.module.asarray(values, dtype=self.module.float32, device=self._device)

    def ints(self, values: Any) -> Any:
        return self.module.asarray(values, dtype=self.module.int64, device=self._device)

    def zeros(self, *shape: int) -> Any:
        return self.module.zeros(shape, dtype=self.module.float32, device=self._device)


class Expansion:
    def __init__(self, layout: Layout) -> None:
        self._layout, self.layout = layout, expanded_layout(layout)
        self._zeros, self._scales = units_of(layout)

    def __call__(self, rows: Any) -> Any:
        on, layout = _Library(rows), self._layout
        each = on.ints(np.arange(len(rows))[:, None])
        digits = np.arange(256) // DIGITS[:, None] % 3 / 2
        planes = {
            "piles": self._piles(rows, each, on),
            "placed": on.floats(digits.T)[on.ints(layout["placed"].of(rows))].swapaxes(1, 2),
            "shown": on.floats(np.eye(TILES + 1)[:, 1:])[on.ints(layout["shown"].of(rows))],
        }
        for name in self.layout.keys() - planes.keys():
            part = layout[name].slice
            scaled = on.floats(rows[:, part]) - on.floats(self._zeros[part])
            planes[name] = (scaled / on.floats(self._scales[part])).clip(-1, 1)
        if hints := layout.get("discard_hints"):
            held = layout["rack"].of(rows) > 0
            by_place = planes[hints.name].reshape(len(rows), *hints.shape)
            planes[hints.name] = by_place[each, held.cumsum(1) - 1] * held[:, :, None]
        flat = [planes[name].reshape(len(rows), plane.size) for name, plane in self.layout.items()]
        return on.module.concatenate(flat, axis=1)

    def _piles(self, rows: Any, each: Any, on: _Library) -> Any:
        tiles, seats = on.ints(self._layout["piles"].of(rows)), self._layout["seats"]
        ends = on.ints(seats.of(rows)[:, :, seats.columns.index("pile_size")]).cumsum(1)
        owners = (on.ints(np.arange(tiles.shape[1])[:, None]) >= ends[:, None, :-1]).sum(2)
        piles = on.zeros(len(rows), MAX_SEATS, HIDDEN_TILE + 1)
        piles[each, owners, tiles] = 1
        return piles[:, :, 1:HIDDEN_TILE]


def movers(layout: Layout, observations: Any) -> Any:
    """A discard passes the turn on, so each move's seat follows from the discards since."""
    on = _Library(observations)
    mover, players = (
        on.ints(layout[plane].of(observations)[..., layout[plane].columns.index(column), None])
        for plane, column in (("turn", "mover"), ("rules", "players"))
    )
    discards = on.ints(layout["move_codes"].of(observations) == MOVE_CODES["discard"].offset)
    since = discards.sum(-1)[..., None] - discards.cumsum(-1) + discards
    return (mover - since) % players
