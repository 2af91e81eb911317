"""Tables with rewards and observations: what every environment, and PPO, is built on."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any

import numpy as np

from okey_env.core.loops import know_rows
from okey_env.core.moves import MAX_LEGAL
from okey_env.core.state import Knowledge, Table
from okey_env.encoding.atomic import atomic_masks, atomic_moves
from okey_env.encoding.memory import Memory
from okey_env.engines import ENGINES
from okey_env.envs.illegal import ALL_LEGAL, first_illegal, replace_illegal
from okey_env.envs.options import Options
from okey_env.envs.steps import Episode, StepResult, Terms, advance_loop, begin_episodes
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.jit.structs import (
    Array,
    FloatGrid,
    HoldsArrays,
    Ints,
    Rows,
    as_array,
    as_rows,
    new_rows,
    scratch,
)
from okey_env.objectives import OBJECTIVES
from okey_env.rules import Rules
from okey_env.tables import Tables


class Episodes(HoldsArrays):
    """After `advance`, `results`, `observations` and `masks` hold a row for each table."""

    def __init__(
        self, rules: Rules, count: int, options: Options, *, deals_again: bool, threads: int = 1
    ) -> None:
        self.encoding = options.encoding_for(rules)
        self.in_match = options.episode == "match"
        self.tables = Tables(rules, count, logged=True, matches=self.in_match)
        self.results = as_array(new_rows(StepResult, count))
        self.observations = np.zeros((count, self.encoding.size), np.float32)
        # Kernels trust these, so users get only copies.
        self.masks = np.zeros((count, self.encoding.action_count), np.int8)
        self.illegal = np.zeros(count, np.int8)
        self._forgiving = options.on_illegal == "random"
        self._episodes = new_rows(Episode, count)
        self._memories = as_array(new_rows(Memory, count))
        self._terms = new_rows(Terms, 1)
        terms = self._terms[0]
        terms.rules, terms.tables, terms.shaping = rules.compiled, count, options.shaping
        terms.objective, terms.reward_scale = (
            OBJECTIVES.index(options.reward),
            options.scale_for(rules),
        )
        terms.deals_again, terms.packed_moves = deals_again, self.encoding.is_atomic
        bounds = sorted({count * thread // threads for thread in range(threads + 1)})
        self._parts = [slice(first, end) for first, end in pairwise(bounds)]
        self._pool: tuple[int, ThreadPoolExecutor] | None = None
        self._states: FloatGrid | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_pool": None, "_states": None}

    def seed(self, key: int) -> None:
        self._terms[0].key = key
        as_array(self._episodes)["next_number"] = self.tables.everyone()

    def begin(self) -> None:
        """Deal each table its next episode."""
        begin_episodes(self._terms, self.tables.rows, self.tables.matches, self._episodes)
        self.tables.log_lengths[:] = self.illegal[:] = 0

    def deal_next(self) -> None:
        """Go on with every match, in an environment that does not deal again by itself."""
        self.tables.deal_next(self.tables.everyone())
        as_array(self._episodes)["is_fresh"] = True

    def check(self, actions: Ints) -> None:
        """Raise for a bad action, or with `on_illegal="random"` put a legal one in its place."""
        if (index := first_illegal(self.masks, actions, self._forgiving)) != ALL_LEGAL:
            raise self._refusal(index, int(actions[index]))
        if self._forgiving:
            replace_illegal(self.masks, actions, self._episodes, self.illegal)

    def advance(self, actions: Ints) -> None:
        """Play checked actions, and only look at the tables with NO_ACTION."""
        tables = self.tables
        tables.make_room()
        self._in_parts(
            self._advance,
            as_array(tables.rows),
            as_array(tables.matches),
            tables.log,
            tables.log_lengths,
            as_array(self._episodes),
            self._memories,
            self.results,
            self.observations,
            self.masks,
            actions,
        )

    def states(self) -> FloatGrid:
        """Every table with its hidden tiles, by `encoding.state_layout`. The array is reused."""
        if self._states is None:
            self._states = np.empty((len(self.tables), self.encoding.state_size), np.float32)
        write = self.encoding.encoder.write_states
        arrays = as_array(self.tables.rows), self._memories, self._states
        self._in_parts(lambda *part: write(*part, scratch()), *arrays)
        return self._states

    def close(self) -> None:
        """Stop the threads. A later step would start them again."""
        if self._pool:
            self._pool[1].shutdown()
        self._pool = None

    def _advance(self, tables: Array, *arrays: Array) -> None:
        encoding, encoder, (*_, masks, actions) = self.encoding, self.encoding.encoder, arrays
        if encoding.is_atomic:
            atomic_moves(_knowledge_at(tables), actions, actions)
        apply = ENGINES[encoding.rules.game].apply
        advance = advance_loop(apply, encoder.observe, encoder.potential)
        advance(self._terms, tables, *arrays, scratch())
        if encoding.is_atomic:
            atomic_masks(_knowledge_at(tables), masks, np.empty(MAX_LEGAL, np.int64), scratch())

    def _in_parts(self, work: Callable[..., None], *arrays: Array) -> None:
        """Each thread gets its own rows of all the arrays."""
        if len(self._parts) == 1:
            work(*arrays)
            return
        own, *others = ([array[part] for array in arrays] for part in self._parts)
        # Threads do not survive a fork.
        if self._pool is None or self._pool[0] != os.getpid():
            self._pool = os.getpid(), ThreadPoolExecutor(len(others), "okey-tables")
        futures = [self._pool[1].submit(work, *part) for part in others]
        try:
            work(*own)
        finally:
            wait(futures)
        for future in futures:
            future.result()

    def _refusal(self, index: int, action: int) -> OkeyError:
        public = self.tables.rows[index].public
        where = f"table {index}: " if self._terms[0].deals_again else ""
        try:
            name = self.encoding.describe(self.encoding.in_range(action), int(public.indicator))
        except OkeyError as error:
            return OkeyError(f"{where}{error}")
        return IllegalMoveError(
            f"{where}{name} is not legal for seat {self.results['seat'][index]} now. Choose from "
            'the action mask, or give on_illegal="random" to play a random legal action instead',
            "illegal_action",
        )


def _knowledge_at(tables: Array) -> Rows[Knowledge]:
    knowledge = new_rows(Knowledge, len(tables))
    know_rows(as_rows(Table, tables), np.arange(len(tables)), knowledge)
    return knowledge
