"""Several turns for one position, so that a game with a rule that we lack can use one that fits."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np

from okey_agents.baselines.agents import Baseline
from okey_agents.compiled.agent import CompiledAgent, moves_of
from okey_agents.compiled.bot import (
    NO_VALUE,
    Bot,
    Turn,
    begin_turn,
    legal_actions,
    new_mask,
    new_turn,
    play,
    turn_from,
    whole_turn,
)
from okey_agents.heuristics.rules_of_thumb import least_worth_keeping, safe_discards
from okey_agents.nets.choosing import (
    best_row,
    judge,
    new_valued_candidates,
    next_best,
    play_candidate,
    reach_choice,
    weigh,
)
from okey_agents.protocol import BatchAgent
from okey_agents.search.agent import search_parts
from okey_agents.search.rollouts import search_close_roots, value_roots
from okey_agents.search.roots import add_root, new_roots, next_best_root
from okey_env.core.actions import ACTIONS_101, FIRST_DISCARD, FIRST_FINISH, FIRST_PLAN
from okey_env.core.chance import mix
from okey_env.core.knowledge import know
from okey_env.core.moves import ADD, DRAW, LAY_PAIR, LAY_RUN, PASS, SHOW, SWAP, TAKE, move_kind
from okey_env.core.state import Knowledge, new_knowledge, new_table, own_rack
from okey_env.core.tiles import size
from okey_env.core.turns import blind_start
from okey_env.core.unpacked_moves import new_unpacked, spell_move
from okey_env.engines import ENGINES
from okey_env.game.view import View
from okey_env.jit import copy_struct, entry, kernel, lowest
from okey_env.jit.addresses import Linked
from okey_env.jit.structs import Array, Rows, Scratch, Struct, new_rows, scratch
from okey_env.notation.moves import read_move
from okey_env.okey101.branch_and_bound import new_planner
from okey_env.okey101.value import value_and_spare

MAX_ALTERNATIVES = 8
_MOST_RANKED = 64
_PLAIN_TURN_ROLLOUTS = 32
_NO_ACTION = -1
_OTHER_ACTIONS = (TAKE, SHOW, *range(FIRST_PLAN, ACTIONS_101), DRAW, PASS)


class RankedTurns(Struct):
    count: int
    tile_uses: Annotated[Array, np.int64, _MOST_RANKED]
    turns: Annotated[Rows[Turn], Turn, _MOST_RANKED]


@kernel
def _tile_uses(turn: Turn) -> int:
    """The same for turns that put the same tiles to the same use, in whatever order."""
    uses, move = 0, new_unpacked()
    for step in range(turn.length):
        spell_move(turn.moves[step], move)
        use = ADD if LAY_RUN <= move.kind < LAY_PAIR else move.kind
        for place in range(max(move.count, 1)):
            uses += mix(use, move.tiles[place])
    return uses


@kernel
def _offer(choices: RankedTurns, turn: Turn) -> None:
    uses = _tile_uses(turn)
    for place in range(choices.count):
        if choices.tile_uses[place] == uses:
            return
    if choices.count == _MOST_RANKED:
        return
    copy_struct(choices.turns[choices.count], turn)
    choices.tile_uses[choices.count] = uses
    choices.count += 1


@kernel
def _is_plain(turn: Turn) -> bool:
    for step in range(turn.length):
        if LAY_RUN <= move_kind(turn.moves[step]) <= SWAP:
            return False
    return True


@kernel
def _plain_action(bot: Bot, seat: Knowledge, scratch: Scratch) -> int:
    """The draw, or else the cheapest discard. It is for 101, where alone a turn can lay tiles."""
    public, rack, mask = seat.public, own_rack(seat), new_mask()
    if not public.drawn:
        return blind_start(public)
    legal_actions(bot, seat, mask, scratch)
    ending = lowest(rack.once) + (FIRST_FINISH if size(rack) == 1 else FIRST_DISCARD)
    if not mask.allows[ending]:
        return _NO_ACTION
    if size(rack) == 1:
        return ending
    tiles, spare = safe_discards(public, rack), value_and_spare(rack, new_planner(scratch).memo)[1]
    cheapest = least_worth_keeping(seat, tiles & spare if tiles & spare else tiles, spare)
    return FIRST_DISCARD + lowest(cheapest)


@kernel
def _offer_each_plan_alone(
    bot: Bot, seat: Knowledge, choices: RankedTurns, scratch: Scratch
) -> None:
    """An agent without values goes on laying after any plan. These turns stop there instead."""
    table, turn, now, mask = new_table(), new_turn(), new_knowledge(), new_mask()
    for action in range(FIRST_PLAN, ACTIONS_101):
        begin_turn(seat, table, turn)
        if not seat.public.drawn:
            play(bot, table, TAKE, turn, scratch)
        know(table, seat.seat, now)
        if action == FIRST_PLAN:
            legal_actions(bot, now, mask, scratch)
        if mask.allows[action]:
            play(bot, table, action, turn, scratch)
            know(table, seat.seat, now)
            play(bot, table, _plain_action(bot, now, scratch), turn, scratch)
            _offer(choices, turn)


@kernel
def _offer_without_values(
    bot: Bot, seat: Knowledge, key: int, most: int, choices: RankedTurns, scratch: Scratch
) -> None:
    """After its own turn come the other plans, and the other way to draw."""
    turn, mask = new_turn(), new_mask()
    if most > 1 and not _is_plain(choices.turns[0]):
        _offer_each_plan_alone(bot, seat, choices, scratch)
    legal_actions(bot, seat, mask, scratch)
    for action in _OTHER_ACTIONS:
        if mask.allows[action]:
            turn_from(bot, bot.choose, seat, action, key, turn, scratch)
            _offer(choices, turn)


@kernel
def _offer_by_net(
    bot: Bot,
    seat: Knowledge,
    key: int,
    own: Turn,
    best: float,
    choices: RankedTurns,
    scratch: Scratch,
) -> None:
    """`own` stands for the net's choice. No turn is valued above `best`."""
    start, begun, now, valued = new_table(), new_turn(), new_knowledge(), new_valued_candidates()
    reach_choice(bot, seat, start, begun, now, valued, scratch)
    if valued.count == 0:
        if valued.forced == DRAW:
            weigh(bot, now, DRAW, valued, scratch)
        own.value = valued.values[0] if valued.count else NO_VALUE
        _offer(choices, own)
        return
    judge(bot, now, key, valued)
    table, turn, chosen = new_table(), new_turn(), best_row(valued)
    own.value, listed = min(valued.scores[chosen], best), 1 << chosen
    _offer(choices, own)
    for _ in range(1, valued.count):
        row = next_best(valued, listed)
        listed |= 1 << row
        if valued.scores[row] <= valued.scores[chosen] and not valued.turns[row].throws_back:
            copy_struct(table, start)
            copy_struct(turn, begun)
            play_candidate(bot, table, valued.turns[row], turn, scratch)
            turn.value = min(valued.scores[row], best)
            _offer(choices, turn)


@kernel
def _offer_with_values(
    bot: Bot, seat: Knowledge, key: int, choices: RankedTurns, scratch: Scratch
) -> None:
    """The turns that were searched, and then the net's others, valued no higher."""
    roots, turn, choose, least = new_roots(), new_turn(), bot.choose, math.inf
    search_close_roots(bot, seat, key, roots, scratch)
    listed = 0
    for _ in range(roots.count if roots.count > 1 else 0):
        place = next_best_root(roots, listed)
        root, least = roots.of[place], roots.of[place].turn.value
        if not listed:
            turn_from(bot, bot.choose, seat, root.action, key, root.turn, scratch)
            root.turn.value = least
        _offer(choices, root.turn)
        choose, listed = bot.choose_quickly, listed | 1 << place
    whole_turn(bot, choose, seat, key, turn, scratch)
    _offer_by_net(bot, seat, key, turn, least, choices, scratch)


@kernel
def _add_plain_turn(
    bot: Bot, seat: Knowledge, key: int, choices: RankedTurns, scratch: Scratch
) -> None:
    """A net does not weigh a plain discard beside a finish, so that gets its value by rollouts."""
    action, ahead = _plain_action(bot, seat, scratch), choices.turns[choices.count - 1].value
    if action == _NO_ACTION:
        return
    roots = new_roots()
    roots.count = 0
    turn = add_root(roots, action, NO_VALUE, 0.0).turn
    turn_from(bot, bot.choose, seat, action, key, turn, scratch)
    if not math.isnan(ahead):
        value_roots(bot, seat, key, _PLAIN_TURN_ROLLOUTS, roots, scratch)
        turn.value = min(turn.value, ahead)
    _offer(choices, turn)


@kernel
def _cut(choices: RankedTurns, most: int) -> bool:
    """Keep so many, and end with a turn that has no table move. False if there is none."""
    last_plain = -1
    for place in range(choices.count):
        if _is_plain(choices.turns[place]) and (place < most or last_plain < 0):
            last_plain = place
    if last_plain > most:
        copy_struct(choices.turns[most], choices.turns[last_plain])
    choices.count = min(choices.count, most) if last_plain < 0 else min(last_plain, most) + 1
    return last_plain >= 0


@kernel
def rank_turns(
    bot: Bot, seat: Knowledge, key: int, most: int, choices: RankedTurns, scratch: Scratch
) -> None:
    """Up to so many different turns, best first. If a turn without a table move is legal, the list
    ends with one, which may then be one more.

    A bot without a net may be given a first turn that is not its own. Else the length of that is 0.
    """
    choices.count, own = 0, new_turn()
    copy_struct(own, choices.turns[0])
    if bot.net.list_seat:
        _offer_with_values(bot, seat, key, choices, scratch)
    else:
        if own.length == 0:
            whole_turn(bot, bot.choose, seat, key, own, scratch)
        _offer(choices, own)
        _offer_without_values(bot, seat, key, most, choices, scratch)
    if not _cut(choices, most):
        _add_plain_turn(bot, seat, key, choices, scratch)


class Alternative(NamedTuple):
    """A turn, and the edge that the agent then expects from the hand, if it has such values."""

    moves: Sequence[str]
    value: float | None


@lru_cache(256)
def able_to_rank(bot: Linked[Bot], game: str) -> Linked[Bot]:
    """With the parts that only its alternatives need."""
    searching = search_parts(game) if "net.list_seat" in bot.values else {}
    return bot | {"action_mask": ENGINES[game].action_mask} | searching


@entry
def _rank_turns(
    bots: Rows[Bot],
    knowledge: Rows[Knowledge],
    key: int,
    most: int,
    choices: Rows[RankedTurns],
    scratch: Scratch,
) -> None:
    rank_turns(bots[0], knowledge[0], key, most, choices[0], scratch)


def alternatives(agent: BatchAgent, view: View, most: int) -> list[Alternative]:
    """An agent that is not compiled gives the first turn, and `medium` the others."""
    choices, knowledge = new_rows(RankedTurns, 1), agent.knowledge_of([view])
    if not isinstance(agent, CompiledAgent):
        own, moves = choices[0].turns[0], agent.turn(view)
        own.value, own.length = NO_VALUE, len(moves)
        own.moves[: len(moves)] = [read_move(move, view.indicator_face)[0].code for move in moves]
        agent = Baseline("medium", view.rules)
    bot = able_to_rank(agent.bot, view.rules.game)
    _rank_turns(bot.rows, knowledge, agent.key, most, choices, scratch())
    turns = (choices[0].turns[place] for place in range(choices[0].count))
    return [
        Alternative(moves_of(turn, view), None if math.isnan(turn.value) else float(turn.value))
        for turn in turns
    ]
