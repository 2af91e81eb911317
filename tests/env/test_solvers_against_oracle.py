"""Each compiled solver against brute force, on seeded racks with up to two okeys."""

from itertools import product

import pytest

import oracle_racks as oracle
from okey_env.classic.distance import Reach, measure
from okey_env.classic.scoring import leftover
from okey_env.jit.structs import new
from okey_env.okey101.value import most_pairs
from okey_env.solvers import best_melds, nearest_finish
from oracle_racks import FACES, OKEY, minus, plus, real
from random_racks import BY_INDEX, index, masks, random_rack

both_aces = pytest.mark.parametrize("ace_high", [False, True])


def faces_of(mask):
    return {face for face in FACES if int(mask) >> index(face) & 1}


def named(groups):
    return [tuple(BY_INDEX[tile] for tile in group) for group in groups]


def measured(rack, ace_high, twin):
    reach = new(Reach)
    measure(masks(rack), ace_high, index(twin), reach)
    return reach


def classic_rack(rng, size):
    """A rack, and in one case of four a twin that it has shown."""
    rack = random_rack(rng, size)
    return rack, rng.choice(real(rack)) if rng.random() < 0.25 else None


def drawable(faces, rack):
    return {face for face in faces if face != OKEY and rack.count(face) < 2}


@both_aces
def test_best_melds_come_from_the_rack_and_have_the_highest_value(cases, ace_high):
    for rng in cases(60):
        rack = random_rack(rng, rng.randint(0, 15) if ace_high else rng.choice([5, 13, 21, 22]))
        value, melds = best_melds(masks(rack), ace_high)
        assert value == oracle.best_value(rack, ace_high), rack
        assert value == sum(oracle.meld_value(meld, ace_high) for meld in named(melds)), rack
        assert minus(rack, sum(named(melds), ())) is not None, rack


def test_most_pairs_with_and_without_a_lone_twin(cases):
    for rng in cases(300):
        rack = random_rack(rng, rng.randint(3, 22))
        twin = rng.choice([None, rng.choice(real(rack)), rng.choice(FACES)])
        assert most_pairs(masks(rack), index(twin)) == oracle.most_pairs(rack, twin), (rack, twin)


@both_aces
def test_counted_leftover(cases, ace_high):
    for rng in cases(150):
        rack, indicator = random_rack(rng, 14), rng.choice(FACES)
        least = oracle.least_leftover(rack, oracle.Notation(indicator).okey_face[1], ace_high)
        assert leftover(masks(rack), ace_high, index(indicator)) == least, (rack, indicator)


@both_aces
def test_distance_of_15_tiles_and_the_discards_that_keep_it(cases, ace_high):
    for rng in cases(25):
        rack, twin = classic_rack(rng, 15)
        after = {tile: oracle.distance(minus(rack, [tile]), ace_high, twin) for tile in rack}
        reach = measured(rack, ace_high, twin)
        assert reach.distance == min(after.values()), (rack, twin)
        if reach.distance:
            spare = {tile for tile in real(rack) if after[tile] == reach.distance}
            assert faces_of(reach.spare) == spare, (rack, twin)


@both_aces
def test_the_tiles_that_lower_the_distance_after_a_discard(cases, ace_high):
    for rng in cases(10):
        rack, twin = classic_rack(rng, 15)
        before = measured(rack, ace_high, twin)
        if not before.distance:
            continue
        discard = rng.choice(sorted(faces_of(before.spare)))
        rest = minus(rack, [discard])
        lowering = oracle.lowering_tiles(rest, ace_high, twin)
        assert lowering, "a finish that needs a third copy of a tile is no finish"
        for found in (before.outs[index(discard)], measured(rest, ace_high, twin).wanted):
            assert drawable(faces_of(found), rest) == lowering - {OKEY}, (rack, discard, twin)


def grow_into_a_finish(groups, ace_high):
    """Whether each group can be filled up to a meld of its own, with 14 tiles in all."""
    if len(groups) <= 7 and all(len(group) <= 2 and len(set(real(group))) <= 1 for group in groups):
        return True
    sizes = [
        {
            len(shape)
            for shape in oracle.shapes(ace_high)
            if len(shape) >= len(group) and minus(shape, real(group)) is not None
        }
        for group in groups
    ]
    return any(sum(chosen) == 14 or sum(chosen) <= 11 for chosen in product(*sizes))


@both_aces
def test_groups_are_the_parts_of_one_nearest_finish(cases, ace_high):
    for rng in cases(100):
        rack = random_rack(rng, rng.choice([14, 15]))
        distance, groups = nearest_finish(masks(rack), ace_high)
        groups, loose = named(groups), len(rack) - 14 + distance
        assert distance == oracle.distance(rack, ace_high), rack
        assert plus((), sum(groups, ())) == rack
        if loose:
            assert len(groups.pop()) == loose, rack
        assert grow_into_a_finish(groups, ace_high), (rack, groups)
        if not distance and len(groups) < 7:
            assert all(oracle.meld_value(group, ace_high) for group in groups), (rack, groups)
