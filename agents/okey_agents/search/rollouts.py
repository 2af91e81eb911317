"""Values of whole turns, by playing one round on deals sampled from a seat's knowledge.

Every turn meets the same deals. The other seats play as the bot's baseline, and the net judges the
seat's next turn. Playing on from there was measured to add more noise than knowledge. The rollouts
are spent by successive halving (Karnin and others, 2013).
"""

import math

from okey_agents.compiled.bot import NO_VALUE, Bot, Turn, call_baseline, call_choose, seconds_left
from okey_agents.features.candidates import NOT_GIVEN
from okey_agents.features.v2.match_odds import match_worth
from okey_agents.nets.choosing import new_valued_candidates, value_candidates
from okey_agents.search.roots import RootTurns, list_roots, new_roots, next_best_root
from okey_agents.search.sampling import keep_in_step, new_arrears, sample_deal, turns_and_stock
from okey_env.core.actions import ACTIONS_101
from okey_env.core.calls import call_apply
from okey_env.core.chance import mix
from okey_env.core.knowledge import know, knowledge_key
from okey_env.core.loops import play_action
from okey_env.core.moves import DRAW, new_plan
from okey_env.core.state import PLAYING, Knowledge, Table, new_knowledge, new_table
from okey_env.jit import clear_struct, copy_struct, kernel, shared
from okey_env.jit.structs import Scratch
from okey_env.objectives import edge_of

UNLIMITED = 1 << 60  # rollouts, for a bot with a deadline
_ROLLOUTS_A_SECOND = 10_000  # a guess, which only sets how thorough such a bot is
_WIDEST = 32
# Later rollouts judge the next turn after its draw. That is truer, and takes three times as long.
_QUICK_ROLLOUTS = 350
# It stops so many deals before a deadline. The first long deal follows a quick one, so needs more.
_QUICK_MARGIN, _LONG_MARGIN = 2, 8
# The net can be far wrong, so it moves a measured value by at most this many standard errors.
_MOST_PULL = 2.0
# A turn is dropped once it is so many standard errors behind: the more work, the more patience.
_LEAST_PATIENCE, _MOST_PATIENCE = 1.7, 3.0
_LEAST_DEALS = 8  # before any turn is dropped


@kernel
def _work(rollouts: int, seconds: float) -> float:
    """About how many rollouts a search may make."""
    return max(seconds * _ROLLOUTS_A_SECOND if rollouts == UNLIMITED else rollouts, 16)


@kernel
def _estimate(roots: RootTurns, net_deals: float) -> None:
    """The mean of each turn's gaps, among which the net's own counts for so many."""
    first = roots.of[0]
    base = roots.outcomes / first.deals if math.isnan(first.prior) else first.prior
    first.turn.value = base + first.leaning
    for place in range(1, roots.count):
        root = roots.of[place]
        gap, deals = root.gaps / root.deals, root.deals + net_deals
        # A few deals that all agree do not prove that the rest would.
        scatter = root.squares - root.gaps * gap + (net_deals * root.doubt) ** 2
        root.error = math.sqrt(scatter) / deals
        if not math.isnan(root.prior):
            pull, most = (root.prior - base - gap) * net_deals / deals, _MOST_PULL * root.error
            gap += min(max(pull, -most), most)
        root.turn.value = base + gap + root.leaning


@kernel
def _drop_worst(roots: RootTurns, most: int, work: float) -> bool:
    """Keep the best so many that have hope. True if they all begin with the same action."""
    patience = min(max(math.sqrt(work) / 15.5, _LEAST_PATIENCE), _MOST_PATIENCE)
    best, listed, is_settled = roots.of[next_best_root(roots, 0)], 0, True
    for rank in range(roots.count):
        place = next_best_root(roots, listed)
        root, listed = roots.of[place], listed | 1 << place
        error = root.error if place else best.error
        is_hopeless = root.turn.value + patience * error < best.turn.value
        root.is_dropped = not root.is_kept and (rank >= most or is_hopeless)
        is_settled &= root.is_dropped or root.action == best.action
    return is_settled


@kernel
def _survivors(count: int, progress: float) -> int:
    """Each halving gets an equal share of the work, and the last leaves two."""
    # An export has only the natural logarithm.
    halvings = int(progress * math.ceil(math.log(count) / math.log(2) - 1e-9))
    return max(-(-count >> halvings), 2)


@shared
def _judge(bot: Bot, seat: Knowledge, may_draw: bool, scratch: Scratch) -> tuple[int, float]:
    """The net's value of a position; or NO_VALUE, and the action that is to come first."""
    valued = new_valued_candidates()
    value_candidates(bot, seat, NOT_GIVEN, valued, scratch)
    if valued.count == 0 and valued.forced == DRAW and not may_draw:
        value_candidates(bot, seat, DRAW, valued, scratch)
    action, value = valued.forced, -math.inf
    for row in range(valued.count):
        if valued.values[row] > value and not valued.turns[row].throws_back:
            action, value = valued.turns[row].action, valued.values[row]
    if valued.count == 0 or (may_draw and action == DRAW):
        return action, NO_VALUE
    return action, value


@kernel
def _rollout(
    bot: Bot, table: Table, turn: Turn, key: int, may_draw: bool, scratch: Scratch
) -> float:
    """The edge of the seat to move, one round after this turn."""
    public, mover, plan = table.public, new_knowledge(), new_plan()
    seat, number, mark = public.seat, public.number, turns_and_stock(public)
    for step in range(turn.length):
        call_apply(bot.apply, table, turn.moves[step])
    while public.end == PLAYING:
        mark = keep_in_step(table, mark)
        know(table, public.seat, mover)
        if public.seat != seat:
            action = call_baseline(bot.baseline, mover, key, scratch)
        elif public.number == number:
            action = call_choose(bot.choose_quickly, bot, mover, key, scratch)
        else:
            action, value = _judge(bot, mover, may_draw, scratch)
            if not math.isnan(value):
                return value
        play_action(bot.plan_of, bot.apply, table, action, plan, scratch)
    return match_worth(public, seat) if bot.for_match else edge_of(public, seat)


@kernel
def _play_deal(
    bot: Bot, deal: Table, key: int, may_draw: bool, roots: RootTurns, scratch: Scratch
) -> int:
    """Return the rollouts that this took. The first turn is played even if it is dropped."""
    table, first, played = new_table(), 0.0, 0
    for place in range(roots.count):
        root = roots.of[place]
        if place == 0 or not root.is_dropped:
            copy_struct(table, deal)
            outcome = _rollout(bot, table, root.turn, key, may_draw, scratch)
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
    deal, arrears, luck = new_table(), new_arrears(), knowledge_key(seat, key)
    clear_struct(arrears)
    whole = left = seconds_left(bot)
    roots.outcomes, reserve, played = 0.0, 0.0, 0
    for place in range(roots.count):
        # After a take or a plan comes another decision, which needs time too.
        root = roots.of[place]
        reserve = whole / 2 if root.turn.length > 1 and root.action < ACTIONS_101 else reserve
    while played < rollouts:
        sample_deal(bot, seat, mix(luck, roots.of[0].deals), arrears, deal, scratch)
        played += _play_deal(bot, deal, luck, played >= _QUICK_ROLLOUTS, roots, scratch)
        _estimate(roots, bot.net_deals)
        before, left = left, seconds_left(bot)
        margin = (_QUICK_MARGIN if played < _QUICK_ROLLOUTS else _LONG_MARGIN) * (before - left)
        if left <= 0 or left < reserve + margin:
            return
        progress = played / rollouts
        if rollouts == UNLIMITED:
            progress = min(max((whole - left) / (whole - reserve), 0.0), 1.0)
        survivors = _survivors(roots.count, progress)
        may_drop = roots.count > 1 and roots.of[0].deals >= _LEAST_DEALS
        if may_drop and _drop_worst(roots, survivors, _work(rollouts, whole)):
            return


@kernel
def search_close_roots(
    bot: Bot, seat: Knowledge, key: int, roots: RootTurns, scratch: Scratch
) -> None:
    """They are none if the bot has no rollouts or no time. A single one is not valued."""
    roots.count, left = 0, seconds_left(bot)
    if bot.rollouts and left > 0:
        work = _work(bot.rollouts, left)
        most = int(min(0.8 * math.sqrt(work), _WIDEST))
        list_roots(bot, seat, most, 1.4 * math.log(work) / math.log(10), roots, scratch)
    if roots.count > 1:
        value_roots(bot, seat, key, bot.rollouts, roots, scratch)


@shared
def choose_by_search(bot: Bot, knowledge: Knowledge, key: int, scratch: Scratch) -> int:
    roots = new_roots()
    search_close_roots(bot, knowledge, key, roots, scratch)
    if roots.count < 2:
        return call_choose(bot.choose_quickly, bot, knowledge, key, scratch)
    return roots.of[next_best_root(roots, 0)].action
