"""The tables under all three environments, and the one path that steps and observes them."""

from types import ModuleType

import numpy as np

from okey_env.core.loops import know_rows
from okey_env.core.moves import MAX_LEGAL
from okey_env.core.records import Array, FloatGrid, Ints, Rows, as_array, new_rows
from okey_env.core.state import Knowledge
from okey_env.encoding.atomic import atomic_masks, atomic_moves
from okey_env.envs import classic_steps, okey101_steps
from okey_env.envs.episodes import (
    ALL_LEGAL,
    REWARDS,
    Episode,
    Outcome,
    Setup,
    begin_episodes,
    first_illegal,
    replace_illegal,
)
from okey_env.envs.options import Options
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.rules import Rules
from okey_env.tables import Tables

EVERY_TABLE = slice(None)


class Hall:
    """After `advance`, `outcomes`, `observations` and `masks` hold a row for each table."""

    def __init__(self, rules: Rules, count: int, options: Options, *, deals_again: bool) -> None:
        self.rules = rules
        self.options = options
        self.encoding = options.encoding_for(rules)
        self.tables = Tables(rules, count, logged=True)
        self.episodes = as_array(new_rows(Episode, count))
        self.outcomes = as_array(new_rows(Outcome, count))
        self.observations = np.zeros((count, self.encoding.size), np.float32)
        # Kernels trust these, so users get only copies.
        self.masks = np.zeros((count, self.encoding.action_count), np.int8)
        self.illegal = np.zeros(count, np.int8)
        self.setups = new_rows(Setup, 1)
        setup = self.setups[0]
        setup.rules, setup.tables = rules.compiled, count
        setup.reward, setup.reward_scale = REWARDS.index(options.reward), options.scale_for(rules)
        setup.shaping, setup.matches = options.shaping, options.episode == "match"
        setup.deals_again, setup.packed_moves = deals_again, self.encoding.is_atomic

    @property
    def _steps(self) -> ModuleType:
        return okey101_steps if self.rules.game == "101" else classic_steps

    def seed(self, key: int) -> None:
        self.setups[0].key = key
        self.episodes["next_number"] = self.tables.everyone()

    def begin(self) -> None:
        """Deal each table its next episode."""
        begin_episodes(self.setups, self.episodes, self.tables.rows)  # type: ignore[arg-type]
        self.tables.log_lengths[:] = self.illegal[:] = 0

    def check(self, actions: Ints) -> None:
        """Raise for a bad action, or with `on_illegal="random"` put a legal one in its place."""
        forgiving = self.options.on_illegal == "random"
        if (index := first_illegal(self.masks, actions, forgiving)) != ALL_LEGAL:
            raise self._refusal(index, int(actions[index]))
        if forgiving:
            replace_illegal(self.masks, actions, self.episodes, self.illegal)  # type: ignore[arg-type]

    def advance(self, actions: Ints, part: slice = EVERY_TABLE) -> None:
        """Play checked actions at some tables, and only look at those with NO_ACTION.

        Threads may advance different parts at once. The logs must have room.
        """
        tables, actions, masks = self.tables, actions[part], self.masks[part]
        is_atomic = self.encoding.is_atomic
        if is_atomic:
            atomic_moves(self._knowledge(part), actions, actions)
        self._steps.advance(
            self.setups,
            as_array(tables.rows)[part],
            self.episodes[part],
            tables.log[part],
            tables.log_lengths[part],
            self.outcomes[part],
            self.observations[part],
            masks,
            actions,
        )
        if is_atomic:
            atomic_masks(self._knowledge(part), masks, np.empty(MAX_LEGAL, np.int64))

    def write_states(self, states: FloatGrid, part: slice = EVERY_TABLE) -> None:
        self._steps.write_states(
            as_array(self.tables.rows)[part], self.episodes[part], states[part]
        )

    def _knowledge(self, part: slice) -> Rows[Knowledge]:
        which: Array = self.tables.everyone()[part]
        knowledge = new_rows(Knowledge, len(which))
        know_rows(self.tables.rows, which, knowledge)
        return knowledge

    def _refusal(self, index: int, action: int) -> OkeyError:
        public = self.tables.rows[index].public
        where = f"table {index}: " if self.setups[0].deals_again else ""
        try:
            name = self.encoding.describe(self.encoding.in_range(action), int(public.indicator))
        except OkeyError as error:
            return OkeyError(f"{where}{error}")
        return IllegalMoveError(
            f"{where}{name} is not legal for seat {self.outcomes['seat'][index]} now. Choose from "
            'the action mask, or give on_illegal="random" to play a random legal action instead',
            "illegal_action",
        )
