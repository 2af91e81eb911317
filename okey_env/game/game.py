"""One hand, played move by move."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from okey_env.core.chance import key_for, mix
from okey_env.core.deal import as_dealt, deal
from okey_env.core.state import NO_SEAT, PLAYING, Public, Table
from okey_env.engines import ENGINES
from okey_env.errors import IllegalMoveError, OkeyError, RecordError
from okey_env.formats import fields
from okey_env.formats.fields import END_NAMES, per_seat, whole
from okey_env.formats.record_form import (
    dealt_table,
    fill,
    rack_at,
    read_result,
    record_of,
    result_of,
    rules_at,
)
from okey_env.formats.recorded_moves import RecordedMoves, read_moves
from okey_env.formats.refusals import refusal
from okey_env.formats.table_from_view import draws_of, table_from_view
from okey_env.game.breakdown import ScoreLine, Start, in_words, score_lines
from okey_env.game.view import View
from okey_env.jit.structs import Rows, new, new_rows, row_bytes, row_from
from okey_env.notation.moves import Move, move_of, read_move
from okey_env.rules import Rules, RulesLike, as_rules
from okey_env.tables import knowledge_at


class RecordedMoveError(RecordError, IllegalMoveError):
    """A record's move that cannot be played."""


def seed_key(purpose: str, seed: int | None) -> int:
    """The key of a user's seed. Without a seed, one that nobody can guess."""
    return key_for(purpose, secrets.randbits(64) if seed is None else whole("seed", seed))


class Game:
    """A hand of Okey. Make one with `deal`, `from_record` or `from_view`."""

    def __init__(
        self,
        rules: Rules,
        tables: Rows[Table],
        moves: Iterable[Move] = (),
        *,
        in_match: bool = False,
        has_history: bool = True,
        has_deal: bool = True,
        start: Start | None = None,
    ) -> None:
        self.rules = rules
        self.rows = tables
        self.moves = list(moves)
        self._origin: dict[str, Any] = {
            "in_match": in_match,
            "has_history": has_history,
            "has_deal": has_deal,
            "start": None if has_deal else start or Start(row_bytes(tables), len(self.moves)),
        }

    # Numpy is slow to reach into a row, and an environment's game is seldom looked at.
    @cached_property
    def _table(self) -> Table:
        return self.rows[0]

    @cached_property
    def _public(self) -> Public:
        return self._table.public

    @cached_property
    def _indicator(self) -> int:
        return int(self._public.indicator)

    @classmethod
    def deal(
        cls,
        rules: RulesLike,
        seed: int | None = None,
        *,
        starter: int | None = None,
        totals: Sequence[int] | None = None,
    ) -> "Game":
        """Shuffle and deal. The seed also draws the starter, unless one is given."""
        rules = as_rules(rules)
        first = NO_SEAT if starter is None else whole("starter", starter, 0, rules.players - 1)
        standing = fields.optional(
            {"totals": totals}, totals=per_seat(fields.points, rules.players)
        )
        tables = new_rows(Table, 1)
        deal(tables[0], rules.compiled, mix(seed_key("play", seed), 0), first)
        fill(tables[0].public, standing)
        return cls(rules, tables)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Game":
        """Play a record's moves. If they end the hand, any result that it states must be right."""
        try:
            record, rules = fields.header(record)
            moves, in_match = read_moves(record), record.get("seating") is not None
            game = cls(rules, dealt_table(record, rules, moves), in_match=in_match)
            game._replay(moves)
            game._check_result(read_result(record, rules.players))
        except IllegalMoveError as error:
            raise RecordedMoveError(str(error), error.code) from None
        except RecordError:
            raise
        except OkeyError as error:
            raise RecordError(str(error)) from None
        return game

    @classmethod
    def from_view(cls, view: View | Mapping[str, Any], seed: int | None = None) -> "Game":
        """A game that agrees with the view, with all that the seat cannot know dealt anew."""
        if not isinstance(view, View):
            view = View.from_dict(view)
        tables = table_from_view(view, seed_key("imagine", seed))
        has_history = view.moves is not None
        return cls(
            view.rules,
            tables,
            view.moves or (),
            has_history=has_history,
            has_deal=has_history and not view.over,
        )

    @classmethod
    def from_table(
        cls, rules: Rules, table: Table, log: Iterable[int] | None = (), in_match: bool = False
    ) -> "Game":
        """A copy of a compiled table, played by these packed moves; None if none were kept."""
        indicator = int(table.public.indicator)
        has_history = log is not None
        moves = [move_of(int(code), indicator) for code in (() if log is None else log)]
        tables = row_from(Table, row_bytes(table))
        rules = rules_at(rules, table.public)
        return cls(
            rules, tables, moves, in_match=in_match, has_history=has_history, has_deal=has_history
        )

    @property
    def seat(self) -> int:
        """The seat to move."""
        return int(self._public.seat)

    @property
    def over(self) -> bool:
        return bool(self._public.end != PLAYING)

    @property
    def scores(self) -> list[int] | None:
        """What each seat adds to its total, once the hand is over."""
        return result_of(self._public, self.rules.players).get("scores")

    @property
    def breakdown(self) -> list[list[dict[str, Any]]] | None:
        """Once the hand is over, for each seat the parts that add up to its score."""
        if not self.over:
            return None
        parts: list[list[dict[str, Any]]] = [[] for _ in range(self.rules.players)]
        for line in self.score_lines():
            parts[line.seat].append({"part": line.part, "points": line.points})
        return parts

    def score_lines(self) -> list[ScoreLine]:
        """The `breakdown` with its causes. Until the hand is over, the charges so far."""
        if (start := self._origin["start"]) is None:
            as_dealt(self._table, dealt := new(Table))
            start = Start(row_bytes(dealt), 0)
        engine = ENGINES[self.rules.game]
        return score_lines(engine, start, self.moves, self.rows if self.over else None)

    def legal_moves(self) -> list[Move]:
        return ENGINES[self.rules.game].legal_moves(self._public, rack_at(self._table, self.seat))

    def play(self, move: str) -> None:
        """Play a move, or raise IllegalMoveError and leave the game as it was."""
        moves = read_move(move, self._indicator, int(self._public.meld_count))
        # A long run or set is several moves, and is tried on a copy first.
        if len(moves) > 1:
            self.copy()._play(moves, whole_move=move)
        self._play(moves)

    def view(self, seat: int) -> View:
        knowledge = knowledge_at(self.rows, whole("seat", seat, 0, self.rules.players - 1))
        dealt = int(self._table.dealt_once[seat]), int(self._table.dealt_twice[seat])
        if not self._origin["has_history"]:
            return View(self.rules, knowledge, None, dealt=dealt)
        drawn = draws_of(self.rules, self._table, self.moves, seat)
        return View(self.rules, knowledge, self.moves, drawn, dealt=dealt)

    def record(self) -> dict[str, Any]:
        if not self._origin["has_deal"]:
            raise RecordError(
                "this game has no record, since its deal is unknown: it was made from a position "
                "without a history, or from the view of a hand that was over"
            )
        log = (move.code for move in self.moves)
        return record_of(self.rules, self._table, log, self._origin["in_match"])

    def copy(self) -> "Game":
        return _restore(*self._state())

    __copy__ = copy

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, self._state()

    def __repr__(self) -> str:
        state = f"over, scores {self.scores}" if self.over else f"seat {self.seat} to move"
        return f"<Game of {self.rules.game}, {len(self.moves)} moves, {state}>"

    def _state(self) -> tuple[Rules, bytes, list[Move], dict[str, Any]]:
        return self.rules, row_bytes(self.rows), self.moves, self._origin

    def _play(self, moves: Sequence[Move], whole_move: str | None = None) -> None:
        played, fault = ENGINES[self.rules.game].replay(self.rows, [move.code for move in moves])
        self.moves += moves[:played]
        if fault:
            raise refusal(fault, moves[played], self.rules, self._table, whole_move)

    def _replay(self, recorded: RecordedMoves) -> None:
        for stop in (*recorded.named, None):
            try:
                self._play(recorded.moves[len(self.moves) : stop])
            except IllegalMoveError as error:
                place = recorded.places[len(self.moves)]
                raise IllegalMoveError(f"move {place}: {error}", error.code) from None
            if stop is not None:
                recorded.check_tile(stop, self.rows)
        if recorded.fault:
            raise recorded.fault

    def _check_result(self, stated: dict[str, Any]) -> None:
        if "end" in stated:
            stated["end"] = END_NAMES[stated["end"]]
        for key, true in result_of(self._public, self.rules.players).items():
            if stated.get(key, true) != true:
                why = in_words(self.score_lines(), true, stated[key]) if key == "scores" else ""
                raise RecordError(f'"{key}" is {stated[key]}, but the moves give {true}{why}', key)


def _restore(rules: Rules, table: bytes, moves: list[Move], origin: dict[str, Any]) -> Game:
    return Game(rules, row_from(Table, table), moves, **origin)
