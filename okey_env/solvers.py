"""The compiled solvers' answers as groups of tiles, for showing to people."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from okey_env.classic.distance import Reach, measure
from okey_env.core.tiles import COLOURS, FACES, NO_TILE, NUMBERS, OKEY, Tiles
from okey_env.jit.structs import new, scratch
from okey_env.notation.tiles import listed
from okey_env.okey101.value import LONGEST_RUN, best_value, most_pairs

__all__ = ["best_melds", "most_pairs", "nearest_finish"]

_HIGH_ACE = NUMBERS  # as a place in a run, counted from 0


def _heap(rack: Counter[int]) -> Tiles:
    return Tiles(*(sum(1 << tile for tile, held in rack.items() if held >= n) for n in (1, 2)))


def _frames(ace_high: bool) -> Iterator[list[int]]:
    """The faces of every run of up to five and of every set; a high 1 is always last."""
    for length in range(LONGEST_RUN, 2, -1):
        for first in range(0, FACES, NUMBERS):
            for low in range(NUMBERS + ace_high - length + 1):
                yield [first + place % NUMBERS for place in range(low, low + length)]
        for number in range(NUMBERS):
            for colours in combinations(range(COLOURS), length):
                yield [NUMBERS * colour + number for colour in colours]


def _fillings(frame: list[int], rack: Counter[int]) -> Iterator[list[int]]:
    """The melds on these faces that the rack can lay."""
    is_set = frame[1] - frame[0] >= NUMBERS
    for wild in range(rack[OKEY] + 1):
        for replaced in combinations(frame, wild):
            meld = [OKEY if face in replaced else face for face in frame]
            if all(rack[tile] for tile in meld):
                yield sorted(meld) if is_set else meld


def _worth(frame: list[int]) -> int:
    return sum(face % NUMBERS + 1 for face in frame)


def _low_melds(rack: Counter[int]) -> tuple[int, list[list[int]]]:
    """Read the melds off the compiled solver: one belongs if the rest makes up the best value."""
    best = left = best_value(_heap(rack), scratch())
    melds = []
    for frame in _frames(ace_high=False):
        for meld in 2 * list(_fillings(frame, rack)):
            rest = rack - Counter(meld)
            if Counter(meld) <= rack and _worth(frame) + best_value(_heap(rest), scratch()) == left:
                rack, left = rest, left - _worth(frame)
                melds.append(meld)
    return best, melds


def _best_melds(rack: Counter[int], high_runs: list[list[int]]) -> tuple[int, list[list[int]]]:
    best = _low_melds(rack)
    for index, frame in enumerate(high_runs):
        for meld in _fillings(frame, rack):
            value, melds = _best_melds(rack - Counter(meld), high_runs[index:])
            if value + _worth(frame) > best[0]:
                best = value + _worth(frame), [meld, *melds]
    return best


def best_melds(rack: Tiles, ace_high: bool) -> tuple[int, list[list[int]]]:
    """The highest total value in runs and sets, and those melds. A 1 is worth 1 at either end."""
    high_runs = [frame for frame in _frames(ace_high) if frame[-1] < frame[0]]
    value, melds = _best_melds(Counter(listed(*rack)), high_runs)
    return value, sorted(melds, key=min)


def _in_order(part: list[int]) -> list[int]:
    """A part's faces from low to high, with a 1 that follows the 13 last."""
    is_high_ace = part[0] % NUMBERS == 0 and LONGEST_RUN <= part[-1] - part[0] < NUMBERS
    return [*part[1:], part[0]] if is_high_ace else part


def _with_okey(group: list[int], size: int) -> list[int]:
    """The group with an okey in a gap of its run, or else on an end that has room for it."""
    real = [place for place, tile in enumerate(group) if tile != OKEY]
    if size == 2 or not real or len({group[place] // NUMBERS for place in real}) > 1:
        return [*group, OKEY]
    start = group[real[0]]
    for place in real:
        if (group[place] - start) % NUMBERS > place - real[0]:
            return [*group[:place], OKEY, *group[place:]]
    top = start % NUMBERS + len(group) - real[0]
    return [*group, OKEY] if top < _HIGH_ACE else [OKEY, *group]


def _missing(group: list[int], size: int) -> int:
    real = [tile for tile in group if tile != OKEY]
    is_run = len({tile // NUMBERS for tile in real}) == 1
    return max(size, (real[-1] - real[0]) % NUMBERS + 1 if is_run else 0) - len(group)


def _pair_groups(held: Counter[int]) -> list[list[int]]:
    faces = sorted((tile for tile in held if tile != OKEY), key=lambda tile: (-held[tile], tile))
    return [[tile] * held[tile] for tile in faces[:7]]


def nearest_finish(rack: Tiles, ace_high: bool) -> tuple[int, list[list[int]]]:
    """The distance of 14 or 15 tiles, and the groups of one nearest finish; loose tiles last."""
    reach, held = new(Reach), Counter(listed(*rack))
    measure(rack, ace_high, NO_TILE, reach)
    parts = [listed(int(part) & ((1 << FACES) - 1), 0) for part in reach.groups[::-1] if part]
    groups = [_in_order(part) for part in parts] if parts else _pair_groups(held)
    size = 3 if parts else 2
    if not parts and len(groups) < 7:
        groups.append([])
    for _ in range(min(held[OKEY], 14 - reach.kept)):
        short = [group for group in groups if _missing(group, size) > 0]
        # With no gap left, the okey lengthens a meld: a run, since a set may be full.
        roomy = [group for group in groups if len(group) < COLOURS] or [
            group for group in groups if group[1] - group[0] < NUMBERS or OKEY in group
        ]
        group = min(short, key=lambda each: _missing(each, size)) if short else roomy[0]
        group[:] = _with_okey(group, size)
    loose = sorted((held - Counter(tile for group in groups for tile in group)).elements())
    return int(reach.distance), [group for group in [*groups, loose] if group]
