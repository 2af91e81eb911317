"""Version 3: the rows of version 2, adjusted for extreme values of some options."""

from okey_agents.features.candidates import Candidate
from okey_agents.features.v1 import okey101_row as v1
from okey_agents.features.v2 import classic, okey101
from okey_agents.features.v2.okey101_faces import Faces
from okey_agents.features.v2.okey101_match import MatchGains
from okey_agents.features.v2.okey101_rules import House
from okey_agents.features.v2.okey101_stakes import Stakes
from okey_env.core.state import Knowledge, new_knowledge
from okey_env.jit import clear_struct, copy_struct, kernel, shared
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Float32, FloatGrid, Rows, Scratch, Struct

# Above this, most racks do better to collect pairs, or to try to lay everything at once.
HIGH_THRESHOLD = 131
_HIGHEST = 251  # all thresholds from here on are alike, since hardly any rack is worth so much
MOST_SHOW_POINTS = 2  # a net has met no more, and they change nothing about the best play
_MOST_SHORT = 3.0  # in that input's own units


class HighThreshold(Struct):
    """Some inputs again, so that a net can give them other weights. Zero under a lower one."""

    applies: Float32
    height: Float32
    unopened: v1.Unopened
    runs: Float32
    pairs: Float32
    none_opened: Float32
    stock: Float32
    size: Float32
    points: Float32
    okeys: Float32
    idle_points: Float32
    twin_unseen: Float32


class Row(Struct):
    """Of 101. Classic's is that of version 2."""

    base: v1.Row
    house: House
    stakes: Stakes
    faces: Faces
    gains: MatchGains
    high: HighThreshold


_as_row = inside(Row)


@kernel
def _describe_high_threshold(threshold: int, base: v1.Row, high: HighThreshold) -> None:
    base.unopened.short = min(base.unopened.short, _MOST_SHORT)
    high.applies = 1
    high.height = (min(threshold, _HIGHEST) - HIGH_THRESHOLD) / (_HIGHEST - HIGH_THRESHOLD)
    copy_struct(high.unopened, base.unopened)
    high.runs, high.pairs = base.stance.runs, base.stance.pairs
    high.none_opened, high.stock = base.stance.none_opened, base.stance.stock
    high.size, high.points, high.okeys = base.size, base.points, base.okeys
    high.idle_points, high.twin_unseen = base.laid.idle_points, base.danger.twin_unseen


@kernel
def _cut_stock(knowledge: Knowledge, shown: Knowledge) -> None:
    """A hand ends at `max_turns` as it does with the stock, so show the draws that it leaves.

    A take uses up a turn too, so until it is made its rows count one draw too many.
    """
    copy_struct(shown, knowledge)
    public = shown.public
    draws = public.rules.max_turns - public.number - public.drawn
    if draws < public.stock:
        public.stock, public.rules.indicator_drawable = draws, False
    public.rules.last_discard &= draws > public.stock


@shared
def list_classic(
    knowledge: Knowledge,
    for_match: bool,
    given: int,
    rows: FloatGrid,
    turns: Rows[Candidate],
    at: int,
    scratch: Scratch,
) -> tuple[int, int]:
    shown = new_knowledge()
    _cut_stock(knowledge, shown)
    shown.public.rules.show_points = min(shown.public.rules.show_points, MOST_SHOW_POINTS)
    return classic.list_seat(shown, for_match, given, rows, turns, at, scratch)


@shared
def list_101(
    knowledge: Knowledge,
    for_match: bool,
    given: int,
    rows: FloatGrid,
    turns: Rows[Candidate],
    at: int,
    scratch: Scratch,
) -> tuple[int, int]:
    shown = new_knowledge()
    _cut_stock(knowledge, shown)
    end, forced = okey101.list_seat(shown, for_match, given, rows, turns, at, scratch)
    for place in range(at, end):
        row, threshold = _as_row(rows[place]), shown.public.rules.threshold
        clear_struct(row.high)
        if threshold > HIGH_THRESHOLD:
            _describe_high_threshold(threshold, row.base, row.high)
    return end, forced
