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


def random_limited_position(rng, **limits):
    """The same, with a rack made to lengthen the table's runs, and to lay pairs."""
    threshold = rng.choice([1, 15, 25])
    options = random_rules(rng, "101", players=4, max_turns=200, threshold=threshold, **limits)
    text = Notation(rng.choice(FACES))
    bag = list(minus(plus(2 * FACES, [OKEY, OKEY]), [text.indicator]))

    def from_bag(faces):
        tiles = []
        for face in faces:
            is_wild = OKEY in bag and (face not in bag or rng.random() < 0.1)
            if is_wild or face in bag:
                tiles.append(bag.pop(bag.index(OKEY if is_wild else face)))
        return tiles

    opened = rng.choice([None, "runs", "runs", "pairs"])
    table, wanted, colours = [], [], rng.sample(range(4), 2)
    for _ in range(rng.randint(1, 2)):
        colour, low = rng.choice(colours), rng.randint(2, 10)
        if len(tiles := from_bag((colour, low + step) for step in range(3))) == 3:
            table.append(
                f"{rng.choice([0, 1]) if opened == 'runs' else 1}: run {text.write(tiles)}"
            )
        below, above = (rng.randrange((limits.get("layoff_cap") or 1) + 3) for _ in range(2))
        near = range(max(1, low - below), min(14, low + 3 + above))
        wanted += [(colour, n) for n in near if not low <= n < low + 3 or rng.random() < 0.2]
    if len(pair := from_bag([rng.choice(FACES)] * 2)) == 2:
        table.append(f"2: pair {text.write(sorted(pair))}")
    doubles = rng.randint(2, 4) if limits.get("extra_pairs") else rng.randrange(2)
    wanted = 2 * rng.sample(FACES, doubles) + wanted
    if not opened:
        wanted = [*rng.choice([shape for shape in shapes(False) if len(shape) == 3]), *wanted]
    tiles = from_bag(wanted[:10])
    tiles += rng.sample(bag, max(2 - len(tiles), rng.randrange(2)))
    rng.shuffle(tiles)
    return position(
        options,
        indicator=text.word(text.indicator),
        rack=text.write(tiles[1:]),
        left=text.word(tiles[0]),
        table=table,
        opened=opened,
    )


def random_set_position(rng, **options):
    """The same, with the okeys in sets or on offer, and a rack of those sets' numbers."""
    threshold = rng.choice([1, 15, 25, 40])
    rules = random_rules(rng, "101", max_turns=200, threshold=threshold, okey_swap=True, **options)
    text, numbers = Notation((0, 12)), rng.sample(range(5, 9), 2)
    bag = [(colour, number) for colour in range(4) for number in range(5, 9)] * 2
    opened, table, okeys = rng.choice([None, "runs", "runs", "pairs"]), [], 2
    for number in numbers:
        wild = rng.randint(0, okeys)
        tiles = [(colour, number) for colour in rng.sample(range(4), rng.choice([3, 3, 4]) - wild)]
        bag, okeys = list(minus(bag, tiles)), okeys - wild
        owner = rng.choice([0, 1]) if opened == "runs" else 1
        table.append(f"{owner}: set {text.write(plus(tiles, [OKEY] * wild))}")
    bag.sort(key=lambda tile: rng.random() / (3 if tile[1] in numbers else 1))
    tiles = [OKEY] * rng.randint(0, okeys) + bag[: rng.randint(2, 6)]
    tiles = tiles if rng.random() < 0.5 else tiles[::-1]
    return position(
        rules,
        indicator=text.word(text.indicator),
        rack=text.write(tiles[1:]),
        left=text.word(tiles[0]),
        table=table,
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
    game.rows[0].public.number = 0
    return game
