"""All that the server holds, so that a reload loses nothing: a match and a record file."""

import tempfile
from collections.abc import AsyncIterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from fastapi.concurrency import run_in_threadpool

from okey_app.table.live_match import LiveMatch, TableError
from okey_app.table.menu import Menu
from okey_env.errors import OkeyError, RecordError
from okey_env.formats.records import read_records
from okey_env.game.game import Game

MAX_FILE_BYTES = 256 * 1024 * 1024


class RecordFile:
    """`problem` says why the file could not be read past its first `hands` hands."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.hands = 0
        self.problem: str | None = None
        self._folder = tempfile.TemporaryDirectory(prefix="okey-table-")
        self._path = Path(self._folder.name) / "records"
        self._opened: tuple[int, dict[str, Any], Game] | None = None

    @classmethod
    async def received(cls, name: str, chunks: AsyncIterator[bytes]) -> "RecordFile":
        records = cls(name)
        try:
            await records._store(chunks)
            await run_in_threadpool(records._count)
        except BaseException:
            records.close()
            raise
        return records

    def hand(self, index: int) -> tuple[dict[str, Any], Game]:
        """A record, and the game after all of its moves."""
        if self._opened is None or self._opened[0] != index:
            line, record = next(islice(read_records(self._path), index, None))
            try:
                self._opened = index, record, Game.from_record(record)
            except OkeyError as error:
                raise RecordError(f"{self.name}, line {line}: {error}") from None
        return self._opened[1:]

    def close(self) -> None:
        self._folder.cleanup()

    async def _store(self, chunks: AsyncIterator[bytes]) -> None:
        with self._path.open("wb") as file:
            async for chunk in chunks:
                if file.tell() + len(chunk) > MAX_FILE_BYTES:
                    limit = f"{MAX_FILE_BYTES >> 20} MB"
                    raise RecordError(f"{self.name}: the table opens files of up to {limit}")
                file.write(chunk)

    def _count(self) -> None:
        try:
            for _ in read_records(self._path):
                self.hands += 1
        except RecordError as error:
            self.problem = str(error).replace(str(self._path), self.name)
        if not self.hands:
            raise RecordError(self.problem or f"{self.name}: there is no record in this file")
        self.hand(0)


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
