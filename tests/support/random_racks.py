"""Seeded racks, far richer in melds and okeys than dealt ones."""

from okey_env.core.tiles import NO_TILE, Tiles
from oracle_racks import FACES, OKEY, plus

BY_INDEX = (*FACES, OKEY)


def index(tile):
    return BY_INDEX.index(tile) if tile else NO_TILE


def masks(rack):
    held = [{tile for tile in rack if rack.count(tile) >= copies} for copies in (1, 2)]
    return Tiles(*(sum(1 << index(tile) for tile in tiles) for tiles in held))


def crowded_faces(rng, at_least):
    """A few colours and neighbouring numbers, so that melds overlap. 13 and 1 are neighbours."""
    while True:
        colours, first = rng.sample(range(4), rng.randint(1, 4)), rng.randrange(13)
        numbers = [(first + step) % 13 + 1 for step in range(rng.randint(3, 13))]
        if len(colours) * len(numbers) >= at_least:
            return [(colour, number) for colour in colours for number in numbers]


def random_rack(rng, size):
    """With no, one or two okeys. Three racks in four are crowded."""
    okeys = min(size, rng.randrange(3))
    faces = FACES if rng.random() < 0.25 else crowded_faces(rng, size // 2 + 1)
    return plus(rng.sample(2 * faces, size - okeys), [OKEY] * okeys)
