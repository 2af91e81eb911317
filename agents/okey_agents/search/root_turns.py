"""The turns that a search compares, and what it has measured of each."""

import math
from typing import Annotated

from okey_agents.compiled.bot import NO_VALUE, Bot, Turn, complete_turn, new_turn
from okey_agents.nets.choosing import new_valued_candidates, next_best, reach_choice
from okey_env.core.state import Knowledge, new_knowledge, new_table
from okey_env.jit import clear_struct, copy_struct, count, kernel, on_stack
from okey_env.jit.structs import Rows, Scratch, Struct

MOST_ROOTS = 12
_MOST_FROM_NET = 5
# How far off the net's difference between two turns is taken to be, in units of its output.
_NET_ERROR = 0.015
# The net can be far wrong, so it moves a measured value by at most this many standard errors.
_MOST_PULL = 2.0
# A turn is dropped once it is this many standard errors behind.
_HOPELESS = 2.5


class RootTurn(Struct):
    turn: Turn
    action: int  # its first
    prior: float  # the net's value, or NO_VALUE
    leaning: float  # what a style adds to its value
    # Of its outcomes less the first turn's on the same deals: their count, sum and sum of squares.
    deals: int
    gaps: float
    squares: float
    error: float  # the standard error of its value, beside the first turn's
    is_kept: bool  # sampled to the end, however bad
    is_dropped: bool


class RootTurns(Struct):
    """The first is the net's choice, and the others are measured against it."""

    count: int
    outcomes: float  # the sum of the first one's
    of: Annotated[Rows[RootTurn], RootTurn, MOST_ROOTS]


new_roots = on_stack(RootTurns)


@kernel
def add_root(roots: RootTurns, action: int, prior: float, leaning: float) -> RootTurn:
    root = roots.of[roots.count]
    roots.count += 1
    clear_struct(root)
    root.action, root.prior, root.leaning = action, prior, leaning
    return root


@kernel
def list_roots(
    bot: Bot, seat: Knowledge, key: int, within: float, roots: RootTurns, scratch: Scratch
) -> None:
    """The net's best few actions that are within so many points of its choice, each completed."""
    start, begun, valued = new_table(), new_turn(), new_valued_candidates()
    reach_choice(bot, seat, start, begun, new_knowledge(), valued, scratch)
    roots.count, listed, least = 0, 0, -math.inf
    while roots.count < _MOST_FROM_NET and count(listed) < valued.count:
        row = next_best(valued, listed)
        action, score, value = valued.turns[row].action, valued.scores[row], valued.values[row]
        for other in range(valued.count):
            listed |= int(valued.turns[other].action == action) << other
        if score > least and not valued.turns[row].throws_back:
            least = max(least, score - within)
            add_root(roots, action, value, score - value)
    if roots.count == 0:
        add_root(roots, valued.forced, NO_VALUE, 0.0)
    table = new_table()
    for place in range(roots.count):
        root = roots.of[place]
        copy_struct(table, start)
        copy_struct(root.turn, begun)
        complete_turn(bot, bot.choose_quickly, table, root.action, key, root.turn, scratch)
        # A move that is beyond doubt is its own action.
        root.action = begun.moves[0] if begun.length else root.action


@kernel
def estimate(roots: RootTurns, scale: float) -> None:
    """Weigh each measured difference against the net's, by their variances."""
    first, doubt = roots.of[0], (_NET_ERROR * scale) ** 2
    base = roots.outcomes / first.deals if math.isnan(first.prior) else first.prior
    first.turn.value = base + first.leaning
    for place in range(1, roots.count):
        root = roots.of[place]
        gap = root.gaps / root.deals
        # A few deals that all agree do not prove that the rest would.
        variance = (root.squares / root.deals - gap * gap + 30 * doubt) / root.deals
        value = base + gap
        if not math.isnan(root.prior):
            # Where the outcomes scatter most, the net was measured to be furthest off too.
            trust = (doubt + variance) / (doubt + 2 * variance)
            pull, most = (1 - trust) * (root.prior - value), _MOST_PULL * math.sqrt(variance)
            value, variance = value + min(max(pull, -most), most), trust * variance
        root.turn.value, root.error = value + root.leaning, math.sqrt(variance)


@kernel
def next_best_root(roots: RootTurns, listed: int) -> int:
    """Of those whose bits are not set."""
    best = -1
    for place in range(roots.count):
        is_better = best < 0 or roots.of[place].turn.value > roots.of[best].turn.value
        best = place if is_better and not listed >> place & 1 else best
    return best


@kernel
def drop_hopeless(roots: RootTurns) -> int:
    """Return how many are left."""
    best, left = roots.of[next_best_root(roots, 0)].turn.value, 1
    for place in range(1, roots.count):
        root = roots.of[place]
        root.is_dropped = not root.is_kept and root.turn.value + _HOPELESS * root.error < best
        left += not root.is_dropped
    return left
