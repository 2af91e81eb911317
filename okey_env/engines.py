"""The entries of each game under common names. Nothing is compiled until it is called."""

from collections.abc import Callable
from dataclasses import dataclass

from okey_env.classic import loops as classic_loops
from okey_env.classic import planned as classic_planned
from okey_env.classic import play as classic_play
from okey_env.core.actions import ACTIONS_101, CLASSIC_ACTIONS
from okey_env.core.moves import Plan
from okey_env.core.records import FlagGrid, Flags, IntGrid, Ints, Rows
from okey_env.core.state import Knowledge, Public, Table
from okey_env.core.tiles import Tiles
from okey_env.okey101 import effects, loops, planned, play


@dataclass(frozen=True)
class Engine:
    actions: int
    fault: Callable[[Public, Tiles, int], int]
    apply: Callable[[Table, int], None]
    legal_moves: Callable[[Public, Tiles, Ints], int]
    action_mask: Callable[[Public, Tiles, Flags], None]
    plan_of: Callable[[Public, Tiles, int, Plan], None]
    mask_rows: Callable[[Rows[Knowledge], FlagGrid], None]
    step_rows: Callable[[Rows[Table], Ints, Ints, IntGrid, Ints], None]


_ENGINES = (
    Engine(
        CLASSIC_ACTIONS,
        classic_play.fault,
        classic_play.apply,
        classic_play.legal_moves,
        classic_planned.action_mask,
        classic_planned.plan_of,
        classic_loops.mask_rows,
        classic_loops.step_rows,
    ),
    Engine(
        ACTIONS_101,
        play.fault,
        effects.apply,
        play.legal_moves,
        planned.action_mask,
        planned.plan_of,
        loops.mask_rows,
        loops.step_rows,
    ),
)


def engine_for(game: int) -> Engine:
    """`game` is CLASSIC or OKEY_101, as in a RuleSet."""
    return _ENGINES[game]
