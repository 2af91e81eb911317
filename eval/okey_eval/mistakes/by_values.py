"""What a seat's decisions cost by nets' values, with no rollouts.

A decision's loss is the value of the reference's choice, less that of the move that was played. The
highest of a net's own values is probably too high, so a second net may do the valuing, as in double
Q-learning. Both see only what the seat knew. Where no second net knows the rules, a costly move is
valued by what followed it instead: the seat's next decision, or the hand's result.
"""

import math
from typing import Annotated

import numpy as np

from okey_agents.champion.shipped import FIRST_CHAMPION, shipped_net, unseen_by_first
from okey_agents.compiled.bot import NO_VALUE, Bot
from okey_agents.features.candidates import NO_PLAN, NOT_GIVEN
from okey_agents.features.versions import FEATURES
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.choosing import ValuedCandidates, list_rows, value_candidates, value_of_row
from okey_agents.nets.value import KIND, ValueAgent, widened
from okey_env.classic.scoring import hand_multiplier
from okey_env.core.actions import FIRST_PLAN
from okey_env.core.calls import call_apply
from okey_env.core.deal import as_dealt
from okey_env.core.knowledge import know
from okey_env.core.loops import play_action
from okey_env.core.moves import DISCARD, FINISH, PASS, SHOW, TAKE, move_kind, move_tile, new_plan
from okey_env.core.state import MAX_SEATS, PLAYING, Table, new_knowledge, new_table, rack_of
from okey_env.core.tiles import has
from okey_env.game.game import Game
from okey_env.jit import copy_struct, entry, kernel, on_stack
from okey_env.jit.structs import Array, DoubleGrid, Ints, Rows, Scratch, Struct, scratch
from okey_env.objectives import edge_of, points_scale, scale_of
from okey_env.rules import Rules

# Of the points' scale. A net misjudges moves that it would never play, such as a long wait to open.
_COSTLY = 0.05


class _Judging(Struct):
    reference: Bot
    valuer: Bot
    valued: ValuedCandidates
    start: Table  # after this turn's draw or take
    has_started: bool
    could_show: bool
    # Of the reference's choice since the last draw or discard: its own value, and the valuer's.
    best: float
    worth: float
    costly: float  # a move that loses more than this is valued by what followed
    # The value of each seat's last move, if that was costly; else NO_VALUE.
    unchecked: Annotated[Array, np.float64, MAX_SEATS]


_new_judging = on_stack(_Judging)


@kernel
def _worth_of(judging: _Judging, table: Table, row: int) -> float:
    return value_of_row(judging.valuer.net, scale_of(table.public.rules), judging.valued, row)


@kernel
def _weigh(judging: _Judging, table: Table, scratch: Scratch) -> None:
    seat, valued = new_knowledge(), judging.valued
    know(table, table.public.seat, seat)
    value_candidates(judging.reference, seat, NOT_GIVEN, valued, scratch)
    if valued.count == 0 and valued.forced == SHOW:
        # The net shows before it weighs anything.
        judging.could_show, seat.public.rules.show_points = True, 0
        value_candidates(judging.reference, seat, NOT_GIVEN, valued, scratch)
    chosen = -1
    for row in range(valued.count):
        if valued.values[row] > judging.best and not valued.turns[row].throws_back:
            judging.best, chosen = valued.values[row], row
    if chosen >= 0:
        judging.worth = _worth_of(judging, table, chosen)


@kernel
def _unlisted_loss(judging: _Judging, table: Table, move: int, scratch: Scratch) -> float:
    seat = new_knowledge()
    know(table, table.public.seat, seat)
    list_rows(judging.reference, seat, move, judging.valued, scratch)
    return judging.worth - _worth_of(judging, table, 0)


@kernel
def _drawing_loss(judging: _Judging, table: Table, move: int, scratch: Scratch) -> float:
    """Of a draw or a pass, once the choices have been weighed."""
    valued = judging.valued
    if valued.count and valued.turns[0].action == move:
        is_chosen = valued.values[0] == judging.best
        return 0.0 if is_chosen else judging.worth - _worth_of(judging, table, 0)
    if valued.count == 0 and valued.forced != TAKE:
        return 0.0
    # The net would take without a second look.
    copy_struct(judging.start, table)
    call_apply(judging.reference.apply, judging.start, TAKE)
    _weigh(judging, judging.start, scratch)
    return _unlisted_loss(judging, table, move, scratch)


@kernel
def _ending_loss(judging: _Judging, table: Table, move: int, scratch: Scratch) -> float:
    """Of the table moves, and this discard or finish. A candidate's own row is preferred."""
    bot, valued, tried, seat = judging.reference, judging.valued, new_table(), table.public.seat
    for row in range(valued.count):
        candidate = valued.turns[row]
        if candidate.last != move_tile(move) or candidate.finishes != (move_kind(move) == FINISH):
            continue
        copy_struct(tried, judging.start)
        if candidate.plan != NO_PLAN:
            action = FIRST_PLAN + candidate.plan
            play_action(bot.plan_of, bot.apply, tried, action, new_plan(), scratch)
        is_opened_alike = tried.public.opened[seat] == table.public.opened[seat]
        if is_opened_alike and rack_of(tried, seat) == rack_of(table, seat):
            is_chosen = valued.values[row] == judging.best
            return 0.0 if is_chosen else judging.worth - _worth_of(judging, table, row)
    return _unlisted_loss(judging, table, move, scratch)


@kernel
def _overrating(judging: _Judging, seat: int, worth: float) -> float:
    """Of the seat's last move if that was costly, now that its position has this worth."""
    return 0.0 if math.isnan(judging.unchecked[seat]) else float(judging.unchecked[seat]) - worth


@kernel
def _loss_of(judging: _Judging, table: Table, move: int, scratch: Scratch) -> float:
    """A take is settled with the rest of its turn."""
    public, kind = table.public, move_kind(move)
    if kind != SHOW and not judging.has_started:
        # The rows before a take include those after it, unless it was not thought worth a look.
        if not public.drawn or not _has_take(judging):
            _weigh(judging, table, scratch)
        copy_struct(judging.start, table)
        judging.has_started = public.drawn
    if kind in (TAKE, SHOW) or kind > FINISH:
        return 0.0
    if kind <= PASS:
        loss = _drawing_loss(judging, table, move, scratch)
    else:
        loss = _ending_loss(judging, table, move, scratch)
    if judging.best > -math.inf:
        played = judging.worth - loss if loss > judging.costly else NO_VALUE
        loss += _overrating(judging, public.seat, judging.worth)
        judging.unchecked[public.seat] = played
    judging.best, judging.has_started, judging.valued.count = -math.inf, False, 0
    if kind >= DISCARD and judging.could_show:
        missed = public.shown_by != public.seat
        loss += missed * public.rules.show_points * hand_multiplier(public)
        judging.could_show = False
    return loss


@kernel
def _has_take(judging: _Judging) -> bool:
    valued = judging.valued
    return bool(valued.count and valued.turns[valued.count - 1].action == TAKE)


@entry
def _add_losses(
    reference: Rows[Bot],
    valuer: Rows[Bot],
    played: Rows[Table],
    moves: Ints,
    seats: int,
    costly: float,
    losses: DoubleGrid,
    scratch: Scratch,
) -> None:
    table, judging = new_table(), _new_judging()
    copy_struct(judging.reference, reference[0])
    copy_struct(judging.valuer, valuer[0])
    judging.best, judging.valued.count = -math.inf, 0
    judging.has_started = judging.could_show = False
    judging.costly = costly
    for seat in range(MAX_SEATS):
        judging.unchecked[seat] = NO_VALUE
    as_dealt(played[0], table)
    for place in range(len(moves)):
        seat = table.public.seat
        if has(seats, seat):
            losses[0, seat] += _loss_of(judging, table, moves[place], scratch)
        call_apply(judging.reference.apply, table, moves[place])
    for seat in range(0 if table.public.end == PLAYING else table.public.rules.players):
        losses[0, seat] += _overrating(judging, seat, edge_of(table.public, seat))


class ValueJudge:
    """`champion-1` is the valuer under the rules that it knows, and elsewhere the reference is."""

    def __init__(self, reference: Checkpoint, rules: Rules) -> None:
        reference.require(KIND, rules, FEATURES)
        is_alone = bool(unseen_by_first(rules))
        valuer = reference if is_alone else shipped_net(rules, FIRST_CHAMPION)
        nets = (widened(net, max(reference.input_version, 2)) for net in (reference, valuer))
        self._costly = _COSTLY * points_scale(rules) if is_alone else math.inf
        self._bots = [ValueAgent(net, net.rules).bot for net in nets]

    def losses(self, game: Game, seats: list[int]) -> list[float]:
        """In points of edge, for these seats of a hand that was played from its deal."""
        moves = np.array([move.code for move in game.moves], np.int64)
        losses, mask = np.zeros((1, MAX_SEATS)), sum(1 << seat for seat in seats)
        reference, valuer = (bot.rows for bot in self._bots)
        _add_losses(reference, valuer, game.rows, moves, mask, self._costly, losses, scratch())
        return list(losses[0, seats].tolist())
