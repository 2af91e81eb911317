"""Values of whole turns, by playing one round on deals sampled from a seat's knowledge.

Every turn meets the same deals and the same next draw. The other seats play as the bot's baseline,
and the net judges the position once the seat has drawn again.
"""

import math
from typing import Annotated

from okey_agents.compiled.bot import (
    NO_VALUE,
    Bot,
    Turn,
    call_baseline,
    call_choose,
    complete_turn,
    new_turn,
)
from okey_agents.features.v2.match_odds import match_worth
from okey_agents.nets.choosing import (
    new_valued_candidates,
    next_best,
    reach_choice,
    value_candidates,
)
from okey_agents.search.sampling import new_arrears, sample_deal
from okey_env.core.calls import call_apply
from okey_env.core.chance import mix
from okey_env.core.knowledge import know, knowledge_key
from okey_env.core.loops import play_action
from okey_env.core.moves import DRAW, new_plan
from okey_env.core.state import PLAYING, Knowledge, Table, new_knowledge, new_table
from okey_env.jit import clear_struct, copy_struct, count, kernel, on_stack, shared
from okey_env.jit.addresses import read_clock
from okey_env.jit.structs import Rows, Scratch, Struct
from okey_env.objectives import edge_of, scale_of

MOST_ROOTS = 12
_MOST_FROM_NET = 5
# How far off the net's difference between two turns is taken to be, in units of its output.
_NET_ERROR = 0.015
# The net can be far wrong, so it moves a measured value by at most this many standard errors.
_MOST_PULL = 2.0
# A turn is dropped once it is this many standard errors behind.
_HOPELESS = 2.5
UNLIMITED = 1 << 60  # rollouts, for a bot with a deadline
# In play, an action that the net puts further behind than this, in units of its output, is out.
_CLOSE = 0.1
_DEALS_AT_ONCE = 4  # between two looks at the clock
_LEAST_DEALS = 24  # before any turn is dropped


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


@shared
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


@kernel
def _seconds_left(bot: Bot) -> float:
    return bot.due - read_clock(bot.clock) if bot.clock else math.inf


@kernel
def _bring_up_the_draw(table: Table) -> None:
    """The seat's first draw is the stock's bottom tile, however many the others have drawn."""
    bottom, top = int(table.public.rules.indicator_drawable), table.public.stock - 1
    if top > bottom:
        table.stock[top], table.stock[bottom] = table.stock[bottom], table.stock[top]


@kernel
def _net_value(bot: Bot, knowledge: Knowledge, scratch: Scratch) -> float:
    valued, value = new_valued_candidates(), -math.inf
    value_candidates(bot, knowledge, valued, scratch)
    for row in range(valued.count):
        value = max(value, valued.values[row])
    return value


@kernel
def rollout(bot: Bot, table: Table, turn: Turn, key: int, scratch: Scratch) -> float:
    """The edge of the seat to move, one round after this turn."""
    public, mover, plan = table.public, new_knowledge(), new_plan()
    seat, number, has_drawn = public.seat, public.number, turn.moves[turn.length - 1] == DRAW
    if has_drawn:
        _bring_up_the_draw(table)
    for step in range(turn.length):
        call_apply(bot.apply, table, turn.moves[step])
    while public.end == PLAYING:
        know(table, public.seat, mover)
        if public.seat != seat:
            action = call_baseline(bot.baseline, mover, key, scratch)
        elif public.drawn and public.number > number:
            return _net_value(bot, mover, scratch)
        else:
            action = call_choose(bot.choose_quickly, bot, mover, key, scratch)
            if action == DRAW and not has_drawn:
                _bring_up_the_draw(table)
        play_action(bot.plan_of, bot.apply, table, action, plan, scratch)
    return match_worth(public, seat) if bot.for_match else edge_of(public, seat)


@kernel
def _play_deal(bot: Bot, deal: Table, key: int, roots: RootTurns, scratch: Scratch) -> int:
    """Return the rollouts that this took."""
    table, first, played = new_table(), 0.0, 0
    for place in range(roots.count):
        root = roots.of[place]
        if not root.is_dropped:
            copy_struct(table, deal)
            outcome = rollout(bot, table, root.turn, key, scratch)
            first = first if place else outcome
            root.deals, played = root.deals + 1, played + 1
            root.gaps += outcome - first
            root.squares += (outcome - first) ** 2
    roots.outcomes += first
    return played


@shared
def value_roots(
    bot: Bot, seat: Knowledge, key: int, rollouts: int, roots: RootTurns, scratch: Scratch
) -> None:
    """Fill in each turn's value and error, with so many rollouts or until time is short."""
    deal, arrears, luck, left = (
        new_table(),
        new_arrears(),
        knowledge_key(seat, key),
        _seconds_left(bot),
    )
    clear_struct(arrears)
    roots.outcomes, reserve = 0.0, 0.0
    for place in range(roots.count):
        # A turn of several moves may hold another decision, which needs time too.
        reserve = left / 2 if roots.of[place].turn.length > 1 else reserve
    while rollouts > 0:
        for _ in range(_DEALS_AT_ONCE):
            sample_deal(bot, seat, mix(luck, roots.of[0].deals), arrears, deal, scratch)
            rollouts -= _play_deal(bot, deal, luck, roots, scratch)
        estimate(roots, scale_of(seat.public.rules))
        before, left = left, _seconds_left(bot)
        is_late = left <= 0 or left < reserve + 2 * (before - left)
        if is_late or (roots.of[0].deals >= _LEAST_DEALS and drop_hopeless(roots) == 1):
            return


@kernel
def search_close_roots(
    bot: Bot, seat: Knowledge, key: int, roots: RootTurns, scratch: Scratch
) -> None:
    """They are none if the bot has no rollouts or no time. A single one is not valued."""
    roots.count = 0
    if bot.rollouts and _seconds_left(bot) > 0:
        list_roots(bot, seat, key, _CLOSE * scale_of(seat.public.rules), roots, scratch)
    if roots.count > 1:
        value_roots(bot, seat, key, bot.rollouts, roots, scratch)


@shared
def choose_by_search(bot: Bot, knowledge: Knowledge, key: int, scratch: Scratch) -> int:
    roots = new_roots()
    search_close_roots(bot, knowledge, key, roots, scratch)
    if roots.count == 0:
        return call_choose(bot.choose_quickly, bot, knowledge, key, scratch)
    return roots.of[next_best_root(roots, 0)].action
