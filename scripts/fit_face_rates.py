"""Measure the factors with which Classic's agents read the piles, and write their table.

Each rate is a Poisson regression on the signs, over the discards of `medium` against itself.
The table is part of `hard` and of the nets' inputs, so a released one must never change.
"""

from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack

import okey_agents
from okey_agents.heuristics.lookahead import face_factors
from okey_agents.heuristics.lookahead.face_rates import SIGNS, Signs, gather_signs
from okey_env.classic.distance import new_reach
from okey_env.classic.play import measure_rack
from okey_env.core.chance import key_for
from okey_env.core.knowledge import unseen
from okey_env.core.state import Knowledge, Table, next_seat, rack_of
from okey_env.core.tiles import FACES, TILES
from okey_env.jit import entry
from okey_env.jit.structs import IntGrid, Ints, Rows, as_array, new_rows
from okey_env.rules import Rules
from okey_env.tables import Tables

HANDS = 6000
RIDGE = 20.0
HEADER = '''"""Made by `scripts/fit_face_rates.py`: each sign's factors, as natural logarithms."""

# Drawn, offered and wanted: each at the start of a hand, and late in it.
LOG_FACTORS = {
'''


@entry
def describe(
    tables: Rows[Table], which: Ints, known: Rows[Knowledge], signs: Rows[Signs], masks: IntGrid
) -> None:
    reach = new_reach()
    for row in range(len(which)):
        table, hidden = tables[which[row]], unseen(known[row])
        gather_signs(known[row].public, hidden, signs[row])
        following = next_seat(table.public, table.public.seat)
        measure_rack(table.public, following, rack_of(table, following), reach)
        masks[row, 0], masks[row, 1] = hidden
        masks[row, 2], masks[row, 3] = known[row].rack_once, reach.wanted


def bits(masks):
    return (masks[..., None] >> np.arange(TILES) & 1).astype(np.int8)


def observe(tables, which):
    """The signs at these tables, the unseen and held tiles, and the truth about them."""
    signs, masks = new_rows(Signs, len(which)), np.zeros((len(which), 4), np.int64)
    describe(tables.rows, which, tables.know(which), signs, masks)
    once, twice, held, wanted = bits(masks.T)
    stock = as_array(tables.rows)["stock"][which]
    undrawn = np.arange(stock.shape[1]) < tables.column("stock")[which, None]
    in_stock = ((stock[..., None] == np.arange(TILES)) & undrawn[..., None]).sum(1)
    return as_array(signs), once + twice, held, in_stock, wanted


def play():
    """The columns of `observe` before every discard, and the next discard of the seat's left."""
    rules = Rules.preset("classic")
    tables, medium = Tables(rules, HANDS), okey_agents.load("medium", rules)
    tables.deal(tables.everyone(), key_for("train", 0) % 2**62 + tables.everyone())
    discards, moments = np.full((HANDS, rules.max_turns + rules.players), -1), []
    while len(which := tables.playing()):
        drawn = which[tables.column("drawn")[which]]
        seats, numbers = tables.column("seat")[drawn], tables.column("number")[drawn]
        moments.append((drawn, numbers, *observe(tables, drawn)))
        tables.step(which, medium.decide(tables.know(which)))
        tops = tables.column("piles")[drawn, seats, tables.column("pile_sizes")[drawn, seats] - 1]
        discards[drawn, numbers] = np.where(tables.column("number")[drawn] > numbers, tops, -1)
    hands, numbers, *columns = map(np.concatenate, zip(*moments, strict=True))
    return *columns, discards[hands, numbers + rules.players - 1]


def fit(signs, exposure, counts):
    rows, faces = np.nonzero(exposure[:, :FACES])
    exposure, counts, late = exposure[rows, faces], counts[rows, faces], signs["lateness"][rows]
    shown = hstack(
        [csr_array((each[rows] >> faces & 1)[:, None].astype(bool)) for each in signs["faces"].T],
        format="csr",
        dtype=float,
    )
    shares = np.stack([1 - late, late], axis=1)
    # Scaling each factor by how often its sign shows lets the optimiser converge in few steps.
    scale = 1 / np.sqrt(shown.T @ (shares**2 * exposure[:, None]) + RIDGE)

    def loss(scaled):
        factors = scaled.reshape(-1, 2) * scale
        logs = (shown @ factors * shares).sum(axis=1)
        expected = exposure * np.exp(logs)
        gradient = shown.T @ (shares * (expected - counts)[:, None]) + RIDGE * factors
        value = expected.sum() - counts @ logs + RIDGE / 2 * (factors**2).sum()
        return value, (gradient * scale).ravel()

    found = minimize(loss, np.zeros(scale.size), jac=True, method="L-BFGS-B", tol=1e-7)
    return found.x.reshape(-1, 2) * scale


def main():
    signs, hidden, held, in_stock, wanted, offered = play()
    share = hidden / hidden.sum(axis=1, keepdims=True)
    factors = np.hstack(
        [
            fit(signs[::4], (share * in_stock.sum(axis=1, keepdims=True))[::4], in_stock[::4]),
            fit(signs, share * (offered >= 0)[:, None], offered[:, None] == np.arange(TILES)),
            fit(signs, held, wanted),
        ]
    )
    lines = (
        f'    "{sign}": {tuple(row)},\n'
        for sign, row in zip(SIGNS, (factors.round(2) + 0).tolist(), strict=True)
    )
    Path(face_factors.__file__).write_text(f"{HEADER}{''.join(lines)}}}\n")


if __name__ == "__main__":
    main()
