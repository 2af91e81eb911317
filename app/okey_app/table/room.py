"""All that the server holds, so that a reload loses nothing: a sitting and a record file."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from okey_app.table.menu import Menu
from okey_app.table.shelf import RecordFile
from okey_app.table.sitting import Sitting
from okey_env.errors import OkeyError
from okey_env.game.game import Game


class Room:
    def __init__(self, menu: Menu, seed: int | None = None) -> None:
        self.menu, self.seed = menu, seed
        self.sitting: Sitting | None = None
        self.file: RecordFile | None = None

    def seated(self) -> Sitting:
        if self.sitting is None:
            raise OkeyError("no match has been started")
        return self.sitting

    def sit_down(self, table: str, opponents: Sequence[str]) -> None:
        rules = self.menu.rules(table).replace(players=len(opponents) + 1)
        specs = [self.menu.agent(name) for name in opponents]
        self._replace(Sitting(table, rules, specs, self.seed))

    def sit_down_daily(self, table: str) -> None:
        self._replace(Sitting.daily(table, self.menu.rules(table), datetime.now(UTC).date()))

    def shelve(self, file: RecordFile | None) -> None:
        if self.file:
            self.file.close()
        self.file = file

    def hands(self, source: str) -> int:
        if source == "match":
            return len(self.seated().records)
        return self.file.hands if self.file else 0

    def hand(self, source: str, index: int) -> tuple[dict[str, Any], Game]:
        """A hand of the open "file", or a finished one of the "match", and its game."""
        if index >= self.hands(source):
            raise OkeyError(f"there is no hand {index + 1} to show")
        if source == "file" and self.file:
            return self.file.hand(index)
        record = self.seated().records[index]
        return record, Game.from_record(record)

    def close(self) -> None:
        self._replace(None)
        self.shelve(None)

    def _replace(self, sitting: Sitting | None) -> None:
        if self.sitting:
            self.sitting.close()
        self.sitting = sitting
