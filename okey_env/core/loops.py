"""Loops over many tables. Those that need a game's rules are made from that game's kernels.

`matches` has a row for each table, or none at all if the tables play single hands.
"""

from collections.abc import Callable

from okey_env.core.deal import deal
from okey_env.core.knowledge import determinize, know
from okey_env.core.match import MatchState, begin_match, deal_hand, settle_hand
from okey_env.core.moves import Plan, new_plan
from okey_env.core.state import Knowledge, Public, RuleSet, Table, own_rack, rack_of
from okey_env.core.tiles import Tiles
from okey_env.jit import entry, kernel
from okey_env.jit.structs import FlagGrid, Flags, IntGrid, Ints, Rows, Scratch

FaultKernel = Callable[[Public, Tiles, int, Scratch], int]
ApplyKernel = Callable[[Table, int], None]
MaskKernel = Callable[[Public, Tiles, Flags, Scratch], None]
PlanKernel = Callable[[Public, Tiles, int, Plan, Scratch], None]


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


@entry
def determinize_rows(knowledge: Rows[Knowledge], keys: Ints, tables: Rows[Table]) -> None:
    for row in range(len(keys)):
        determinize(knowledge[row], keys[row], tables[row])


@kernel
def write_log(log: IntGrid, lengths: Ints, index: int, plan: Plan) -> None:
    """A log with no columns keeps nothing. Any other must have room for the plan."""
    for step in range(plan.length if log.shape[1] else 0):
        log[index, lengths[index]] = plan.moves[step]
        lengths[index] += 1


def mask_loop(action_mask: MaskKernel) -> Callable[..., None]:
    @entry
    def mask_rows(knowledge: Rows[Knowledge], masks: FlagGrid, scratch: Scratch) -> None:
        for row in range(len(knowledge)):
            action_mask(knowledge[row].public, own_rack(knowledge[row]), masks[row], scratch)

    return mask_rows


def step_loop(plan_of: PlanKernel, apply: ApplyKernel) -> Callable[..., None]:
    @entry
    def step_rows(
        tables: Rows[Table],
        which: Ints,
        actions: Ints,
        log: IntGrid,
        lengths: Ints,
        scratch: Scratch,
    ) -> None:
        plan = new_plan()
        for row in range(len(which)):
            table = tables[which[row]]
            plan_of(table.public, rack_of(table, table.public.seat), actions[row], plan, scratch)
            for step in range(plan.length):
                apply(table, plan.moves[step])
            write_log(log, lengths, which[row], plan)

    return step_rows


def replay_loop(fault: FaultKernel, apply: ApplyKernel) -> Callable[..., tuple[int, int]]:
    @entry
    def replay(tables: Rows[Table], moves: Ints, scratch: Scratch) -> tuple[int, int]:
        table = tables[0]
        for played in range(len(moves)):
            found = fault(table.public, rack_of(table, table.public.seat), moves[played], scratch)
            if found:
                return played, found
            apply(table, moves[played])
        return len(moves), 0

    return replay
