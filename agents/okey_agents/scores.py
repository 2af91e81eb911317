"""Finished hands as edges, which is what agents play for."""

import numpy as np

from okey_env.core.records import Array
from okey_env.tables import Tables


def edges_of(tables: Tables) -> Array:
    """By table and seat: its own points less the mean of its opponents', more being better."""
    rules = tables.rules
    seats = np.arange(rules.players)
    sides = seats % 2 if rules.teams else seats
    opponents = sides[:, None] != sides
    scores = tables.column("scores")[:, : rules.players] * (
        1.0 if rules.game == "classic" else -1.0
    )
    return np.asarray(scores - scores @ opponents / opponents.sum(axis=0))
