"""From rows of bytes to floats for a perceptron."""

import sys
from typing import Any

import numpy as np

from okey_env.core.state import MAX_SEATS
from okey_env.core.tiles import TILES
from okey_env.encoding.history import MOVE_CODES
from okey_env.encoding.layout import ByteGrid, Bytes, Layout, Plane, end_to_end, size_of, units_of
from okey_env.encoding.v2.board import DIGITS
from okey_env.jit import entry, kernel
from okey_env.jit.structs import FloatGrid, Floats, HoldsArrays, IntGrid, Rows, Struct, new_rows

# These hold the numbers of tiles, moves or melds, whose size means nothing.
_LEFT_OUT = ("move_codes", "move_tiles", "more_rules", "melds", "grown")
_SHOWN = 3
_HALF_DIGITS = (np.arange(256)[:, None] // DIGITS % 3 / 2).astype(np.float32)
_BY_TILE = {
    "piles": ((MAX_SEATS, TILES), "1 if that seat's pile shows the tile"),
    "placed": ((len(DIGITS), TILES), "each digit of `placed` / 2"),
    "shown": ((_SHOWN, TILES), "1 for each tile of `shown`"),
}


def expanded_layout(layout: Layout) -> Layout:
    def expanded(plane: Plane) -> Plane:
        if plane.name in _BY_TILE:
            return Plane(plane.name, 0, *_BY_TILE[plane.name])
        by_tile = plane.name == "discard_hints"
        return plane._replace(shape=(TILES, len(plane.columns))) if by_tile else plane

    return end_to_end(expanded(plane) for plane in layout.values() if plane.name not in _LEFT_OUT)


class _Places(Struct):
    """Where the planes that are spread out by tile lie in a row of bytes, and in one of floats."""

    rack: int
    pile_sizes: int
    seat_width: int
    piles: int
    pile_room: int
    placed: int
    shown: int
    hints: int
    hint_rows: int
    hint_width: int
    to_piles: int
    to_placed: int
    to_shown: int
    to_hints: int


@kernel
def _spread_tiles(row: Bytes, at: _Places, out: Floats) -> None:
    """Any bytes may be given, so every index that comes from them is checked."""
    first = 0
    for seat in range(MAX_SEATS):
        end = min(first + int(row[at.pile_sizes + seat * at.seat_width]), at.pile_room)
        for place in range(at.piles + first, at.piles + end):
            if 0 < row[place] <= TILES:
                out[at.to_piles + seat * TILES + int(row[place]) - 1] = 1
        first = end
    for tile in range(TILES):
        for digit in range(len(DIGITS) if row[at.placed + tile] else 0):
            out[at.to_placed + digit * TILES + tile] = _HALF_DIGITS[row[at.placed + tile], digit]
    for each in range(_SHOWN):
        if 0 < row[at.shown + each] <= TILES:
            out[at.to_shown + each * TILES + int(row[at.shown + each]) - 1] = 1


@kernel
def _scale(row: Bytes, units: FloatGrid, source: int, size: int, target: int, out: Floats) -> None:
    # Unsigned indices let the loop be vectorised.
    for step in range(np.uint64(size)):
        place = np.uint64(source) + step
        number = (np.float32(row[place]) - units[0, place]) / units[1, place]
        out[np.uint64(target) + step] = min(max(number, np.float32(-1)), np.float32(1))


@entry
def _expand(
    rows: ByteGrid, places: Rows[_Places], units: FloatGrid, plain: IntGrid, floats: FloatGrid
) -> None:
    """`plain` has the source, the size and the target of each plane that is only scaled."""
    at = places[0]
    for index in range(len(rows)):
        row, out, held = rows[index], floats[index], 0
        for place in range(len(out)):
            out[place] = 0
        for plane in range(len(plain)):
            _scale(row, units, plain[plane, 0], plain[plane, 1], plain[plane, 2], out)
        _spread_tiles(row, at, out)
        for tile in range(TILES):
            if row[at.rack + tile] and held < at.hint_rows:
                source, target = at.hints + held * at.hint_width, at.to_hints + tile * at.hint_width
                _scale(row, units, source, at.hint_width, target, out)
                held += 1


class Expansion(HoldsArrays):
    def __init__(self, layout: Layout) -> None:
        self.layout, self._units = expanded_layout(layout), np.stack(units_of(layout))
        self._source = layout
        plain = [name for name in self.layout if name not in (*_BY_TILE, "discard_hints")]
        self._plain = np.array(
            [(layout[name].offset, layout[name].size, self.layout[name].offset) for name in plain]
        )
        self._places, seats = new_rows(_Places, 1), layout["seats"]
        at = self._places[0]
        at.rack, at.pile_room = layout["rack"].offset, layout["piles"].size
        at.pile_sizes = seats.place_of("pile_size")
        at.seat_width = seats.shape[1]
        at.piles, at.placed, at.shown = (layout[name].offset for name in _BY_TILE)
        at.to_piles, at.to_placed, at.to_shown = (self.layout[name].offset for name in _BY_TILE)
        if hints := layout.get("discard_hints"):
            at.hints, at.to_hints = hints.offset, self.layout[hints.name].offset
            at.hint_rows, at.hint_width = hints.shape

    def __call__(self, rows: Any) -> Any:
        """A tensor of torch stays on its device. Another library's array becomes numpy's."""
        if hasattr(rows, "detach"):
            torch = sys.modules["torch"]  # whoever has a tensor has imported it
            rows = rows.detach().to(torch.uint8)
            if kernels_can_read(rows):
                return torch.from_numpy(self(rows.numpy()))
            return self._in_torch(rows.long())
        # Libraries often turn the bytes into floats, and may make them read-only.
        rows = np.require(rows, np.uint8, ["C", "W"])
        floats = np.empty((len(rows), size_of(self.layout)), np.float32)
        _expand(rows, self._places, self._units, self._plain, floats)
        return floats

    def _in_torch(self, rows: Any) -> Any:
        torch, source = sys.modules["torch"], self._source
        zeros, scales = torch.as_tensor(self._units, device=rows.device)
        scaled = ((rows - zeros) / scales).clamp(-1, 1)
        planes = {name: source[name].of(scaled) for name in self.layout}

        def numbers(first: int, count: int) -> Any:
            return torch.arange(first, first + count, device=rows.device)

        sizes = source["seats"].of(rows)[..., source["seats"].columns.index("pile_size"), None]
        heights, ends = numbers(0, source["piles"].size), sizes.cumsum(dim=1)
        in_pile = (heights >= ends - sizes) & (heights < ends)
        is_tile = source["piles"].of(rows)[..., None] == numbers(1, TILES)
        planes["piles"] = (in_pile.float() @ is_tile.float()).clamp(max=1)
        digits = source["placed"].of(rows)[:, None] // 3 ** numbers(0, len(DIGITS))[:, None] % 3
        planes["placed"] = digits / 2
        planes["shown"] = (source["shown"].of(rows)[..., None] == numbers(1, TILES)).float()
        if "discard_hints" in planes:
            hints, is_held = planes["discard_hints"], source["rack"].of(rows)[..., None] > 0
            has_rank = is_held & (is_held.cumsum(dim=1) == numbers(1, hints.shape[1]))
            planes["discard_hints"] = (has_rank[..., None] * hints[:, None]).sum(dim=2)
        return torch.cat([plane.flatten(1) for plane in planes.values()], dim=1)


def kernels_can_read(tensor: Any) -> bool:
    """Whether a kernel can read it: it is in the processor's memory, and no trace is being made."""
    torch = sys.modules["torch"]
    return bool(tensor.is_cpu) and not torch.compiler.is_compiling()


def movers(layout: Layout, observations: Any) -> Any:
    """A discard passes the turn on, so each move's seat follows from the discards since."""
    mover, players = (
        layout[plane].of(observations)[..., layout[plane].columns.index(column), None]
        for plane, column in (("turn", "mover"), ("rules", "players"))
    )
    discards = layout["move_codes"].of(observations) == MOVE_CODES["discard"].offset
    since = discards.sum(-1)[..., None] - discards.cumsum(-1) + discards
    return (mover - since) % players
