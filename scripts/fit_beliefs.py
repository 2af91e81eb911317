"""Fit the factors with which 101's agents guess the hidden racks, and write their table.

It is a logistic regression: of one unseen tile from a rack and one from the stock, which is which?
The table is part of features 2, so a released one must never change.
"""

from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import okey_agents
from okey_agents.features.v2 import belief_factors
from okey_agents.features.v2.beliefs import (
    NAMES,
    NO_STAGE,
    STAGES,
    gather_clues,
    new_clues,
    stage_of,
)
from okey_env.core.chance import key_for, mix, pick
from okey_env.core.deal import new_bag, shuffle
from okey_env.core.state import Table, known_of, rack_of
from okey_env.core.tiles import has, without
from okey_env.jit import entry
from okey_env.jit.structs import IntGrid, Ints, Rows
from okey_env.rules import Rules
from okey_env.tables import Tables

HANDS = 5000
PLAYERS = [(agent, rules) for agent in ("medium", "champion-1") for rules in ("101", "cezali")]
RIDGE = 2.0
HEADER = '''"""Made by `scripts/fit_beliefs.py`: each clue's factors, as natural logarithms."""

# For a seat that has not opened, early and late; that opened with runs; and with pairs.
LOG_FACTORS = {
'''


@entry
def contrast(tables: Rows[Table], which: Ints, key: int, rows: IntGrid) -> None:
    """A row is a random seat's stage, and then its tile's clues less those of a stock's tile."""
    clues, bag = new_clues(), new_bag()
    for row in range(len(which)):
        table, luck = tables[which[row]], mix(key, row)
        public = table.public
        seat = pick(luck, public.rules.players)
        unknown = shuffle(without(rack_of(table, seat), known_of(public, seat)), mix(luck, 1), bag)
        rows[row, 0] = stage_of(public, seat) if unknown and public.stock else NO_STAGE
        if rows[row, 0] != NO_STAGE:
            gather_clues(public, seat, clues)
            held, undrawn = bag.tiles[0], table.stock[pick(mix(luck, 2), public.stock)]
            for clue in range(len(clues.masks)):
                mask = clues.masks[clue]
                rows[row, 1 + clue] = int(has(mask, held)) - int(has(mask, undrawn))


def play(seed, hands):
    found = []
    for place, (spec, preset) in enumerate(PLAYERS):
        rules, key = Rules.preset(preset), key_for("train", 100 * seed + place) % 2**62
        tables, agent = Tables(rules, hands), okey_agents.load(spec, rules)
        tables.deal(tables.everyone(), key + tables.everyone())
        while len(which := tables.playing()):
            rows = np.zeros((len(which), 1 + len(NAMES)), np.int64)
            contrast(tables.rows, which, key + len(found), rows)
            found.append(rows.astype(np.int8))
            tables.step(which, agent.decide(tables.know(which)))
    rows = np.concatenate(found)
    return [rows[rows[:, 0] == stage, 1:].astype(float) for stage in range(STAGES)]


def fit(gaps):
    def loss(weights):
        odds = gaps @ weights
        penalty = RIDGE * weights @ weights / 2
        return np.logaddexp(0, -odds).sum() + penalty, RIDGE * weights - expit(-odds) @ gaps

    return minimize(loss, np.zeros(len(NAMES)), jac=True, method="L-BFGS-B").x


def main():
    weights = [fit(gaps) for gaps in play(0, HANDS)]
    lines = [
        f'    "{name}": ({", ".join(f"{each:.2f}" for each in row)}),\n'
        for name, row in zip(NAMES, np.transpose(weights), strict=True)
    ]
    Path(belief_factors.__file__).write_text(HEADER + "".join(lines) + "}\n")


if __name__ == "__main__":
    main()
