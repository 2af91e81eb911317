"""What Python may pass to an entry, what it gets back, and what it sees while it waits."""

import copy
import io
import pickle
import sys
from enum import IntEnum

import numpy as np
import pytest

from okey_env.core.chance import mix
from okey_env.core.tiles import Tiles
from okey_env.jit import entry, kernel
from okey_env.jit.addresses import address_here
from okey_env.jit.progress import Progress
from okey_env.jit.structs import IntGrid, Struct, new


class Counter(Struct):
    value: int


class Other(Struct):
    value: float


@entry
def scaled(number: int, factor: float, is_negated: bool) -> float:
    return -number * factor if is_negated else number * factor


@entry
def swapped(tiles: Tiles, grid: IntGrid, counter: Counter) -> Tiles:
    if len(grid) == 0:
        raise ValueError("no rows")
    counter.value += grid[1, 2]
    return Tiles(tiles[1], tiles[0])


@entry
def nested(number: int) -> tuple[Tiles, bool, tuple[float, int]]:
    return Tiles(number, 2), True, (0.5, 4)


@kernel
def inner() -> int:
    return 1


GRID = np.arange(6).reshape(2, 3)
THREE = IntEnum("Number", {"THREE": 3}).THREE


@pytest.mark.parametrize("three", [3, np.int8(3), np.uint64(3), THREE, 3.0])
@pytest.mark.parametrize("one", [1, True, np.True_, np.int16(1), np.float32(1)])
def test_any_kind_of_number_will_do(three, one):
    assert (scaled(three, one, one), scaled(one, three, not one)) == (-3, 3)


def test_arrays_and_structs_are_lent_and_tuples_come_back_with_their_names():
    counter, result = new(Counter), swapped(Tiles(1, np.int64(2)), GRID, new(Counter))
    assert type(result) is Tiles and result == (2, 1)
    assert nested(1) == ((1, 2), True, (0.5, 4)) and type(nested(1)[0]) is Tiles
    before = [sys.getrefcount(each) for each in (GRID, counter, GRID.dtype)]
    for _ in range(10):
        swapped(result, GRID, counter)
    assert counter.value == 50
    assert [sys.getrefcount(each) for each in (GRID, counter, GRID.dtype)] == before


@pytest.mark.parametrize(
    ("place", "wrong"),
    [
        (0, (1, 2, 3)),
        (0, ("1", 2)),
        (0, None),
        (1, GRID.astype(np.int32)),
        (1, GRID.astype(">i8")),
        (1, GRID.T),
        (1, GRID[0]),
        (1, GRID.tolist()),
        (1, np.frombuffer(GRID.tobytes(), np.int64).reshape(2, 3)),
        (2, new(Other)),
        (2, GRID),
    ],
)
def test_what_the_code_would_misread_is_refused(place, wrong):
    arguments = [Tiles(1, 2), GRID, new(Counter)]
    arguments[place] = wrong
    with pytest.raises(TypeError, match="swapped takes tiles, grid, counter"):
        swapped(*arguments)


def test_errors_reach_the_caller():
    with pytest.raises(ValueError, match="no rows"):
        swapped(Tiles(1, 2), GRID[:0], new(Counter))
    with pytest.raises(OverflowError):
        scaled(1 << 70, 1, False)
    with pytest.raises(TypeError, match="scaled takes"):
        scaled(1, 2)
    with pytest.raises(TypeError, match="only an @entry"):
        inner()
    with pytest.raises(TypeError, match="@shared"):
        address_here(inner)


def test_a_kernel_is_copied_and_pickled_by_its_name():
    assert pickle.loads(pickle.dumps(mix)) is mix is copy.deepcopy(mix)


def test_a_terminal_is_shown_a_line_that_grows_and_is_then_erased():
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    with Progress("rules", 2, terminal) as progress:
        progress.advance()
        progress.advance()
    first, second, last = filter(None, terminal.getvalue().split("\r"))
    assert 0 < first.count("#") < second.count("#") and "compiling" in first
    assert last == " " * len(second) and "\n" not in terminal.getvalue()
