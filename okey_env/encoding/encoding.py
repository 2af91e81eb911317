"""`Encoding`: from a view to numbers, and from an action back to moves."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH, FIRST_PLAN, PLAN_NAMES
from okey_env.core.state import Knowledge, Table
from okey_env.encoding.atomic import atomic_masks, atomic_moves
from okey_env.encoding.history import recall_rows, recall_tables
from okey_env.encoding.layout import layout_of, size_of
from okey_env.encoding.solver_cache import SolverCache
from okey_env.encoding.v2.expansion import Expansion, movers
from okey_env.encoding.versions import ENCODERS, Encoder, encode_loop
from okey_env.engines import ENGINES
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.formats.fields import one_of
from okey_env.formats.table_from_view import put_draws
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.jit.structs import Array, FlagGrid, Ints, Rows, new_rows, scratch
from okey_env.notation.moves import Move, move_of, read_move
from okey_env.notation.tiles import tile_names
from okey_env.rules import RulesLike, as_rules
from okey_env.tables import Tables
from okey_env.tasks import takes_task
from okey_env.words import quote

DEFAULT_VERSION = 1
ViewLike = View | Mapping[str, Any]


class Encoding:
    """The observations and actions of the environments, for a net that plays outside them."""

    @takes_task
    def __init__(
        self,
        rules: RulesLike = "classic",
        actions: str = "planned",
        hints: bool = True,
        encoding: int = DEFAULT_VERSION,
        *,
        task: str | None = None,
    ) -> None:
        self.rules, self.task = as_rules(rules), task
        self.actions: str = one_of("actions", actions, "planned", "atomic")
        self.hints: bool = one_of("hints", hints, True, False)
        self.version: int = one_of("encoding", encoding, *ENCODERS)
        encoder = self.encoder
        atomic = encoder.atomic_actions if self.actions == "atomic" else None
        self.is_atomic = atomic is not None
        self.layout = layout_of(encoder.table + encoder.hints * self.hints)
        self.state_layout = layout_of(encoder.state)
        self.action_layout = dict(atomic or encoder.planned_actions)
        self.size = size_of(self.layout)
        self.state_size = size_of(self.state_layout)
        self.action_count = size_of(self.action_layout)
        self.dtype = np.dtype(encoder.dtype)
        self._expansion = Expansion(self.layout) if self.dtype == np.uint8 else None
        self.expanded_layout = self._expansion.layout if self._expansion else self.layout
        self.expanded_size = size_of(self.expanded_layout)

    def __repr__(self) -> str:
        options = f"actions={self.actions!r}, hints={self.hints}, encoding={self.version}"
        return f"Encoding({self.rules!r}, {options})"

    @property
    def options(self) -> dict[str, Any]:
        return {"encoding": self.version, "actions": self.actions, "hints": self.hints}

    @property
    def encoder(self) -> Encoder:
        return ENCODERS[self.version][self.rules.game]

    def encode(self, knowledge: Rows[Knowledge]) -> tuple[Array, FlagGrid]:
        """An observation and a mask for each row of compiled views. They hold no moves yet."""
        observations = np.zeros((len(knowledge), self.size), self.dtype)
        masks = np.zeros((len(knowledge), self.action_count), np.int8)
        encode_loop(self.encoder.observe)(knowledge, observations.view(np.uint8), masks, scratch())
        if self.is_atomic:
            atomic_masks(knowledge, masks, scratch())
        return observations, masks

    def states(self, tables: Rows[Table]) -> Array:
        """Each table with its hidden tiles, by `state_layout`."""
        states = np.empty((len(tables), self.state_size), self.dtype)
        caches = new_rows(SolverCache, len(tables))
        self.encoder.write_states(tables, caches, states.view(np.uint8), scratch())
        return states

    def recall(
        self, table: Rows[Table], log: Ints, lengths: Ints, knowledge: Rows[Knowledge], rows: Array
    ) -> None:
        """Write the moves into observations of one hand. `lengths` is how many came before each."""
        if self.encoder.most_moves:
            recall_rows(table, log, lengths, knowledge, self.encoder.most_moves, rows)

    def recall_tables(
        self, tables: Tables, which: Ints, knowledge: Rows[Knowledge], rows: Array
    ) -> None:
        """The same for the seats to move at these logged tables."""
        if room := self.encoder.most_moves:
            recall_tables(tables.rows, which, tables.log, tables.log_lengths, knowledge, room, rows)

    def recall_view(self, view: View, row: Array) -> None:
        """The same for a view's observation."""
        if self.encoder.most_moves and view.moves:
            log, table = np.array([move.code for move in view.moves], np.int64), new_rows(Table, 1)
            table[0].public = view.public
            put_draws(view.rules, table[0], view.moves, view.seat, view.drawn_tiles)
            self.recall(table, log, np.array([len(log)]), view.knowledge, row[None])

    def observe(self, view: ViewLike) -> dict[str, Array]:
        """What the environments give that seat. Its mask is empty unless it is to move."""
        view = self._checked(view)
        observations, masks = self.encode(view.knowledge)
        self.recall_view(view, observations[0])
        return {"observation": observations[0], "action_mask": masks[0]}

    def expand(self, observations: Any) -> Any:
        """Floats from -1 to 1 by `expanded_layout`, as an array or a tensor like the one given."""
        rows = self._as_rows(observations)
        floats = self._expansion(rows) if self._expansion else rows
        return floats.reshape(*np.shape(observations)[:-1], self.expanded_size)

    def movers(self, observations: Any) -> Any:
        """For each entry of `move_codes`, how many seats after the observer its player sits."""
        if not self.encoder.most_moves:
            raise OkeyError(f"encoding {self.version} holds no moves: give encoding=2")
        found = movers(self.layout, self._as_rows(observations))
        return found.reshape(*np.shape(observations)[:-1], self.encoder.most_moves)

    def moves(self, view: ViewLike, action: int) -> list[Move]:
        """The atomic moves of a legal action, in order."""
        view, action = self._checked(view), self.in_range(action)
        if not self.encode(view.knowledge)[1][0, action]:
            raise IllegalMoveError(
                f"{self.describe(action, view.indicator_face)} is not legal here"
            )
        return self._moves(view, action)

    def action(self, view: ViewLike, move: str) -> int:
        """The action that makes this legal move and no other."""
        view = self._checked(view)
        wanted = list(read_move(move, view.indicator_face, int(view.public.meld_count)))
        for action in np.flatnonzero(self.encode(view.knowledge)[1]).tolist():
            if self._moves(view, action) == wanted:
                return int(action)
        if not view.to_move:
            raise IllegalMoveError(f"seat {view.seat} is not to move", "not_to_move")
        # The rule's own words, if the move breaks one.
        Game.from_view(view, seed=0).play(move)
        cause = (
            "a meld has only two swaps" if self.is_atomic else 'table moves need actions="atomic"'
        )
        if len(wanted) > 1:
            cause = f"it is {len(wanted)} atomic moves: {'; '.join(wanted)}"
        raise OkeyError(f"no one action makes the move {quote(move)}: {cause}")

    def in_range(self, action: Any) -> int:
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if isinstance(action, bool) or not 0 <= number < self.action_count:
            shown = repr(action) if isinstance(action, np.ndarray | np.generic) else quote(action)
            raise OkeyError(
                f"an action is one integer from 0 to {self.action_count - 1}, not {shown[:80]}"
            )
        return number

    def describe(self, action: int, indicator: int) -> str:
        """An action's number and name, for a message."""
        plane = next(p for p in self.action_layout.values() if action < p.offset + p.size)
        place = action - plane.offset
        if plane.offset in (FIRST_DISCARD, FIRST_FINISH):
            return f"action {action} ({plane.name} {tile_names(indicator)[place]})"
        is_plan = plane.offset == FIRST_PLAN and not self.is_atomic
        return f"action {action} ({PLAN_NAMES[place] if is_plan else plane.name})"

    def _as_rows(self, observations: Any) -> Any:
        rows = observations if hasattr(observations, "shape") else np.asarray(observations)
        if tuple(rows.shape[-1:]) != (self.size,):
            raise OkeyError(
                f"an observation is an array of {self.size} entries, and the shape given is "
                f"{tuple(rows.shape)}"
            )
        return rows.reshape(-1, self.size)

    def _checked(self, view: ViewLike) -> View:
        view = view if isinstance(view, View) else View.from_dict(view)
        if view.rules.game != self.rules.game:
            raise OkeyError(
                f"this encoding is for the game {self.rules.game}, and the view is of "
                f"{view.rules.game}"
            )
        return view

    def _moves(self, view: View, action: int) -> list[Move]:
        if self.is_atomic:
            codes = np.array([action], np.int64)
            atomic_moves(view.knowledge, codes, codes)
            return [move_of(codes.item(), view.indicator_face)]
        plan = ENGINES[self.rules.game].plan(view.public, view.own_tiles, action)
        return [move_of(code, view.indicator_face) for code in plan]
