"""Values of whole turns, by playing one round on deals sampled from a seat's knowledge.

Every turn meets the same deals and the same next draw. The other seats play as the bot's baseline,
and the net judges the position once the seat has drawn again.
"""

import math

from okey_agents.compiled.bot import Bot, Turn, call_baseline, call_choose
from okey_agents.features.v2.match_odds import match_worth
from okey_agents.nets.choosing import new_valued_candidates, value_candidates
from okey_agents.search.root_turns import (
    RootTurns,
    drop_hopeless,
    estimate,
    list_roots,
    new_roots,
    next_best_root,
)
from okey_agents.search.sampling import new_arrears, sample_deal
from okey_env.core.calls import call_apply
from okey_env.core.chance import mix
from okey_env.core.knowledge import know, knowledge_key
from okey_env.core.loops import play_action
from okey_env.core.moves import DRAW, new_plan
from okey_env.core.state import PLAYING, Knowledge, Table, new_knowledge, new_table
from okey_env.jit import clear_struct, copy_struct, kernel, shared
from okey_env.jit.addresses import read_clock
from okey_env.jit.structs import Scratch
from okey_env.objectives import edge_of, scale_of

UNLIMITED = 1 << 60  # rollouts, for a bot with a deadline
# In play, an action that the net puts further behind than this, in units of its output, is out.
_CLOSE = 0.1
_DEALS_AT_ONCE = 4  # between two looks at the clock
_LEAST_DEALS = 24  # before any turn is dropped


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


@kernel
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
