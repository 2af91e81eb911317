"""The turns that a search chooses among: the net's candidates, other discards and partial lays."""

import math
from typing import Annotated

from okey_agents.compiled.bot import (
    NO_VALUE,
    Bot,
    Turn,
    legal_actions,
    new_mask,
    play,
    play_from,
    seconds_left,
)
from okey_agents.features.candidates import NO_PLAN, NOT_GIVEN
from okey_agents.nets.choosing import (
    ValuedCandidates,
    best_row,
    new_valued_candidates,
    next_best,
    play_candidate,
    reach_choice,
    weigh,
)
from okey_env.core.actions import (
    ACTIONS_101,
    FIRST_DISCARD,
    FIRST_PLAN,
    LAY_LEAST,
    partial_lay,
    parts_of_partial_lay,
    single_move,
)
from okey_env.core.chance import mix
from okey_env.core.knowledge import know
from okey_env.core.moves import TAKE
from okey_env.core.state import UNOPENED, Knowledge, Table, new_table, own_rack, rack_of
from okey_env.core.tiles import ALL_FACES, NO_TILE, Tiles, minus, plus, without
from okey_env.jit import clear_struct, copy_struct, count, kernel, lowest, on_stack, shared
from okey_env.jit.structs import Rows, Scratch, Struct
from okey_env.objectives import scale_of
from okey_env.okey101.opening import opening_need

MOST_ROOTS = 60
# Between turns that lay different tiles, the net is this much further off than between discards.
_LAYING_ERROR = 2.25
_NARROWED = 3  # so many partial lays, the best so far each time, hold back one more tile


class RootTurn(Struct):
    turn: Turn
    action: int  # its first
    prior: float  # the net's value, or NO_VALUE
    leaning: float  # what a style adds to its value
    lay_key: int  # the same for turns that leave the same rack to discard from
    doubt: float  # how far off the net's difference from the first turn may be
    # Of its outcomes less the first turn's on the same deals: their count, sum and sum of squares.
    deals: int
    gaps: float
    squares: float
    error: float  # the standard error of its value, beside the first turn's
    is_narrowed: bool  # a partial lay that has been tried with one more tile held back
    is_kept: bool  # sampled to the end, however bad
    is_dropped: bool


class RootTurns(Struct):
    """The first is the net's choice, and the others are measured against it."""

    count: int
    outcomes: float  # the sum of the first one's
    of: Annotated[Rows[RootTurn], RootTurn, MOST_ROOTS]


class _Start(Struct):
    """The position from which turns are listed, and the moves that led to it."""

    table: Table
    turn: Turn
    now: Knowledge


new_roots, _new_start = on_stack(RootTurns), on_stack(_Start)


@kernel
def add_root(roots: RootTurns, action: int, prior: float, leaning: float) -> RootTurn:
    root = roots.of[roots.count]
    roots.count += 1
    clear_struct(root)
    root.action, root.prior, root.leaning = action, prior, leaning
    return root


@kernel
def _score(root: RootTurn) -> float:
    """What the net, in its style, would choose it by."""
    return root.prior + root.leaning


@kernel
def next_best_root(roots: RootTurns, listed: int) -> int:
    """Of those whose bits are not set."""
    best = -1
    for place in range(roots.count):
        is_better = best < 0 or roots.of[place].turn.value > roots.of[best].turn.value
        best = place if is_better and not listed >> place & 1 else best
    return best


@kernel
def _lay_key(table: Table, seat: int, last: int) -> int:
    """`last` is the tile that has ended the turn, or NO_TILE."""
    rack = plus(rack_of(table, seat), 0 if last == NO_TILE else 1 << last)
    return mix(mix(rack.once, rack.twice), table.public.opened[seat])


@kernel
def _add_row(
    bot: Bot,
    start: _Start,
    valued: ValuedCandidates,
    row: int,
    action: int,
    roots: RootTurns,
    scratch: Scratch,
) -> None:
    """The turn from the start's position by one of its valued rows."""
    table = new_table()
    root = add_root(roots, action, valued.values[row], valued.scores[row] - valued.values[row])
    copy_struct(table, start.table)
    copy_struct(root.turn, start.turn)
    play_candidate(bot, table, valued.turns[row], root.turn, scratch)
    root.lay_key = _lay_key(table, start.now.seat, valued.turns[row].last)


@kernel
def _add_candidates(
    bot: Bot, start: _Start, valued: ValuedCandidates, roots: RootTurns, scratch: Scratch
) -> None:
    """Each discard, the draw and each plan. A plan's discard will have a search of its own."""
    listed, row = 0, best_row(valued)
    while row >= 0:
        turn = valued.turns[row]
        for other in range(valued.count):
            is_alike = valued.turns[other].action == turn.action
            listed |= int(is_alike and valued.turns[other].plan == turn.plan) << other
        if not turn.throws_back:
            _add_row(bot, start, valued, row, turn.action, roots, scratch)
        row = next_best(valued, listed)


@kernel
def _add_other_discards(
    bot: Bot,
    start: _Start,
    valued: ValuedCandidates,
    until: float,
    roots: RootTurns,
    scratch: Scratch,
) -> None:
    mask, tiles = new_mask(), own_rack(start.now).once & ALL_FACES
    legal_actions(bot, start.now, mask, scratch)
    for place in range(roots.count):
        mask.allows[roots.of[place].action] = 0
    while tiles and seconds_left(bot) > until:
        action = FIRST_DISCARD + lowest(tiles)
        if mask.allows[action]:
            weigh(bot, start.now, single_move(action), valued, scratch)
            _add_row(bot, start, valued, 0, action, roots, scratch)
        tiles &= tiles - 1


@kernel
def _lay(bot: Bot, start: _Start, name: int, rack: Tiles, after: _Start, scratch: Scratch) -> bool:
    """Make that plan with only these tiles. False if they allow none."""
    copy_struct(after.table, start.table)
    copy_struct(after.turn, start.turn)
    play_from(bot, after.table, rack, FIRST_PLAN + name, after.turn, scratch)
    know(after.table, start.now.seat, after.now)
    # The planner may open below the threshold with a whole rack, which this one is not.
    before, public, seat = start.now.public, after.now.public, start.now.seat
    is_short = public.opening_worth[seat] < opening_need(public, seat, public.opened[seat])
    return after.turn.length > start.turn.length and not (
        is_short and (before.opened[seat] == UNOPENED or before.opening)
    )


@kernel
def _make_room(roots: RootTurns) -> None:
    """A full list loses the turn that the net likes least."""
    if roots.count == MOST_ROOTS:
        worst = roots.count = MOST_ROOTS - 1
        for place in range(1, roots.count):
            worst = place if _score(roots.of[place]) < _score(roots.of[worst]) else worst
        if worst < roots.count:
            copy_struct(roots.of[worst], roots.of[roots.count])


@kernel
def _add_partial_lay(
    bot: Bot,
    after: _Start,
    valued: ValuedCandidates,
    name: int,
    held: int,
    roots: RootTurns,
    scratch: Scratch,
) -> None:
    """With the net's best discard, unless another turn has laid the same."""
    laid, best = _lay_key(after.table, after.now.seat, NO_TILE), -1
    for place in range(roots.count):
        if roots.of[place].lay_key == laid:
            return
    weigh(bot, after.now, NOT_GIVEN, valued, scratch)
    for row in range(valued.count):
        is_better = best < 0 or valued.scores[row] > valued.scores[best]
        best = row if is_better and valued.turns[row].plan == NO_PLAN else best
    if best >= 0:
        _make_room(roots)
        action = partial_lay(name, held, valued.turns[best].last)
        _add_row(bot, after, valued, best, action, roots, scratch)


@kernel
def _hold_one_more(
    bot: Bot,
    start: _Start,
    valued: ValuedCandidates,
    name: int,
    held: int,
    until: float,
    roots: RootTurns,
    scratch: Scratch,
) -> None:
    """Add the plan without `held` and each tile that it then lays.

    The rest is planned anew, so that may hold a whole meld back, or put an okey in a safer one.
    """
    after, rack, must_use = _new_start(), own_rack(start.now), start.now.public.must_use
    _lay(bot, start, name, minus(rack, held), after, scratch)
    tiles = without(rack, own_rack(after.now)).once & ~held
    tiles &= tiles if must_use == NO_TILE else ~(1 << must_use)
    while tiles and seconds_left(bot) > until:
        more, tiles = held | tiles & -tiles, tiles & (tiles - 1)
        if _lay(bot, start, name, minus(rack, more), after, scratch):
            _add_partial_lay(bot, after, valued, name, more, roots, scratch)


@kernel
def _next_to_narrow(roots: RootTurns) -> int:
    """The best partial lay that has not been narrowed, or -1."""
    best = -1
    for place in range(roots.count):
        root = roots.of[place]
        is_better = best < 0 or _score(root) > _score(roots.of[best])
        best = place if is_better and root.action >= ACTIONS_101 and not root.is_narrowed else best
    return best


@kernel
def _widen(
    bot: Bot, start: _Start, valued: ValuedCandidates, roots: RootTurns, scratch: Scratch
) -> None:
    """Add turns that are no candidates of the net's, in at most a quarter of the time."""
    left, plans = seconds_left(bot), 0
    until = 0.75 * left if left < math.inf else 0.0
    for row in range(valued.count if bot.holds_back else 0):
        name = valued.turns[row].plan
        plans |= 0 if name == NO_PLAN or name == LAY_LEAST else 1 << name
    if start.now.public.drawn:
        _add_other_discards(bot, start, valued, until, roots, scratch)
    elif plans:
        play(bot, start.table, TAKE, start.turn, scratch)
        know(start.table, start.now.seat, start.now)
    while plans and seconds_left(bot) > until:
        _hold_one_more(bot, start, valued, lowest(plans), 0, until, roots, scratch)
        plans &= plans - 1
    for _ in range(_NARROWED):
        best = _next_to_narrow(roots)
        if best >= 0 and seconds_left(bot) > until:
            roots.of[best].is_narrowed = True
            name, held, _last = parts_of_partial_lay(roots.of[best].action)
            _hold_one_more(bot, start, valued, name, held, until, roots, scratch)
    for place in range(roots.count if start.turn.length else 0):
        root = roots.of[place]
        root.action = TAKE if root.action >= ACTIONS_101 else root.action


@kernel
def _keep_likeliest(listed: RootTurns, most: int, within: float, roots: RootTurns) -> None:
    """The first, and those that the net puts behind it by fewer than `within` of its errors."""
    first, chosen, place = listed.of[0], 0, 0
    # Until they are copied, their values count those errors.
    for other in range(listed.count):
        root = listed.of[other]
        root.turn.value = (_score(root) - _score(first)) / root.doubt
    while place >= 0 and count(chosen) < most and listed.of[place].turn.value > -within:
        root = roots.of[count(chosen)]
        copy_struct(root, listed.of[place])
        root.turn.value, chosen = _score(root), chosen | 1 << place
        place = next_best_root(listed, chosen)
    roots.count = count(chosen)


@shared
def list_roots(
    bot: Bot, seat: Knowledge, most: int, within: float, roots: RootTurns, scratch: Scratch
) -> None:
    """Up to so many turns that may be the best. The net's own choice comes first."""
    start, valued, listed = _new_start(), new_valued_candidates(), new_roots()
    reach_choice(bot, seat, start.table, start.turn, start.now, valued, scratch)
    is_begun, roots.count, listed.count = start.turn.length > 0, 0, 0
    if valued.count == 0:
        turn = add_root(roots, valued.forced, NO_VALUE, 0.0).turn
        play(bot, start.table, valued.forced, start.turn, scratch)
        copy_struct(turn, start.turn)
        return
    _add_candidates(bot, start, valued, listed, scratch)
    # The charge in play for a match is measured among the candidates, so it would miss others.
    if not (bot.for_match or valued.turns[best_row(valued)].finishes):
        _widen(bot, start, valued, listed, scratch)
    doubt = bot.net_error * scale_of(seat.public.rules)
    for place in range(listed.count):
        root = listed.of[place]
        root.doubt = doubt * (1.0 if root.lay_key == listed.of[0].lay_key else _LAYING_ERROR)
        # A move that is beyond doubt is its own action.
        root.action = root.turn.moves[0] if is_begun else root.action
    _keep_likeliest(listed, most, within, roots)
