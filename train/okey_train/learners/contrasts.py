"""How much better one candidate turned out than another of the same decision.

Both are played for one round on the true racks and the same stock. Most of a hand's luck is then
the same for both, so their difference is far less noisy than either's return.
"""

from typing import NamedTuple

import numpy as np

from okey_agents.compiled.bot import Bot, new_table, new_turn
from okey_agents.features.candidates import Candidate, Candidates
from okey_agents.master import search_parts
from okey_agents.nets.choice import play_candidate
from okey_agents.nets.value import ValueAgent
from okey_agents.search.rollouts import rollout
from okey_env.core.state import Table
from okey_env.jit import copy_struct, entry
from okey_env.jit.structs import Array, Floats, Ints, Rows, Scratch, as_rows, scratch
from okey_env.objectives import points_scale
from okey_env.tables import Tables

# In units of the net's output: a candidate this far behind is compared 1/e as often.
_REACH = 0.06


class Contrasts(NamedTuple):
    features: Array  # by pair, and then the two candidates' rows
    gaps: Floats  # the first one's value less the second's, in units of the net's output


@entry
def _roll_out(
    bots: Rows[Bot],
    tables: Rows[Table],
    which: Ints,
    candidates: Rows[Candidate],
    key: int,
    outcomes: Floats,
    scratch: Scratch,
) -> None:
    table, turn = new_table(), new_turn()
    for row in range(len(which)):
        copy_struct(table, tables[which[row]])
        turn.length = 0
        play_candidate(bots[0], table, candidates[row], turn, scratch)
        copy_struct(table, tables[which[row]])
        outcomes[row] = rollout(bots[0], table, turn, key, scratch) - candidates[row].certain


class Contraster:
    """It sets a decision's first candidate against up to `others`, all drawn by their values."""

    def __init__(self, agent: ValueAgent, others: int, random: np.random.Generator) -> None:
        self._bot, self._scale = (
            agent.bot | search_parts(agent.rules.game),
            points_scale(agent.rules),
        )
        self._others, self._random = others, random
        width = agent.features.width
        self._found = [Contrasts(np.zeros((0, 2, width), np.float32), np.zeros(0, np.float32))]

    def add(self, tables: Tables, which: Ints, candidates: Candidates, values: Floats) -> None:
        sizes = candidates.sizes
        owners, starts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes) - sizes
        drawn = values + _REACH * self._scale * self._random.gumbel(size=len(values))
        rows, ranks = np.lexsort((-drawn, owners)), np.arange(len(values)) - starts[owners]
        is_played = (ranks <= self._others) & (sizes[owners] > 1)
        rows, ranks = rows[is_played], ranks[is_played]
        outcomes, turns = (
            np.empty(len(rows), np.float32),
            as_rows(Candidate, candidates.turns[rows]),
        )
        key = int(self._random.integers(2**63))
        _roll_out(self._bot.rows, tables.rows, which[owners[rows]], turns, key, outcomes, scratch())
        seconds = np.flatnonzero(ranks)
        pairs = np.column_stack([seconds - ranks[seconds], seconds])
        gaps = (outcomes[pairs[:, 0]] - outcomes[pairs[:, 1]]) / np.float32(self._scale)
        self._found.append(Contrasts(candidates.features[rows[pairs]], gaps))

    def all(self) -> Contrasts:
        return Contrasts(*map(np.concatenate, zip(*self._found, strict=True)))
