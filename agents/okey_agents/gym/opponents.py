"""The agents in the other seats of one-seat tables, each table's with a seed of its own."""

from collections.abc import Sequence

import numpy as np

from okey_agents.arena import CALLER, Arena, other_seats
from okey_agents.protocol import Player
from okey_agents.spec import AgentLike, Kind, parse, parse_all
from okey_env.core.chance import key_for
from okey_env.jit.structs import Ints
from okey_env.tables import Tables


class Opponents:
    """One agent plays for all tables, but for a `py:` spec, which is given its seed when loaded."""

    def __init__(
        self, tables: Tables, opponents: AgentLike | Sequence[AgentLike], partner: AgentLike | None
    ) -> None:
        own_side = None if partner is None else parse(partner)
        line_up = other_seats(tables.rules, parse_all(opponents), own_side)
        self._tables, self._specs = tables, list(dict.fromkeys(line_up))
        self._players: list[Player] = []
        # By table: the player that each spec is there.
        self._places = np.empty((len(tables), len(self._specs)), np.int64)
        order = [self._specs.index(spec) for spec in line_up]
        self._own = [each for each, spec in enumerate(self._specs) if spec.kind is Kind.PYTHON]
        try:
            for each, spec in enumerate(self._specs):
                copies = len(tables) if each in self._own else 1
                self._places[:, each] = len(self._players) + np.arange(copies)
                self._players.extend(spec.player(tables.rules) for _ in range(copies))
        except BaseException:
            self.close()
            raise
        ring = np.column_stack([np.full(len(tables), CALLER), self._places[:, order]])
        # By the caller's seat and the table.
        self._seatings = np.stack([np.roll(ring, seat, axis=1) for seat in range(ring.shape[1])])
        self.arena = Arena(tables, self._players, ring)
        self.arena.keys = np.zeros(len(tables), np.int64)

    def seed(self, table: int, random: np.random.Generator) -> None:
        """From the environment's generator, which is another stream than the deals'."""
        seed = int(random.integers(1 << 31))
        self.arena.keys[table] = key_for("agent", seed)
        for each in self._own:
            place = self._places[table, each]
            self._players[place].close()
            self._players[place] = self._specs[each].player(self._tables.rules, seed)

    def seat(self, which: Ints | int, seats: Ints | int) -> None:
        """Leave these seats to the caller, with the line-up after them."""
        self.arena.seating[which] = self._seatings[seats, which]

    def close(self) -> None:
        for player in self._players:
            player.close()
