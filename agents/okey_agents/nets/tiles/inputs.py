"""The tile net's inputs, on any device."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from okey_agents.nets.tiles import gathering
from okey_agents.nets.tiles.planes import (
    HELD,
    OFFERED,
    PLANES,
    RUN_OUTS,
    SET_OUTS,
    Counts,
    operations,
    tile_counts,
    whole_counts,
)
from okey_env.core.state import MAX_SEATS
from okey_env.core.tiles import ALL_FACES, ALL_TILES, NUMBER, OKEY, THIRTEENS, TILES
from okey_env.encoding import Encoding
from okey_env.encoding.layout import Layout, units_of
from okey_env.encoding.v2.expansion import kernels_can_read
from okey_env.errors import OkeyError
from okey_env.jit.structs import Array, Rows, as_array, new_rows

ROLES = 3  # of a tile that has a row: held, on offer, or lacking for a meld
_patterns, _meld_faces = operations(lambda function: function)

_WHOLE_PLANES = ("openings", "laying", "rack_hints", "take_hints", "plan_hints")
_COLUMNS = {"seats": ("showed", "rack_size", "pile_size", "total"), "turn": ("drawn", "stock")}
# The first and the last few of these matter far more than their share of the range.
_STEPS = {
    ("turn", "stock"): (0, 1, 2, 3, 4, 6, 8, 12),
    ("seats", "rack_size"): (1, 2, 4),
    ("rack_hints", "distance"): (0, 1, 2, 3),
    ("rack_hints", "value_over"): (107, 117, 127),
    ("rack_hints", "pairs_over"): (126, 127),
    ("shown", "must_use"): (0,),
}


class Inputs(NamedTuple):
    """`tiles` has a row for each tile that matters, by observation and then by face."""

    tiles: Tensor
    owners: Tensor  # each row's observation
    faces: Tensor
    roles: Tensor
    whole: Tensor  # a row for each observation


class TileInputs(nn.Module):
    """Its tables are buffers, so that they follow the net to its device."""

    def __init__(self, encoding: Encoding, with_outs: bool) -> None:
        super().__init__()
        if encoding.version != 2:
            raise OkeyError("it needs encoding = 2")
        layout, self._size = encoding.layout, encoding.size
        ace_high = encoding.rules.game == "classic" and encoding.rules.ace_high
        self._places = _places(layout, ace_high, with_outs)
        self._at = {
            name: int(as_array(self._places)[name][0]) for name in gathering.Places.__annotations__
        }
        by_tile, self._whole = tile_counts(ace_high), whole_counts()
        hints = layout.get("discard_hints")
        gains = 2 / units_of(layout)[1][hints.slice][: hints.shape[1]] if hints else np.zeros(0)
        self._by_tile = by_tile._replace(gains=np.append(by_tile.gains, gains).astype(np.float32))
        self._constants, columns = _constants(), _whole_columns(layout)
        self.with_outs = with_outs
        self.hint_inputs = slice(by_tile.gains.size, -self._constants.shape[1])
        self.tile_size = len(self._by_tile.gains) + self._constants.shape[1]
        self.whole_size = len(self._whole.gains) + columns.shape[1]
        tables = {"columns": columns, "constants": self._constants}
        tables |= {"placed": gathering.PLACED, "next_holds": gathering.NEXT_HOLDS}
        for name, counts in (("tile", self._by_tile), ("whole", self._whole)):
            tables |= {f"{name}_{field}": table for field, table in counts._asdict().items()}
        for name, table in tables.items():
            self.register_buffer(name, torch.from_numpy(table), persistent=False)

    def forward(self, observation: Tensor) -> Inputs:
        if observation.shape[1:] != (self._size,):
            raise OkeyError("the observations are not of this net's encoding")
        read = self.compiled if kernels_can_read(observation) else self.in_torch
        *by_tile, counts = read(observation.to(torch.uint8))
        columns, zeros, gains, lowest, highest = self.get_buffer("columns")
        bytes_ = observation.index_select(1, columns.long()).to(gains.dtype)
        scaled = bytes_.sub_(zeros).mul_(gains).clamp_(lowest, highest)
        return Inputs(*by_tile, whole=torch.cat([counts, scaled], dim=1))  # type: ignore[misc]

    def compiled(self, observation: Tensor) -> tuple[Tensor, ...]:
        rows, places = observation.contiguous().numpy(), self._places
        planes = np.empty((len(rows), len(PLANES)), np.int64)
        count = gathering.read_planes(rows, places, planes)
        tiles, whole = (
            np.empty(shape, np.float32)
            for shape in ((count, self.tile_size), (len(rows), len(self._whole.gains)))
        )
        where = np.empty((3, count), np.int64)
        tables = (*self._by_tile, self._constants)
        gathering.describe_tiles(rows, places, planes, *tables, where, tiles)
        gathering.count_in_all(planes, *self._whole, whole)
        return tuple(map(torch.from_numpy, (tiles, *where, whole)))

    def in_torch(self, observation: Tensor) -> tuple[Tensor, ...]:
        """The same as `compiled`."""
        at, row = self._at, observation.long()
        planes, hints = self._planes(row, at)
        outs = (planes[:, RUN_OUTS] | planes[:, SET_OUTS]) & at["with_outs"]
        owners, faces = _flags(planes[:, HELD] | outs).nonzero(as_tuple=True)
        flags = _flags(planes).float()
        is_held, is_offered = (flags[owners, plane, faces].long() for plane in (HELD, OFFERED))
        counts = self._counted("tile", flags)[owners, faces]
        tiles = torch.cat([counts, hints[owners, faces]], dim=1) * self.get_buffer("tile_gains")
        tiles = torch.cat([tiles, self.get_buffer("constants")[faces]], dim=1)
        whole = self._counted("whole", flags)[:, 0] * self.get_buffer("whole_gains")
        return tiles, owners, faces, 2 - 2 * is_held + is_offered, whole

    def _counted(self, name: str, flags: Tensor) -> Tensor:
        planes, around = (self.get_buffer(f"{name}_{field}") for field in Counts._fields[:2])
        copies = flags[:, planes[0]] + flags[:, planes[1]]
        return torch.einsum("bif,tif->bti", copies, _flags(around).float())

    def _planes(self, row: Tensor, at: dict[str, int]) -> tuple[Tensor, Tensor]:
        """Each observation's planes, and its discard hints by face."""

        def part(name: str, rows: int, width: int = 1) -> Tensor:
            return row[:, at[name] : at[name] + rows * width].reshape(len(row), rows, width)

        rack, placed = part("rack", TILES)[..., 0], part("placed", TILES)[..., 0]
        hints = part("hints", at["hint_rows"], at["hint_width"])
        ranks = ((rack > 0).cumsum(dim=1) - 1).clamp(0, max(at["hint_rows"] - 1, 0))
        hints = hints.gather(1, ranks[..., None].expand(-1, -1, at["hint_width"]))
        hints = hints * (rack > 0)[..., None]
        spare = _mask(hints[..., :1].sum(dim=2) > 0)

        ends = part("pile_sizes", MAX_SEATS, at["seat_width"])[..., 0].cumsum(dim=1)
        heights = torch.arange(at["pile_room"], device=row.device)
        seats = (heights[:, None] >= ends[:, None]).sum(dim=2)
        places = 64 * seats + part("piles", at["pile_room"])[..., 0] % 64
        piles = row.new_zeros(len(row), 64 * (MAX_SEATS + 1))
        piles = piles.scatter_add_(1, places, torch.ones_like(places)).view(len(row), -1, 64)
        piles = piles[:, :MAX_SEATS, 1 : TILES + 1]
        left = (row[:, at["players"], None] - 1).clamp(0, MAX_SEATS - 1)
        by_seat = _mask(piles > 0)

        known = rack + self.get_buffer("placed")[placed] - placed % 3 + piles.sum(dim=1)
        known = known + _flags(_bit(row[:, at["indicator"]]))
        unseen, both_unseen = _mask(known < 2), _mask(known < 1)
        offered = _bit(row[:, at["offered"]]) * (row[:, at["drawn"]] == 0)
        held, doubled = _mask(rack > 0) | offered, _mask(rack > 1) | _mask(rack > 0) & offered
        of_melds = _meld_faces(*part("melds", at["meld_rows"], 3).unbind(2))
        planes = (
            *(held, doubled, offered, spare, unseen, both_unseen),
            *(by_seat[:, 0], by_seat[:, 1], by_seat.gather(1, left)[:, 0]),
            _mask(self.get_buffer("next_holds")[placed] > 0),
            *(_mask(_flags(faces).any(dim=1)) for faces in of_melds),
            *_patterns(held, doubled, spare, unseen, both_unseen, at["run_starts"]),
            torch.zeros_like(held),
        )
        return torch.stack(planes, dim=1), hints


def _flags(masks: Tensor) -> Tensor:
    return masks[..., None] & 1 << torch.arange(TILES, device=masks.device) != 0


def _mask(flags: Tensor) -> Tensor:
    return (flags * (1 << torch.arange(TILES, device=flags.device))).sum(dim=-1)


def _bit(byte: Tensor) -> Tensor:
    return (torch.ones_like(byte) << (byte & 63) >> 1) & ALL_TILES


def _places(layout: Layout, ace_high: bool, with_outs: bool) -> Rows[gathering.Places]:
    at = (places := new_rows(gathering.Places, 1))[0]
    at.rack, at.placed, at.piles = (layout[name].offset for name in ("rack", "placed", "piles"))
    at.pile_room, at.seat_width = layout["piles"].size, layout["seats"].shape[1]
    at.pile_sizes = layout["seats"].place_of("pile_size")
    at.drawn = layout["turn"].place_of("drawn")
    at.indicator, at.offered = (layout["shown"].place_of(name) for name in ("indicator", "offered"))
    at.players = layout["rules"].place_of("players")
    if melds := layout.get("melds"):
        at.melds, at.meld_rows = melds.offset, melds.shape[0]
    if hints := layout.get("discard_hints"):
        at.hints, (at.hint_rows, at.hint_width) = hints.offset, hints.shape
    at.run_starts = ALL_FACES & ~THIRTEENS & ~(0 if ace_high else THIRTEENS >> 1)
    at.with_outs = ALL_TILES * with_outs
    return places


def _constants() -> Array:
    """For each face: its number, how far that is from an end, and whether it is the okey."""
    is_okey, inside = np.arange(TILES) == OKEY, np.minimum(NUMBER - 1, 13 - NUMBER).clip(0, 3)
    columns = (NUMBER - 7) / 4 * ~is_okey, inside / 2 - 1, 3 * is_okey
    return np.column_stack(columns).astype(np.float32)


def _whole_columns(layout: Layout) -> Array:
    """For each input that is one byte: its column, its zero, its gain and its two bounds."""
    zeros, scales = units_of(layout)

    def columns(plane: str, name: str) -> range:
        if plane not in layout or name not in layout[plane].columns:
            return range(0)
        return range(
            layout[plane].place_of(name), layout[plane].slice.stop, layout[plane].shape[-1]
        )

    named = {plane: layout[plane].columns for plane in _WHOLE_PLANES if plane in layout} | _COLUMNS
    plain = [at for plane, names in named.items() for name in names for at in columns(plane, name)]
    inputs = [(at, zeros[at], 2 / scales[at], -4, 4) for at in plain]
    for (plane, name), steps in _STEPS.items():
        inputs += [(at, step + 1, -1, 0, 1) for at in columns(plane, name) for step in steps]
    return np.array(inputs, np.float32).T.copy()
