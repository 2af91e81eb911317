"""A compiled agent as a struct: the addresses of its parts, and its settings."""

import math
from typing import Annotated

import numpy as np

from okey_env.core.actions import ACTIONS_101
from okey_env.core.calls import call_action_mask, call_apply, call_plan_of
from okey_env.core.knowledge import determinize, know
from okey_env.core.moves import DISCARD, DRAW, FINISH, PASS, move_kind, new_plan
from okey_env.core.state import Knowledge, Table, new_knowledge, new_table, own_rack, rack_of
from okey_env.core.tiles import Tiles
from okey_env.engines import ENGINES
from okey_env.jit import kernel, on_stack
from okey_env.jit.addresses import Address, Linked, array_at, indirect, read_clock
from okey_env.jit.intrinsics import address_of
from okey_env.jit.structs import Array, Flags, Scratch, Struct

# Every move but a few lays one of 22 tiles that are no okey, or an okey that one of those won.
MAX_TURN = 72
NO_VALUE = np.nan


class Dial(Struct):
    """How a skill sets the spread of a net's errors, and its lapses."""

    worst: float  # at skill 0, in units of the net's output
    bend: float  # how fast it falls at low skills
    power: float  # below 1, it falls more slowly at high ones
    lapses: float  # the chance of each kind, at the lowest skill


class Net(Struct):
    list_seat: Address
    first_match_input: int
    match_inputs: int  # how many show the match; 0 unless it has learned to play for one
    match_doubt: float  # how many points its values for a match may be off
    widths: Address  # of the inputs, of each hidden layer and of the output
    depth: int  # how many those are
    weights: Address
    size: int
    dial: Dial
    # A copy's errors: the spread of its misjudgements at full skill, in units of its output; the
    # share of its discards that are careless; and the baseline that chooses those.
    noise: float
    slips: float
    careless: Address


class Bot(Struct):
    """A part that the agent lacks is 0."""

    plan_of: Address
    apply: Address
    action_mask: Address
    choose: Address
    choose_quickly: Address  # the same without search
    baseline: Address  # a baseline's own choice; in a search, that of the other seats
    net: Net
    skill: float
    styles: Address
    style: int  # its row among those
    for_match: bool
    make_likely: Address  # adjusts a sampled deal
    rollouts: int  # for each decision
    holds_back: bool  # its search tries partial lays, which are no actions of the environment
    net_deals: float  # the net's opinion of a turn counts as so many rollouts
    net_error: float  # how far off it is between two discards, in units of its output
    clock: Address
    due: float  # by that clock


class Turn(Struct):
    """A seat's packed moves, as far as its next draw or its turn's end."""

    value: float  # the edge that the agent then expects, or NO_VALUE
    length: int
    moves: Annotated[Array, np.int32, MAX_TURN]


class Mask(Struct):
    allows: Annotated[Array, np.int8, ACTIONS_101]


new_turn, new_mask = on_stack(Turn), on_stack(Mask)
_flags_at = array_at(Flags)


@indirect
def call_choose(kernel: Address, bot: Bot, knowledge: Knowledge, key: int, scratch: Scratch) -> int:
    raise NotImplementedError


@indirect
def call_baseline(kernel: Address, knowledge: Knowledge, key: int, scratch: Scratch) -> int:
    raise NotImplementedError


def bot_for(game: str, choose: object) -> Linked[Bot]:
    engine = ENGINES[game]
    moving = {"plan_of": engine.plan_of, "apply": engine.apply}
    return Linked(Bot, moving | {"choose": choose, "choose_quickly": choose, "skill": 1.0})


@kernel
def seconds_left(bot: Bot) -> float:
    return bot.due - read_clock(bot.clock) if bot.clock else math.inf


@kernel
def legal_actions(bot: Bot, seat: Knowledge, mask: Mask, scratch: Scratch) -> None:
    flags = _flags_at(address_of(mask), (ACTIONS_101,))
    call_action_mask(bot.action_mask, seat.public, own_rack(seat), flags, scratch)


@kernel
def begin_turn(knowledge: Knowledge, table: Table, turn: Turn) -> None:
    """The table is for trying the seat's own moves, so its hidden tiles are made up."""
    determinize(knowledge, 0, table)
    turn.value, turn.length = NO_VALUE, 0


@kernel
def play_from(
    bot: Bot, table: Table, rack: Tiles, action: int, turn: Turn, scratch: Scratch
) -> None:
    """Play the action with only these of the mover's tiles, and add its moves to the turn."""
    plan = new_plan()
    call_plan_of(bot.plan_of, table.public, rack, action, plan, scratch)
    for step in range(plan.length):
        call_apply(bot.apply, table, plan.moves[step])
        turn.moves[turn.length] = plan.moves[step]
        turn.length += 1


@kernel
def play(bot: Bot, table: Table, action: int, turn: Turn, scratch: Scratch) -> None:
    play_from(bot, table, rack_of(table, table.public.seat), action, turn, scratch)


@kernel
def turn_from(
    bot: Bot, choose: Address, seat: Knowledge, action: int, key: int, turn: Turn, scratch: Scratch
) -> None:
    """Play this action, and then those that `choose` gives."""
    table, knowledge = new_table(), new_knowledge()
    begin_turn(seat, table, turn)
    play(bot, table, action, turn, scratch)
    while move_kind(turn.moves[turn.length - 1]) not in (DRAW, PASS, DISCARD, FINISH):
        know(table, table.public.seat, knowledge)
        play(bot, table, call_choose(choose, bot, knowledge, key, scratch), turn, scratch)


@kernel
def whole_turn(
    bot: Bot, choose: Address, seat: Knowledge, key: int, turn: Turn, scratch: Scratch
) -> None:
    turn_from(bot, choose, seat, call_choose(choose, bot, seat, key, scratch), key, turn, scratch)
