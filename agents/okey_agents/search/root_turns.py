"""The turns that a search compares, and what it has measured of each."""

import math
from typing import Annotated

from okey_agents.compiled.bot import NO_VALUE, Bot, Turn, complete_turn, new_turn
from okey_agents.nets.choosing import new_weighed, next_best, reach_choice
from okey_env.core.state import Knowledge, new_knowledge, new_table
from okey_env.jit import clear_struct, copy_struct, count, kernel, on_stack
from okey_env.jit.structs import Rows, Scratch, Struct

MOST_LINES = 12
_MOST_FROM_NET = 5
# How far off the net's difference between two turns is taken to be, in units of its output.
_NET_ERROR = 0.015
# The net can be far wrong, so it moves a measured value by at most this many standard errors.
_MOST_PULL = 2.0
# A turn is dropped once it is this many standard errors behind.
_HOPELESS = 2.5


class Line(Struct):
    turn: Turn
    action: int  # its first
    prior: float  # the net's value, or NO_VALUE
    leaning: float  # what a style adds to its value
    # Of its outcomes less the first line's on the same deals: their count, sum and sum of squares.
    deals: int
    gaps: float
    squares: float
    error: float  # the standard error of its value, beside the first line's
    is_kept: bool  # sampled to the end, however bad
    is_dropped: bool


class Lines(Struct):
    """The first is the net's choice, and the others are measured against it."""

    count: int
    outcomes: float  # the sum of the first one's
    of: Annotated[Rows[Line], Line, MOST_LINES]


new_lines = on_stack(Lines)


@kernel
def add_line(lines: Lines, action: int, prior: float, leaning: float) -> Line:
    line = lines.of[lines.count]
    lines.count += 1
    clear_struct(line)
    line.action, line.prior, line.leaning = action, prior, leaning
    return line


@kernel
def list_lines(
    bot: Bot, seat: Knowledge, key: int, within: float, lines: Lines, scratch: Scratch
) -> None:
    """The net's best few actions that are within so many points of its choice, each completed."""
    start, begun, weighed = new_table(), new_turn(), new_weighed()
    reach_choice(bot, seat, start, begun, new_knowledge(), weighed, scratch)
    lines.count, listed, least = 0, 0, -math.inf
    while lines.count < _MOST_FROM_NET and count(listed) < weighed.count:
        row = next_best(weighed, listed)
        action, score, value = weighed.turns[row].action, weighed.scores[row], weighed.values[row]
        for other in range(weighed.count):
            listed |= int(weighed.turns[other].action == action) << other
        if score > least and not weighed.turns[row].throws_back:
            least = max(least, score - within)
            add_line(lines, action, value, score - value)
    if lines.count == 0:
        add_line(lines, weighed.forced, NO_VALUE, 0.0)
    table = new_table()
    for place in range(lines.count):
        line = lines.of[place]
        copy_struct(table, start)
        copy_struct(line.turn, begun)
        complete_turn(bot, bot.choose_quickly, table, line.action, key, line.turn, scratch)
        # A move that is beyond doubt is its own action.
        line.action = begun.moves[0] if begun.length else line.action


@kernel
def estimate(lines: Lines, scale: float) -> None:
    """Weigh each measured difference against the net's, by their variances."""
    first, doubt = lines.of[0], (_NET_ERROR * scale) ** 2
    base = lines.outcomes / first.deals if math.isnan(first.prior) else first.prior
    first.turn.value = base + first.leaning
    for place in range(1, lines.count):
        line = lines.of[place]
        gap = line.gaps / line.deals
        # A few deals that all agree do not prove that the rest would.
        variance = (line.squares / line.deals - gap * gap + 30 * doubt) / line.deals
        value = base + gap
        if not math.isnan(line.prior):
            # Where the outcomes scatter most, the net was measured to be furthest off too.
            trust = (doubt + variance) / (doubt + 2 * variance)
            pull, most = (1 - trust) * (line.prior - value), _MOST_PULL * math.sqrt(variance)
            value, variance = value + min(max(pull, -most), most), trust * variance
        line.turn.value, line.error = value + line.leaning, math.sqrt(variance)


@kernel
def next_best_line(lines: Lines, listed: int) -> int:
    """Of those whose bits are not set."""
    best = -1
    for place in range(lines.count):
        is_better = best < 0 or lines.of[place].turn.value > lines.of[best].turn.value
        best = place if is_better and not listed >> place & 1 else best
    return best


@kernel
def drop_hopeless(lines: Lines) -> int:
    """Return how many are left."""
    best, left = lines.of[next_best_line(lines, 0)].turn.value, 1
    for place in range(1, lines.count):
        line = lines.of[place]
        line.is_dropped = not line.is_kept and line.turn.value + _HOPELESS * line.error < best
        left += not line.is_dropped
    return left
