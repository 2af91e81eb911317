"""Fit the model by which totals give the chance to win a match, and print its figures.

They are part of features 2, so released ones must never change.
"""

import numpy as np
from scipy.optimize import minimize

import okey_agents
from okey_agents.features.v2.match_odds import Model, chance_by, new_ending
from okey_env.core.chance import key_for
from okey_env.core.state import Knowledge
from okey_env.jit import clear_struct, entry
from okey_env.jit.structs import Floats, Rows, as_array, as_rows
from okey_env.rules import Rules
from okey_env.tables import Tables

MATCHES = 1000
MOST_HANDS = 8  # Two seats of 101 may play on for ever, which must not swamp the rest.
ELIMINATE = {"at_limit": "eliminate"}
COUNTDOWN = {"hands": None, "start_points": 100}
KINDS = {
    "classic": [{"hands": 3}, {"start_points": 10}, {"start_points": 6} | ELIMINATE],
    "counted": [{"hands": 3}, COUNTDOWN, COUNTDOWN | ELIMINATE],
    "101": [{"hands": 3}, {"limit": 600}, {"limit": 101} | ELIMINATE, {"limit": 400} | ELIMINATE],
}


@entry
def chances_of(seats: Rows[Knowledge], model: Model, chances: Floats) -> None:
    before = new_ending()
    clear_struct(before)
    before.is_void = True
    for row in range(len(seats)):
        chances[row] = chance_by(model, seats[row].public, before, seats[row].seat)


def play(rules):
    """What the starter of each hand but the first knew, and whether it won its match."""
    tables, agent = Tables(rules, MATCHES, matches=True), okey_agents.load("medium", rules)
    starts = []
    tables.deal(going := tables.everyone(), key_for("train", 0) % 2**62 + going)
    while len(going):
        players = tables.column("seating")[going, tables.column("seat")[going]]
        starts.append((as_array(tables.know(going)).copy(), going, players))
        while len(which := tables.playing()):
            tables.step(which, agent.decide(tables.know(which)))
        tables.deal_next(going := tables.settle(going))
    seats, matches, players = map(np.concatenate, zip(*starts[1:MOST_HANDS], strict=True))
    return seats, as_array(tables.matches)["places"][matches, players] == 1


def fit(seats, won):
    def loss(logs):
        chances = np.empty(len(won), np.float32)
        chances_of(as_rows(Knowledge, seats), Model(0.0, *np.exp(logs).tolist()), chances)
        return -np.log(np.where(won, chances, 1 - chances).clip(1e-4), dtype=float).mean()

    fits = (minimize(loss, [start, start, 0], method="Nelder-Mead") for start in (0.5, 4))
    best = min(fits, key=lambda each: each.fun)
    return np.exp(best.x), best.fun


def main():
    for preset, kinds in KINDS.items():
        for teams in (False, True):
            played = [play(Rules.preset(preset).replace(teams=teams, **kind)) for kind in kinds]
            seats, won = map(np.concatenate, zip(*played, strict=True))
            figures, loss = fit(seats, won)
            share = won.mean()
            blind = -share * np.log(share) - (1 - share) * np.log(1 - share)
            print(
                f"{preset}, teams {teams}: {', '.join(f'{each:.3g}' for each in figures)}; "
                f"log-loss {loss:.3f}, and {blind:.3f} without the totals"
            )


if __name__ == "__main__":
    main()
