"""The kernels behind an export's choice of a turn. They refuse in the same order as the server."""

import math

from okey_agents.champion.skills import LOWEST_SKILL
from okey_agents.champion.styles import STYLE_NAMES
from okey_agents.compiled.bot import Bot, Turn, whole_turn
from okey_agents.export import messages
from okey_agents.export.messages import write_message
from okey_agents.export.packing import write_move
from okey_agents.export.seeds import AGENT, key_of
from okey_agents.export.unpacking import is_this_game, read_history, read_rules, read_tiles
from okey_agents.export.wire import (
    MAX_TIME_MS,
    Answer,
    Code,
    Request,
    UnpackedTurn,
    ints_at,
    moves_at,
)
from okey_agents.export.workspace import MOST_MOVES, Space, moves_in, scratch_of, space_at
from okey_agents.search.alternatives import MAX_ALTERNATIVES, rank_turns
from okey_agents.search.rollouts import UNLIMITED
from okey_env.core.state import PLAYING, SEE_ALL, Knowledge
from okey_env.formats.view_input.faults import Flaw, Key, need, note
from okey_env.formats.view_input.partial import ABSENT, MAX_HISTORY, given_or
from okey_env.formats.view_input.ranges import within
from okey_env.formats.view_input.to_knowledge import Referee, know_view
from okey_env.jit import copy_struct, entry, kernel
from okey_env.jit.addresses import Address, read_clock, struct_at
from okey_env.jit.intrinsics import address_of
from okey_env.jit.structs import Scratch, Struct

_STYLES = len(STYLE_NAMES)


class ExportedAgent(Struct):
    """One agent. It may have another net for teams."""

    bot: Address
    team_bot: Address
    following: Address
    takes_skill: bool
    takes_style: bool


class ExportedAgents(Struct):
    game: int
    referee: Address
    first: Address  # an ExportedAgent
    clock: Address  # for a caller that gives none


_agents_at, _exported_at = struct_at(ExportedAgents), struct_at(ExportedAgent)
_request_at, _answer_at = struct_at(Request), struct_at(Answer)
_referee_at, _bot_at = struct_at(Referee), struct_at(Bot)


@kernel
def _check_settings(request: Request, clock: Address, flaw: Flaw) -> None:
    if not 1 <= given_or(request.time_ms, 1) <= MAX_TIME_MS:
        note(flaw, messages.BAD_SETTING, (0, MAX_TIME_MS, request.time_ms, 0))
    if not 1 <= given_or(request.alternatives, 1) <= MAX_ALTERNATIVES:
        note(flaw, messages.BAD_SETTING, (1, MAX_ALTERNATIVES, request.alternatives, 0))
    need(flaw, request.time_ms == ABSENT or clock != 0, messages.NO_CLOCK)


@kernel
def _read_view(
    agents: ExportedAgents,
    request: Request,
    history: Address,
    space: Space,
    scratch: Scratch,
) -> None:
    reading, flaw = space.reading, space.reading.flaw
    read_rules(request.rules, agents.game, reading.rules, flaw)
    within(flaw, Key.HISTORY, request.history_count, 0, MAX_HISTORY if history else 0)
    if flaw.fault:
        return
    copy_struct(reading.given, request.view_)
    read_tiles(reading.given, reading.rules.players, flaw)
    seats = ints_at(address_of(space.seats), (MOST_MOVES,))
    moves = moves_in(space, MOST_MOVES)
    is_told = reading.rules.visible_discards == SEE_ALL and not flaw.fault
    entries = moves_at(history, (given_or(request.history_count, 0) if is_told else 0,))
    count = read_history(entries, reading.given.indicator, seats, moves, flaw)
    if not flaw.fault:
        know_view(_referee_at(agents.referee), reading, seats[:count], moves[:count], scratch)


@kernel
def _find_bot(agents: ExportedAgents, request: Request, teams: bool, bot: Bot, flaw: Flaw) -> None:
    address, place = agents.first, 0
    while address and place != request.agent:
        address, place = _exported_at(address).following, place + 1
    need(flaw, address != 0, messages.NO_AGENT)
    if address:
        agent = _exported_at(address)
        copy_struct(bot, _bot_at(agent.team_bot if teams else agent.bot))
        if not math.isnan(request.skill):
            bot.skill = request.skill
            need(flaw, agent.takes_skill and LOWEST_SKILL <= bot.skill <= 1, messages.NO_SKILL)
        if request.style != ABSENT:
            bot.style = request.style
            need(flaw, agent.takes_style and 0 <= bot.style < _STYLES, messages.NO_STYLE)
        if request.match != ABSENT:
            bot.for_match = request.match == 1
            is_able = bot.net.match_inputs != 0
            need(flaw, request.match == 0 or (bot.for_match and is_able), messages.NO_MATCH)


@kernel
def _write_turn(turn: Turn, seat: Knowledge, written: UnpackedTurn) -> None:
    written.value, written.move_count = turn.value, turn.length
    for step in range(turn.length):
        write_move(turn.moves[step], seat.seat, seat.public.indicator, written.moves[step])


@kernel
def _play(request: Request, space: Space, answer: Answer, scratch: Scratch) -> None:
    bot, seat, choices = space.bot, space.reading.knowledge, space.choices
    key = key_of(AGENT, request.seed, request.seed_is_unsigned == 1)
    choices.count, choices.turns[0].length = 1, 0
    if request.alternatives == ABSENT:
        whole_turn(bot, bot.choose, seat, key, choices.turns[0], scratch)
    else:
        rank_turns(bot, seat, key, request.alternatives, choices, scratch)
    answer.choice_count = choices.count
    for place in range(choices.count):
        _write_turn(choices.turns[place], seat, answer.choices[place])


@kernel
def _answer(
    agents: ExportedAgents,
    request: Request,
    history: Address,
    answer: Answer,
    space: Space,
    clock: Address,
) -> int:
    scratch = scratch_of(space)
    flaw, seat, bot = space.reading.flaw, space.reading.knowledge, space.bot
    _check_settings(request, clock, flaw)
    if flaw.fault:
        return Code.BAD_REQUEST
    arrival = 0.0 if request.time_ms == ABSENT else read_clock(clock)
    if not is_this_game(request.rules, agents.game, flaw):
        return Code.WRONG_GAME
    _read_view(agents, request, history, space, scratch)
    if flaw.fault:
        return Code.BAD_VIEW
    need(flaw, seat.public.end == PLAYING, messages.HAND_OVER)
    if seat.public.seat != seat.seat:
        note(flaw, messages.OTHER_MOVER, (seat.seat, seat.public.seat, 0, 0))
    if flaw.fault:
        return Code.NOT_TO_MOVE
    _find_bot(agents, request, seat.public.rules.teams, bot, flaw)
    if flaw.fault:
        return Code.UNKNOWN_AGENT
    if request.time_ms != ABSENT and bot.rollouts:
        bot.clock, bot.due, bot.rollouts = clock, arrival + request.time_ms / 1000, UNLIMITED
    _play(request, space, answer, scratch)
    return Code.OK


@entry
def choose(
    agents_address: Address,
    request: Address,
    history: Address,
    answer: Address,
    workspace: Address,
    clock: Address,
) -> int:
    agents, written = _agents_at(agents_address), _answer_at(answer)
    space, written.choice_count = space_at(workspace), 0
    code = _answer(agents, _request_at(request), history, written, space, clock or agents.clock)
    write_message(space.reading.flaw, address_of(written.message))
    return code


@kernel
def begin(blank: Address, struct: Address) -> int:
    """A blank's first word counts its others."""
    words = ints_at(blank, (1,))[0]
    given, written = ints_at(blank, (words + 1,)), ints_at(struct, (words,))
    for word in range(words):
        written[word] = given[word + 1]
    return Code.OK
