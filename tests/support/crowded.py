"""Views of 101 in which the planner has most to choose from: dense racks and full tables."""

import random
from collections import Counter

from okey_env import OkeyError, View

TILES = [f"{colour}{number}" for colour in "RYBK" for number in range(1, 14)]


def _meld(rng):
    if rng.random() < 0.75:
        colour, low = rng.choice("RYBK"), rng.randint(1, 11)
        return "run", [f"{colour}{low + step}" for step in range(3)]
    number = rng.randint(1, 13)
    return "set", [f"{colour}{number}" for colour in rng.sample("RYBK", 3)]


def crowded_position(rng):
    """Seat 1 is offered a tile. The indicator is K12, so no K13 is in play."""
    left = Counter(dict.fromkeys([*TILES[:-2], "O"], 2))
    own_melds, low = rng.choice([0, 0, 1, 3]), rng.randint(1, 7)
    middle = [tile for tile in TILES[:-2] if low <= int(tile[1:]) <= low + 5]
    tiles = ["O"] * rng.randint(0, 2) + rng.sample(middle + rng.sample(TILES[:-2], 8), 22)
    tiles = list((Counter(tiles[: 22 - 3 * own_melds]) & left).elements())
    left.subtract(tiles)
    rng.shuffle(tiles)
    melds = []
    for seat in [1] * own_melds + [0, 2, 3] * 5:
        for kind, meld in (_meld(rng) for _ in range(50)):
            if left["O"] and rng.random() < 0.1:
                meld[1] = "O"
            if Counter(meld) <= left:
                left.subtract(meld)
                melds.append({"seat": seat, "kind": kind, "tiles": " ".join(meld)})
                break
    return {
        "rules": {"game": "101", "threshold": rng.choice([51, 101, 150])},
        "seat": 1,
        "indicator": "K12",
        "stock": 20,
        "rack": " ".join(tiles[1:]),
        "piles": [tiles[0], "", "", ""],
        "melds": melds,
    }


def crowded_views(count):
    rng = random.Random(0)
    while count:
        try:
            yield View.from_dict(crowded_position(rng))
            count -= 1
        except OkeyError:
            continue
