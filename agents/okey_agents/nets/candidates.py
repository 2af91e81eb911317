"""A policy net that describes each legal action, and scores them all with the same weights."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import nn

from okey_agents.nets.gathering import gather_candidates
from okey_env.core.moves import TAKE
from okey_env.core.tiles import COLOURS, NUMBERS, OKEY, TILES
from okey_env.encoding import Encoding
from okey_env.encoding.layout import Layout, size_of, units_of
from okey_env.encoding.v2.expansion import kernels_can_read
from okey_env.errors import OkeyError
from okey_env.jit.structs import Array

_NOTHING = -1
_NEXT, _LEFT = 1, 3
_CONTEXT = ("seats", "turn", "openings", "laying", "rack_hints")
# Steps in colour and in number to the faces that can share a meld with a tile, or nearly.
_NEAR = [(0, step) for step in range(-2, 3)] + [(step, 0) for step in range(1, COLOURS)]
_FURTHER = [(0, -3), (0, 3)] + [(colour, step) for colour in range(1, COLOURS) for step in (-1, 1)]


class CandidateNet(nn.Module):
    """A candidate is its row of hints and the faces around its tile, so all colours learn at once.

    There is a candidate for each action, and one more for taking each tile.
    """

    reads_moves = False
    columns: torch.Tensor
    row_steps: torch.Tensor
    tiles: torch.Tensor
    gains: torch.Tensor
    shifts: torch.Tensor

    def __init__(self, encoding: Encoding, width: int = 32, layers: int = 2) -> None:
        super().__init__()
        self._layout, self._actions = encoding.layout, encoding.action_count
        (columns, row_steps), constants = _columns(encoding), _constants(encoding)
        context = plane_columns(encoding.layout, _CONTEXT)
        if not encoding.hints:
            context = np.append(context, encoding.layout["rack"].offset + OKEY)
        # Centred and widened, since most entries then lie between 0 and 1.
        (zeros, scales), present = units_of(encoding.layout), columns != _NOTHING
        tables = {
            "columns": columns.clip(min=0),
            "row_steps": row_steps,
            "tiles": _tiles(encoding).clip(min=0),
            "gains": 4 / scales[columns] * present,
            "shifts": np.hstack([-(4 * zeros[columns] / scales[columns] + 1) * present, constants]),
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.from_numpy(table), persistent=False)
        self._has_packed_rows = bool(row_steps.any())
        self.context_inputs = Scaled(encoding.layout, context)
        self.context = perceptron(len(context), width, 1, width)
        self.candidate = nn.Linear(columns.shape[1] + constants.shape[1], width)
        self.score = perceptron(width, width, layers - 1, 1)

    def forward(self, observation: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        is_compiled = observation.dtype == torch.uint8 and kernels_can_read(observation)
        gather = self._compiled if is_compiled else self._gathered
        rows, actions, features = gather(observation, mask)
        shared = self.situation(observation).index_select(0, rows)
        scores = self.score(self.candidate(features).add_(shared).relu_())
        return torch.zeros_like(mask, dtype=scores.dtype).index_put_(
            (rows, actions), scores.squeeze(1)
        )

    def situation(self, observation: torch.Tensor) -> torch.Tensor:
        """What all the candidates of a decision share."""
        shared: torch.Tensor = self.context(self.context_inputs(observation))
        return shared

    def _gathered(self, observation: torch.Tensor, mask: torch.Tensor) -> Sequence[torch.Tensor]:
        """Each legal action's row, its number and its features, on any device."""
        rows, actions = mask.nonzero(as_tuple=True)
        on_offer = self._on_offer(observation)
        candidates = torch.where(actions == TAKE, self._actions + on_offer[rows], actions)
        places = self.columns.index_select(0, candidates).add_(rows[:, None] * observation.shape[1])
        if self._has_packed_rows:
            is_held = self._layout["rack"].of(observation) > 0
            earlier = (is_held.cumsum(dim=1) - is_held.long())[rows, self.tiles[candidates]]
            places.addcmul_(self.row_steps.index_select(0, candidates), earlier[:, None])
        features, gains = (each.index_select(0, candidates) for each in (self.shifts, self.gains))
        features[:, : places.shape[1]].addcmul_(observation.take(places), gains)
        return rows, actions, features

    def _compiled(self, observation: torch.Tensor, mask: torch.Tensor) -> Sequence[torch.Tensor]:
        """The same, several times faster."""
        shapes = (len(mask), size_of(self._layout)), (len(mask), self._actions)
        if (observation.shape, mask.shape) != shapes:
            raise OkeyError("the observations or the masks are not of this net's encoding")
        rows, masks = observation.contiguous().numpy(), mask.bool().contiguous().numpy()
        count, shown = int(np.count_nonzero(masks)), self._layout["shown"]
        owners, features = np.empty((2, count), np.int64), torch.empty(count, self.shifts.shape[1])
        gather_candidates(
            rows,
            masks.view(np.int8),
            self._layout["rack"].offset,
            shown.place_of("offered"),
            self.tiles.numpy(),
            self.columns.numpy(),
            self.row_steps.numpy(),
            self.gains.numpy(),
            self.shifts.numpy(),
            owners,
            features.numpy(),
        )
        return *torch.from_numpy(owners), features

    def _on_offer(self, observation: torch.Tensor) -> torch.Tensor:
        """The top of the pile on the left, which at a table of two is the next seat's."""
        if shown := self._layout.get("shown"):
            return observation[:, shown.place_of("offered")].long() - 1
        piles, seats = (self._layout[name].of(observation) for name in ("piles", "seats"))
        has_left = seats[:, _LEFT, self._layout["seats"].columns.index("present"), None] > 0
        return torch.where(has_left, piles[:, _LEFT], piles[:, _NEXT]).max(dim=1).indices


class Scaled(nn.Module):
    """Some entries of each row, as floats that mostly lie between -1 and 1."""

    columns: torch.Tensor
    zeros: torch.Tensor
    scales: torch.Tensor

    def __init__(self, layout: Layout, columns: Array) -> None:
        super().__init__()
        zeros, scales = units_of(layout)
        tables = {"columns": columns, "zeros": zeros[columns], "scales": scales[columns]}
        for name, table in tables.items():
            self.register_buffer(name, torch.from_numpy(table), persistent=False)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return rows.index_select(1, self.columns).float().sub_(self.zeros).div_(self.scales)


def perceptron(inputs: int, width: int, layers: int, outputs: int) -> nn.Sequential:
    sizes, net = [inputs] + [width] * layers, nn.Sequential()
    for size in sizes[:-1]:
        net.extend([nn.Linear(size, width), nn.ReLU(inplace=True)])
    return net.append(nn.Linear(sizes[-1], outputs))


def plane_columns(layout: Layout, names: Iterable[str]) -> Array:
    """Where those of the planes that the layout has lie in a flat row."""
    everything = np.arange(size_of(layout))
    found = [everything[layout[name].slice] for name in names if name in layout]
    return np.concatenate([everything[:0], *found])


def _tiles(encoding: Encoding) -> Array:
    """Each candidate's tile. For a new meld it is the lowest face."""
    tiles = np.full(encoding.action_count + TILES, _NOTHING)
    tiles[encoding.action_count :] = np.arange(TILES)
    for name, plane in encoding.action_layout.items():
        if name in ("discard", "finish", "pair", "okey_pair", "set"):
            tiles[plane.slice] = np.indices(plane.shape)[0].ravel()
        elif name == "run":
            colour, start, _ = np.indices(plane.shape)
            tiles[plane.slice] = (colour * NUMBERS + start).ravel()
    return tiles


def _around(tiles: Array, offset: int, steps: list[tuple[int, int]]) -> Array:
    """The columns of the faces at these steps from each tile, in the plane at `offset`."""
    colour_steps, number_steps = np.array(steps).T
    colours, numbers = np.divmod(tiles[:, None], NUMBERS)
    colours, numbers = (colours + colour_steps) % COLOURS, numbers + number_steps
    exists = (tiles[:, None] >= 0) & (tiles[:, None] < OKEY) & (numbers >= 0) & (numbers < NUMBERS)
    return np.where(exists, offset + colours * NUMBERS + numbers, _NOTHING)


def _columns(encoding: Encoding) -> tuple[Array, Array]:
    """For each candidate, the columns of the observation that describe it.

    Where only held tiles have rows of hints, a column also moves by a step for each earlier one.
    """
    layout, actions, tiles = encoding.layout, encoding.action_layout, _tiles(encoding)
    if not encoding.hints:
        melded = ("table", "placed") if "melds" in layout else ()
        others = [layout[name].offset for name in melded if name in layout]
        blocks = [_around(tiles, layout["rack"].offset, _NEAR + _FURTHER)]
        columns = np.hstack(blocks + [_around(tiles, offset, _NEAR) for offset in others])
        return columns, np.zeros_like(columns)
    blocks = [_around(tiles, layout[name].offset, _NEAR) for name in ("rack", "unseen")]
    described = {
        "take_hints": [slice(encoding.action_count, None)],
        "discard_hints": [actions["discard"].slice, actions["finish"].slice],
        "plan_hints": [actions["plan"].slice] if "plan" in actions else [],
    }
    discards = layout["discard_hints"]
    is_packed = discards.shape[0] < TILES
    for name, owners in described.items():
        if owners:
            rows = plane_columns(layout, [name]).reshape(layout[name].shape)
            blocks.append(np.full((len(tiles), rows.shape[-1]), _NOTHING))
            for candidates in owners:
                blocks[-1][candidates] = rows[0] if is_packed and name == discards.name else rows
    columns = np.hstack(blocks)
    moves = is_packed & np.isin(columns, plane_columns(layout, [discards.name]))
    return columns, moves * discards.shape[1]


def _constants(encoding: Encoding) -> Array:
    """Each candidate's kind of action, its tile's number, and the okeys that it spends."""
    tiles, kinds = _tiles(encoding), []
    okeys = (tiles == OKEY).astype(float)
    for name, plane in encoding.action_layout.items():
        actions = np.arange(encoding.action_count)[plane.slice]
        if name == "take":
            kinds.append(np.arange(encoding.action_count, len(tiles)))
        else:
            kinds += list(actions[:, None]) if name == "plan" else [actions]
        if name in ("run", "set"):
            forms = np.indices(plane.shape)[-1].ravel() + 1
            okeys[actions] = 3 - np.bitwise_count(forms)
    numbers = np.where((tiles >= 0) & (tiles < OKEY), (tiles % NUMBERS - 6) / 4, 0)
    flags = [np.isin(np.arange(len(tiles)), kind) for kind in kinds]
    return np.column_stack([*flags, numbers, okeys]).astype(np.float32)
