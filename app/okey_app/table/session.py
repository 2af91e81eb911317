"""All that the server holds, so that a reload loses nothing: a match and a record file."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from okey_app.table.live_match import LiveMatch, TableError
from okey_app.table.menu import Menu
from okey_app.table.record_file import RecordFile
from okey_env.game.game import Game


class Session:
    def __init__(self, menu: Menu, seed: int | None = None) -> None:
        self.menu, self.seed = menu, seed
        self.live: LiveMatch | None = None
        self.file: RecordFile | None = None

    def started(self) -> LiveMatch:
        if self.live is None:
            raise TableError("no match has been started", "no_match")
        return self.live

    def start_match(self, table: str, opponents: Sequence[str]) -> None:
        rules = self.menu.rules(table).replace(players=len(opponents) + 1)
        specs = [self.menu.agent(table, name) for name in opponents]
        self._replace(LiveMatch(table, rules, specs, self.seed))

    def start_daily(self, table: str) -> None:
        self._replace(LiveMatch.daily(table, self.menu.rules(table), datetime.now(UTC).date()))

    def open_file(self, file: RecordFile | None) -> None:
        if self.file:
            self.file.close()
        self.file = file

    def hands(self, source: str) -> int:
        if source == "match":
            return len(self.started().records)
        return self.file.hands if self.file else 0

    def hand(self, source: str, index: int) -> tuple[dict[str, Any], Game]:
        """A hand of the open "file", or a finished one of the "match", and its game."""
        if index >= self.hands(source):
            raise TableError(f"there is no hand {index + 1} to show", "no_hand")
        if source == "file" and self.file:
            return self.file.hand(index)
        record = self.started().records[index]
        return record, Game.from_record(record)

    def close(self) -> None:
        self._replace(None)
        self.open_file(None)

    def _replace(self, live: LiveMatch | None) -> None:
        if self.live:
            self.live.close()
        self.live = live
