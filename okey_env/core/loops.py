"""Loops over many tables. Those that need a game's rules are given the addresses of its kernels.

`matches` has a row for each table, or none at all if the tables play single hands.
"""

from okey_env.core.calls import call_action_mask, call_apply, call_fault, call_plan_of
from okey_env.core.deal import deal
from okey_env.core.knowledge import know
from okey_env.core.match import MatchState, begin_match, deal_hand, settle_hand
from okey_env.core.moves import Plan, new_plan
from okey_env.core.state import Knowledge, Public, RuleSet, Table, own_rack, rack_of
from okey_env.jit import entry, kernel
from okey_env.jit.addresses import Address
from okey_env.jit.structs import FlagGrid, IntGrid, Ints, Rows, Scratch


@kernel
def player_at(matches: Rows[MatchState], public: Public, seat: int) -> int:
    """A player keeps its number for a whole match, while seats close up as others leave."""
    return int(public.seating[seat]) if len(matches) else seat


@kernel
def begin(
    tables: Rows[Table],
    matches: Rows[MatchState],
    index: int,
    rules: RuleSet,
    key: int,
    starter: int,
) -> None:
    """Deal a single hand, or the first of a match."""
    if len(matches):
        begin_match(matches[index], rules, key, starter)
        deal_hand(matches[index], tables[index])
    else:
        deal(tables[index], rules, key, starter)


@entry
def begin_rows(
    tables: Rows[Table],
    matches: Rows[MatchState],
    which: Ints,
    rules: RuleSet,
    keys: Ints,
    starters: Ints,
) -> None:
    for row in range(len(which)):
        begin(tables, matches, which[row], rules, keys[row], starters[row])


@entry
def settle_rows(tables: Rows[Table], matches: Rows[MatchState], which: Ints) -> None:
    for row in range(len(which)):
        settle_hand(matches[which[row]], tables[which[row]])


@entry
def deal_next_rows(tables: Rows[Table], matches: Rows[MatchState], which: Ints) -> None:
    for row in range(len(which)):
        deal_hand(matches[which[row]], tables[which[row]])


@entry
def know_rows(tables: Rows[Table], which: Ints, knowledge: Rows[Knowledge]) -> None:
    for row in range(len(which)):
        table = tables[which[row]]
        know(table, table.public.seat, knowledge[row])


@kernel
def write_log(log: IntGrid, lengths: Ints, index: int, plan: Plan) -> None:
    """A log with no columns keeps nothing. Any other must have room for the plan."""
    for step in range(plan.length if log.shape[1] else 0):
        log[index, lengths[index]] = plan.moves[step]
        lengths[index] += 1


@entry
def mask_rows(
    action_mask: Address, knowledge: Rows[Knowledge], masks: FlagGrid, scratch: Scratch
) -> None:
    for row in range(len(knowledge)):
        seat = knowledge[row]
        call_action_mask(action_mask, seat.public, own_rack(seat), masks[row], scratch)


@kernel
def play_action(
    plan_of: Address, apply: Address, table: Table, action: int, plan: Plan, scratch: Scratch
) -> None:
    """`plan` becomes the moves that were played."""
    call_plan_of(plan_of, table.public, rack_of(table, table.public.seat), action, plan, scratch)
    for step in range(plan.length):
        call_apply(apply, table, plan.moves[step])


@entry
def step_rows(
    plan_of: Address,
    apply: Address,
    tables: Rows[Table],
    which: Ints,
    actions: Ints,
    log: IntGrid,
    lengths: Ints,
    scratch: Scratch,
) -> None:
    plan = new_plan()
    for row in range(len(which)):
        play_action(plan_of, apply, tables[which[row]], actions[row], plan, scratch)
        write_log(log, lengths, which[row], plan)


@entry
def replay(
    fault: Address, apply: Address, tables: Rows[Table], moves: Ints, scratch: Scratch
) -> tuple[int, int]:
    """Play up to the first illegal move. Return how many were played, and that move's fault."""
    table, public = tables[0], tables[0].public
    for played in range(len(moves)):
        found = call_fault(fault, public, rack_of(table, public.seat), moves[played], scratch)
        if found:
            return played, found
        call_apply(apply, table, moves[played])
    return len(moves), 0
