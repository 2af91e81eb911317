"""All that one seat may know."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from okey_env.core.state import PLAYING, Knowledge, Public
from okey_env.core.tiles import Tiles
from okey_env.engines import ENGINES
from okey_env.errors import OkeyError, ViewError
from okey_env.formats.fields import FORMAT, optional
from okey_env.formats.view_form import facts_of, facts_text
from okey_env.formats.view_input.reader import read_view
from okey_env.jit.structs import Rows, row_bytes, row_from
from okey_env.notation.moves import Move, seats_and_moves
from okey_env.notation.tiles import FACE_NAMES, listed, tile_names
from okey_env.rules import Rules


class View:
    """One seat's knowledge at one moment. It holds no hidden tile, and no way to the game.

    A view for a bot has a `table`: a text that is the same for all views of its seat and hand.
    """

    def __init__(
        self,
        rules: Rules,
        knowledge: Rows[Knowledge],
        moves: Iterable[Move] | None,
        drawn: Iterable[int] | None = None,
        table: str | None = None,
        dealt: tuple[int, int] = (0, 0),
    ) -> None:
        self.rules, self.table, self._dealt = rules, table, dealt
        self.knowledge = knowledge
        self.moves = tuple(moves) if moves is not None and rules.visible_discards == "all" else None
        self.drawn_tiles = None if drawn is None or self.moves is None else tuple(drawn)

    @classmethod
    def from_dict(cls, view: Mapping[str, Any]) -> "View":
        """Read and check a view's JSON form, whole or partial."""
        try:
            return cls(*read_view(view), **optional(view, table=_table_name))
        except OkeyError as error:
            raise ViewError(f"bad view: {error}") from None

    def for_bot(self, place: int = 0) -> "View":
        """With a `table`, made of the seat's own dealt tiles and its table's place among others."""
        if self.table is not None:
            return self
        public = self.public
        known = (place, self.seat, self.indicator_face, public.starter, public.hand, *self._dealt)
        table = hashlib.blake2b(str([*map(int, known)]).encode(), digest_size=8).hexdigest()
        return View(self.rules, self.knowledge, self.moves, self.drawn_tiles, table)

    @cached_property
    def public(self) -> Public:
        return self.knowledge[0].public

    @cached_property
    def seat(self) -> int:
        return int(self.knowledge[0].seat)

    @cached_property
    def indicator_face(self) -> int:
        return int(self.public.indicator)

    @property
    def indicator(self) -> str:
        return FACE_NAMES[self.indicator_face]

    @cached_property
    def own_tiles(self) -> Tiles:
        knowledge = self.knowledge[0]
        return Tiles(int(knowledge.rack_once), int(knowledge.rack_twice))

    @property
    def rack(self) -> list[str]:
        names = tile_names(self.indicator_face)
        return [names[tile] for tile in listed(*self.own_tiles)]

    @property
    def over(self) -> bool:
        return bool(self.public.end != PLAYING)

    @property
    def to_move(self) -> bool:
        return not self.over and bool(self.public.seat == self.seat)

    @property
    def legal(self) -> list[Move]:
        """The legal atomic moves; none for a seat that is not to move."""
        return list(self._legal)

    @cached_property
    def _legal(self) -> list[Move]:
        return (
            ENGINES[self.rules.game].legal_moves(self.public, self.own_tiles)
            if self.to_move
            else []
        )

    @property
    def history(self) -> list[tuple[int, Move]] | None:
        """Each move so far with its seat, or None if the seat is told no history."""
        if self.moves is None:
            return None
        return seats_and_moves(self.moves, int(self.public.starter), self.rules.players)

    @property
    def draws(self) -> list[str] | None:
        """The tiles that this seat drew from the stock, in order, or None if it is not told."""
        names = tile_names(self.indicator_face)
        return None if self.drawn_tiles is None else [names[tile] for tile in self.drawn_tiles]

    def to_dict(self, *, draws: bool = True) -> dict[str, Any]:
        """Without the seat's own draws, encoding 2 shows less than it did in training."""
        own = self.draws if draws else None
        facts = facts_text(facts_of(self.public), self.rules, self.indicator_face)
        result = {key: facts.pop(key) for key in ("end", "finisher", "scores")}
        history = self.history
        return {
            "format": FORMAT,
            **({} if self.table is None else {"table": self.table}),
            "rules": self.rules.to_dict() if self.table is None else self.rules.in_full(),
            "seat": self.seat,
            "starter": facts.pop("starter"),
            "indicator": self.indicator,
            "rack": " ".join(self.rack),
            **facts,
            "history": None if history is None else [[seat, move.text] for seat, move in history],
            **({} if own is None else {"draws": " ".join(own)}),
            "legal": [move.text for move in self._legal],
            **(result if self.over else {}),
        }

    def __eq__(self, other: object) -> bool:
        """The draws and the table's name do not count, since a view need not give them."""
        if not isinstance(other, View):
            return False
        one, another = (View(each.rules, each.knowledge, each.moves) for each in (self, other))
        return one.to_dict() == another.to_dict()

    def __hash__(self) -> int:
        return hash((self.rules, self.seat, self.own_tiles, self.moves))

    def __repr__(self) -> str:
        return f"<View of seat {self.seat}: {' '.join(self.rack)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        rest = (self.moves, self.drawn_tiles, self.table, self._dealt)
        return _restore, (self.rules, row_bytes(self.knowledge), *rest)


def _table_name(value: object) -> str | None:
    """Any other value is ignored, since a stored view may use this key for something else."""
    return value if isinstance(value, str) else None


def _restore(rules: Rules, knowledge: bytes, *rest: Any) -> View:
    return View(rules, row_from(Knowledge, knowledge), *rest)
