"""The one place that chooses between the games. Nothing is compiled until it is called."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from okey_env.classic import play as classic
from okey_env.classic import scoring as classic_scoring
from okey_env.core.actions import ACTIONS_101, CLASSIC_ACTIONS
from okey_env.core.calls import ApplyKernel, FaultKernel, MaskKernel, PlanKernel
from okey_env.core.loops import mask_rows, replay
from okey_env.core.moves import MAX_LEGAL, Plan
from okey_env.core.score_lines import Line
from okey_env.core.state import Knowledge, Public, Table
from okey_env.core.tiles import Tiles
from okey_env.jit.addresses import Address, address_here
from okey_env.jit.structs import FlagGrid, Ints, Rows, Scratch, new, scratch
from okey_env.notation.moves import Move, move_of
from okey_env.okey101 import effects, planned, planner, play, scoring


@dataclass(frozen=True)
class Engine:
    """One game's kernels, as Python calls them. Actions are planned ones."""

    actions: int
    fault: FaultKernel
    apply: ApplyKernel
    list_legal: Callable[[Public, Tiles, Ints, Scratch], int]
    action_mask: MaskKernel
    plan_of: PlanKernel
    itemise: Callable[[Rows[Table], int, Rows[Line], int], int]
    # Only 101 has turns that can reach a dead end, and moves that are charged for.
    has_way_out: Callable[[Public, Tiles, Scratch], bool] | None = None
    list_charges: Callable[[Address, Rows[Table], Ints, int, Rows[Line]], int] | None = None

    def legal_moves(self, public: Public, rack: Tiles) -> list[Move]:
        """In the order of their text."""
        codes, indicator = np.empty(MAX_LEGAL, np.int64), int(public.indicator)
        found = self.list_legal(public, rack, codes, scratch())
        return sorted([move_of(code, indicator) for code in codes[:found].tolist()])

    def plan(self, public: Public, rack: Tiles, action: int) -> list[int]:
        """The packed moves of a legal action."""
        plan = new(Plan)
        self.plan_of(public, rack, action, plan, scratch())
        return list(plan.moves[: plan.length].tolist())

    def masks(self, knowledge: Rows[Knowledge]) -> FlagGrid:
        """The legal actions of seats that are to move."""
        masks = np.empty((len(knowledge), self.actions), np.int8)
        mask_rows(address_here(self.action_mask), knowledge, masks, scratch())
        return masks

    def replay(self, table: Rows[Table], moves: Sequence[int]) -> tuple[int, int]:
        """Play up to the first illegal move. Return how many were played, and that move's fault."""
        fault, apply = address_here(self.fault), address_here(self.apply)
        return replay(fault, apply, table, np.array(moves, np.int64), scratch())

    def charges(
        self, table: Rows[Table], moves: Sequence[int], first: int, lines: Rows[Line]
    ) -> int:
        """Write what the moves from place `first` on charge, and return how many lines that is."""
        if self.list_charges is None:
            return 0
        return self.list_charges(
            address_here(self.apply), table, np.array(moves, np.int64), first, lines
        )


ENGINES = {
    "classic": Engine(
        CLASSIC_ACTIONS,
        classic.fault,
        classic.apply,
        classic.legal_moves,
        classic.action_mask,
        classic.plan_of,
        classic_scoring.itemise,
    ),
    "101": Engine(
        ACTIONS_101,
        play.fault,
        effects.apply,
        play.legal_moves,
        planned.action_mask,
        planned.plan_of,
        scoring.itemise,
        planner.has_way_out,
        scoring.list_charges,
    ),
}
