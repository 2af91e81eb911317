"""Seeded positions, far richer in melds and okeys than dealt ones."""

from oracle_racks import FACES, OKEY, Notation, minus, plus, shapes
from positions import position
from random_racks import crowded_faces, random_rack
from rule_mixes import random_rules


def _random_melds(rng, bag, pairs):
    """Up to five melds out of the bag, and what is left of it."""
    melds = []
    for _ in range(rng.randrange(6)):
        held = [shape for shape in shapes(False) if len(shape) <= 4 and minus(bag, shape)]
        is_pair = (pairs and rng.random() < 0.4) or not held
        tiles = [rng.choice(bag)] * 2 if is_pair else list(rng.choice(held))
        kind = "pair" if is_pair else "set" if tiles[0][1] == tiles[1][1] else "run"
        for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
            tiles[rng.randrange(len(tiles))] = OKEY
        if kind != "run":
            tiles.sort()
        if (pairs or not is_pair) and (rest := minus(bag, tiles)):
            melds.append((kind, tiles))
            bag = rest
    return melds, bag


def random_101_position(rng, most_tiles=10):
    """The start of a turn, with a rack that is small enough to search to the end."""
    options = random_rules(rng, "101", max_turns=200, threshold=rng.choice([1, 15, 25, 34, 51]))
    faces = crowded_faces(rng, 14)
    text = Notation(rng.choice(faces))
    bag = minus(plus(2 * faces, [OKEY, OKEY]), [text.indicator])
    opened = rng.choice([None, "runs", "pairs"])
    pairs = options["players"] > 2 and rng.random() < 0.5
    melds, bag = _random_melds(rng, bag, pairs)
    owners = [0, 1] if opened == "runs" else [1]
    size = min(len(bag), rng.randint(2, most_tiles))
    # Okeys are far likelier than other tiles to be in the rack, or to be on offer.
    order = sorted(bag, key=lambda tile: rng.random() / (3 if tile == OKEY else 1))
    if OKEY in order[:size] and rng.random() < 0.25:
        order.remove(OKEY)
        order.insert(size - 1, OKEY)
    return position(
        options,
        indicator=text.word(text.indicator),
        rack=text.write(order[: size - 1]),
        left=text.word(order[size - 1]),
        table=[
            f"{2 if kind == 'pair' else rng.choice(owners)}: {kind} {text.write(tiles)}"
            for kind, tiles in melds
        ],
        opened=opened,
    )


def random_classic_position(rng):
    """The starter's first turn, often with the indicator's twin in its rack."""
    tiles = random_rack(rng, 15)
    singles = [face for face in FACES if tiles.count(face) == 1]
    absent = [face for face in FACES if face not in tiles]
    text = Notation(rng.choice(rng.choice([singles or absent, absent])))
    options = random_rules(rng, "classic")
    game = position(options, indicator=text.word(text.indicator), rack=text.write(tiles))
    game.tables[0].public.number = 0
    return game
