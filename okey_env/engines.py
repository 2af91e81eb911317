"""The one place that chooses between the games. Nothing is compiled until it is called."""

from collections.abc import Callable, Sequence

import numpy as np

from okey_env.classic import play as classic
from okey_env.core.actions import ACTIONS_101, CLASSIC_ACTIONS
from okey_env.core.loops import (
    ApplyKernel,
    FaultKernel,
    MaskKernel,
    PlanKernel,
    mask_loop,
    replay_loop,
    step_loop,
)
from okey_env.core.moves import MAX_LEGAL, Plan
from okey_env.core.state import Knowledge, Public, Table
from okey_env.core.tiles import Tiles
from okey_env.jit.structs import FlagGrid, IntGrid, Ints, Rows, Scratch, new, scratch
from okey_env.notation.moves import Move, move_of
from okey_env.okey101 import effects, planned, play


class Engine:
    """One game's kernels, as Python calls them. Actions are planned ones."""

    def __init__(
        self,
        actions: int,
        fault: FaultKernel,
        apply: ApplyKernel,
        legal_moves: Callable[[Public, Tiles, Ints, Scratch], int],
        action_mask: MaskKernel,
        plan_of: PlanKernel,
    ) -> None:
        self.actions, self.apply = actions, apply
        self._legal_moves, self._plan_of = legal_moves, plan_of
        self._mask_rows, self._step_rows = mask_loop(action_mask), step_loop(plan_of, apply)
        self._replay = replay_loop(fault, apply)

    def legal_moves(self, public: Public, rack: Tiles) -> list[Move]:
        """In the order of their text."""
        codes, indicator = np.empty(MAX_LEGAL, np.int64), int(public.indicator)
        found = self._legal_moves(public, rack, codes, scratch())
        return sorted([move_of(code, indicator) for code in codes[:found].tolist()])

    def plan(self, public: Public, rack: Tiles, action: int) -> list[int]:
        """The packed moves of a legal action."""
        plan = new(Plan)
        self._plan_of(public, rack, action, plan, scratch())
        return list(plan.moves[: plan.length].tolist())

    def masks(self, knowledge: Rows[Knowledge]) -> FlagGrid:
        """The legal actions of seats that are to move."""
        masks = np.empty((len(knowledge), self.actions), np.int8)
        self._mask_rows(knowledge, masks, scratch())
        return masks

    def step(
        self, tables: Rows[Table], which: Ints, actions: Ints, log: IntGrid, lengths: Ints
    ) -> None:
        self._step_rows(tables, which, actions, log, lengths, scratch())

    def replay(self, table: Rows[Table], moves: Sequence[int]) -> tuple[int, int]:
        """Play up to the first illegal move. Return how many were played, and that move's fault."""
        return self._replay(table, np.array(moves, np.int64), scratch())


ENGINES = {
    "classic": Engine(
        CLASSIC_ACTIONS,
        classic.fault,
        classic.apply,
        classic.legal_moves,
        classic.action_mask,
        classic.plan_of,
    ),
    "101": Engine(
        ACTIONS_101,
        play.fault,
        effects.apply,
        play.legal_moves,
        planned.action_mask,
        planned.plan_of,
    ),
}
