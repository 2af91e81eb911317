"""The fixed value function: A's expected edge, from a few features of each seat.

One small net gives each seat a strength and a bonus. A softmax of the strengths is each seat's
chance to finish, and a seat is worth its bonus and that share of a prize.
"""

import json
from functools import cache
from importlib import resources

import numpy as np

from okey_env.core.state import MAX_SEATS, Public, Table
from okey_env.jit import entry, kernel
from okey_env.jit.structs import FloatGrid, Floats, Rows, as_array
from okey_eval.luck.draws import FEATURES, Position
from okey_eval.play.seating import SIDE_A, Notes, side_of

FORMAT = 1
STRONGEST = 30.0  # as good as certain, and far from overflow
# With `counted`, a finish costs an opponent about this many times the usual 2 points.
_COUNTED_SCALE = 15.0


@kernel
def _edge_of_a(odds: Floats, bonuses: Floats, prize: float, public: Public, of_a: int) -> float:
    """Summed over the seats or teams that A could have, this is zero."""
    players, all_odds = public.rules.players, 1.0  # that nobody finishes
    for seat in range(players):
        all_odds += odds[seat]
    edge, seated = 0.0, False
    for seat in range(players):
        worth = bonuses[seat] + prize * odds[seat] / all_odds
        if side_of(public, of_a, seat) == SIDE_A:
            edge, seated = edge + worth, True
        else:
            edge -= worth if public.rules.teams else worth / (players - 1)
    return edge if seated else 0.0


@entry
def _add_edges(
    positions: Rows[Position],
    odds: FloatGrid,
    bonuses: FloatGrid,
    prize: float,
    tables: Rows[Table],
    notes: Rows[Notes],
) -> None:
    for row in range(len(positions)):
        position = positions[row]
        public, noted = tables[position.table].public, notes[position.table]
        edge = _edge_of_a(odds[row], bonuses[row], prize, public, noted.players_of_a)
        noted.luck += position.weight * edge


class ValueFunction:
    def __init__(self, game: str, counted: bool) -> None:
        stored = json.loads((resources.files(__package__) / f"weights-{game}.json").read_bytes())
        weights = {name: np.array(values, np.float32) for name, values in stored["weights"].items()}
        scale = _COUNTED_SCALE if counted else 1.0
        self._first, self._first_bias = weights["first"], weights["first_bias"]
        self._strength, self._bonus = weights["strength"], weights["bonus"] * scale
        self._prize = float(weights["prize"]) * scale

    def add_luck(self, positions: Rows[Position], tables: Rows[Table], notes: Rows[Notes]) -> None:
        """Add each described position's value, times its weight, to its table's luck."""
        features = as_array(positions)["features"].astype(np.float32).reshape(-1, FEATURES)
        hidden = features @ self._first
        hidden += self._first_bias
        np.maximum(hidden, 0, out=hidden)
        odds = np.exp(np.minimum(hidden @ self._strength, STRONGEST)).reshape(-1, MAX_SEATS)
        bonuses = (hidden @ self._bonus).reshape(-1, MAX_SEATS)
        _add_edges(positions, odds, bonuses, self._prize, tables, notes)


value_function = cache(ValueFunction)
