"""Okey 101 on many tables at once."""

from okey_env.core.compiler import entry
from okey_env.core.loops import write_log
from okey_env.core.moves import new_plan
from okey_env.core.records import FlagGrid, IntGrid, Ints, Rows
from okey_env.core.state import Knowledge, Table, own_rack, rack_of
from okey_env.okey101.effects import apply
from okey_env.okey101.planned import action_mask, plan_of


@entry
def mask_rows(knowledge: Rows[Knowledge], masks: FlagGrid) -> None:
    for row in range(len(knowledge)):
        action_mask(knowledge[row].public, own_rack(knowledge[row]), masks[row])


@entry
def step_rows(tables: Rows[Table], which: Ints, actions: Ints, log: IntGrid, lengths: Ints) -> None:
    plan = new_plan()
    for row in range(len(which)):
        table = tables[which[row]]
        plan_of(table.public, rack_of(table, table.public.seat), actions[row], plan)
        for step in range(plan.length):
            apply(table, plan.moves[step])
        write_log(log, lengths, which[row], plan)
