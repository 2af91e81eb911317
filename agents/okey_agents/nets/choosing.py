"""How a bot with a value net chooses: it weighs its candidates, at its skill and in its style."""

import math
from typing import Annotated

import numpy as np

from okey_agents.champion.skills import overlook, spread_of
from okey_agents.champion.styles import Style, leaning_of
from okey_agents.compiled.bot import Bot, Net, Turn, begin_turn, call_baseline, play
from okey_agents.features.candidates import (
    MOST_FEATURES,
    MOST_ROWS,
    NO_PLAN,
    NOT_GIVEN,
    Candidate,
    call_list_seat,
    first_best,
)
from okey_agents.nets.dense import evaluate
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH, FIRST_PLAN
from okey_env.core.chance import share_of
from okey_env.core.knowledge import know, knowledge_key
from okey_env.core.moves import DRAW, PASS
from okey_env.core.state import Knowledge, Table
from okey_env.core.tiles import NO_TILE
from okey_env.jit import kernel, on_stack, shared
from okey_env.jit.addresses import array_at
from okey_env.jit.intrinsics import address_of
from okey_env.jit.structs import Array, FloatGrid, Floats, Ints, Rows, Scratch, Struct
from okey_env.objectives import scale_of


class ValuedCandidates(Struct):
    """One decision's candidates."""

    count: int
    forced: int  # the action, if there are none
    features: Annotated[Array, np.float32, MOST_FEATURES]
    values: Annotated[Array, np.float32, MOST_ROWS]  # the edge that the hand is then worth
    points: Annotated[Array, np.float32, MOST_ROWS]  # the same, were there no match
    scores: Annotated[Array, np.float32, MOST_ROWS]  # what the bot chooses by
    turns: Annotated[Rows[Candidate], Candidate, MOST_ROWS]


new_valued_candidates = on_stack(ValuedCandidates)
_floats_at, _grid_at, _ints_at = array_at(Floats), array_at(FloatGrid), array_at(Ints)
_candidates_at, _styles_at = array_at(Rows[Candidate]), array_at(Rows[Style])


@kernel
def _run_net(net: Net, scale: float, valued: ValuedCandidates, values: Floats) -> None:
    widths = _ints_at(net.widths, (net.depth,))
    rows = _grid_at(address_of(valued.features), (valued.count, widths[0]))
    evaluate(rows, widths, _floats_at(net.weights, (net.size,)), values)
    for row in range(valued.count):
        values[row] = values[row] * np.float32(scale) + valued.turns[row].certain


@kernel
def list_rows(
    bot: Bot, seat: Knowledge, given: int, valued: ValuedCandidates, scratch: Scratch
) -> None:
    """The candidates, or only the `given` draw, discard or finish."""
    width = _ints_at(bot.net.widths, (1,))[0]
    rows = _grid_at(address_of(valued.features), (MOST_FEATURES // width, width))
    turns = _candidates_at(address_of(valued.turns), (MOST_ROWS,))
    valued.count, valued.forced = call_list_seat(
        bot.net.list_seat, seat, bot.for_match, given, rows, turns, 0, scratch
    )


@kernel
def value_of_row(net: Net, scale: float, valued: ValuedCandidates, row: int) -> float:
    """By any net on the same features."""
    widths, value = _ints_at(net.widths, (net.depth,)), _floats_at(address_of(valued.points), (1,))
    rows = _grid_at(address_of(valued.features), (valued.count, widths[0]))
    evaluate(rows[row : row + 1], widths, _floats_at(net.weights, (net.size,)), value)
    return float(value[0] * np.float32(scale) + valued.turns[row].certain)


@kernel
def value_candidates(
    bot: Bot, knowledge: Knowledge, given: int, valued: ValuedCandidates, scratch: Scratch
) -> None:
    """List them with their values, and leave their scores unset."""
    list_rows(bot, knowledge, given, valued, scratch)
    values = _floats_at(address_of(valued.values), (valued.count,))
    _run_net(bot.net, scale_of(knowledge.public.rules), valued, values)


@kernel
def _charge_for_points(net: Net, rows: FloatGrid, scale: float, valued: ValuedCandidates) -> None:
    """Lower each score for the match by the points that its turn gives up, within the net's doubt.

    A net's values for a match are rougher than those for points, so a turn that costs points has
    to be clearly better for the match.
    """
    points, most = _floats_at(address_of(valued.points), (len(rows),)), -math.inf
    for row in range(len(rows)):
        for column in range(net.first_match_input, net.first_match_input + net.match_inputs):
            rows[row, column] = 0
    _run_net(net, scale, valued, points)
    for row in range(len(rows)):
        most = max(most, points[row])
    for row in range(len(rows)):
        valued.scores[row] -= min(most - points[row], net.match_doubt)


@shared
def weigh(
    bot: Bot, knowledge: Knowledge, given: int, valued: ValuedCandidates, scratch: Scratch
) -> None:
    """A score is then the value and the style's leaning, less any charge for a match."""
    value_candidates(bot, knowledge, given, valued, scratch)
    net, scale = bot.net, scale_of(knowledge.public.rules)
    rows = _grid_at(address_of(valued.features), (valued.count, _ints_at(net.widths, (1,))[0]))
    for row in range(valued.count):
        valued.scores[row] = valued.values[row]
        if bot.style:
            style = _styles_at(bot.styles, (bot.style + 1,))[bot.style]
            valued.scores[row] += np.float32(leaning_of(style, rows[row])) * np.float32(scale)
    if bot.for_match and net.match_doubt:
        _charge_for_points(net, rows, scale, valued)


@kernel
def judge(bot: Bot, knowledge: Knowledge, key: int, valued: ValuedCandidates) -> None:
    """Below skill 1, or in a noisy copy, every score is a little off, unless it can finish."""
    misjudges, luck = bot.skill < 1 or bot.net.noise > 0, knowledge_key(knowledge, key)
    for row in range(valued.count):
        misjudges &= not valued.turns[row].finishes
    spread = np.float32(spread_of(bot.net.dial, bot.skill, knowledge.public.rules))
    spread += np.float32(bot.net.noise * scale_of(knowledge.public.rules))
    for row in range(valued.count if misjudges else 0):
        gumbel = -math.log(-math.log(share_of(luck, row)))
        valued.scores[row] += spread * np.float32(gumbel)
    if misjudges and bot.skill < 0 and valued.count:
        turns = _candidates_at(address_of(valued.turns), (valued.count,))
        values = _floats_at(address_of(valued.values), (valued.count,))
        scores = _floats_at(address_of(valued.scores), (valued.count,))
        overlook(bot.net.dial, bot.skill, luck, turns, values, scores)


@kernel
def best_row(valued: ValuedCandidates) -> int:
    turns = _candidates_at(address_of(valued.turns), (MOST_ROWS,))
    return first_best(turns, _floats_at(address_of(valued.scores), (MOST_ROWS,)), 0, valued.count)


@kernel
def next_best(valued: ValuedCandidates, listed: int) -> int:
    """Of the rows whose bits are not set."""
    best = -1
    for row in range(valued.count):
        if not listed >> row & 1 and (best < 0 or valued.scores[row] > valued.scores[best]):
            best = row
    return best


@kernel
def _is_discard(action: int) -> bool:
    return FIRST_DISCARD <= action < FIRST_FINISH


@shared
def choose_by_net(bot: Bot, knowledge: Knowledge, key: int, scratch: Scratch) -> int:
    valued = new_valued_candidates()
    weigh(bot, knowledge, NOT_GIVEN, valued, scratch)
    if valued.count == 0:
        return valued.forced
    judge(bot, knowledge, key, valued)
    action = valued.turns[best_row(valued)].action
    if _is_discard(action) and share_of(knowledge_key(knowledge, key), -3) < bot.net.slips:
        slip = call_baseline(bot.net.careless, knowledge, key, scratch)
        return slip if _is_discard(slip) else action
    return action


@kernel
def play_candidate(
    bot: Bot, table: Table, candidate: Candidate, turn: Turn, scratch: Scratch
) -> None:
    if candidate.action < FIRST_DISCARD:
        play(bot, table, candidate.action, turn, scratch)
    if candidate.plan != NO_PLAN:
        play(bot, table, FIRST_PLAN + candidate.plan, turn, scratch)
    if candidate.last != NO_TILE:
        first = FIRST_FINISH if candidate.finishes else FIRST_DISCARD
        play(bot, table, first + candidate.last, turn, scratch)


@kernel
def reach_choice(
    bot: Bot,
    seat: Knowledge,
    table: Table,
    turn: Turn,
    now: Knowledge,
    valued: ValuedCandidates,
    scratch: Scratch,
) -> None:
    """Begin the turn with any moves that are beyond doubt, short of a draw, and weigh the next."""
    begin_turn(seat, table, turn)
    while True:
        know(table, seat.seat, now)
        weigh(bot, now, NOT_GIVEN, valued, scratch)
        if valued.count or valued.forced in (DRAW, PASS):
            return
        play(bot, table, valued.forced, turn, scratch)
