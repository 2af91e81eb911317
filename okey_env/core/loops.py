"""Loops over many tables that are the same in both games."""

from okey_env.core.compiler import entry, kernel
from okey_env.core.deal import deal
from okey_env.core.knowledge import imagine, know
from okey_env.core.moves import Plan
from okey_env.core.records import IntGrid, Ints, Rows
from okey_env.core.state import Knowledge, RuleSet, Table


@entry
def deal_rows(tables: Rows[Table], which: Ints, rules: RuleSet, keys: Ints, starters: Ints) -> None:
    for row in range(len(which)):
        deal(tables[which[row]], rules, keys[row], starters[row])


@entry
def know_rows(tables: Rows[Table], which: Ints, knowledge: Rows[Knowledge]) -> None:
    for row in range(len(which)):
        table = tables[which[row]]
        know(table, table.public.seat, knowledge[row])


@entry
def imagine_rows(knowledge: Rows[Knowledge], keys: Ints, tables: Rows[Table]) -> None:
    for row in range(len(keys)):
        imagine(knowledge[row], keys[row], tables[row])


@kernel
def write_log(log: IntGrid, lengths: Ints, index: int, plan: Plan) -> None:
    """A log with no columns keeps nothing. Any other must have room for the plan."""
    for step in range(plan.length if log.shape[1] else 0):
        log[index, lengths[index]] = plan.moves[step]
        lengths[index] += 1
