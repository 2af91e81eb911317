"""Files of records: one hand a line, read and written as a stream."""

import gzip
import json
import os
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from okey_env.errors import OkeyError, RecordError
from okey_env.formats.fields import MAX_BYTES, read_json
from okey_env.formats.files import GrowingFile
from okey_env.game.game import Game
from okey_env.words import plural

# Real records pack to about a tenth, and one hand repeated to about a two-hundredth.
MAX_PACKING = 500
# Below this much text, no ratio is suspicious.
_ALWAYS_UNPACKED = 2 * MAX_BYTES
MAX_EMPTY_LINES = 100_000
_MOST_NAMED = 5
_LONG_LINE = 1 << 16
_GZIP_MAGIC = b"\x1f\x8b"
_BLANK = b" \t\r\n\xef\xbb\xbf"
_ONE_A_LINE = "a record is one JSON object on one line"

NumberedLine = tuple[int, bytes]


class CutOffError(RecordError):
    """The file ends in the middle of a hand. All whole hands before it have been read."""

    def __init__(self, message: str, code: str = "cut_off") -> None:
        super().__init__(message, code)


def read_records(path: str | os.PathLike[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object. Nothing in an object is checked."""
    for number, line in _lines(Path(path)):
        yield number, _record_in(line, f"{path}, line {number}")


def check_games(
    path: str | os.PathLike[str], rules_of: Callable[[dict[str, Any]], object]
) -> Iterator[tuple[int, Game | RecordError]]:
    """Each line's number, and its game under the rules that `rules_of` gives it, or its fault."""
    number = 0
    try:
        for number, line in _lines(Path(path)):
            try:
                record = _record_in(line, place := f"{path}, line {number}")
                yield number, game_of(record, place, rules_of=rules_of)
            except RecordError as error:
                yield number, error
    except RecordError as error:
        if not number:
            raise
        yield number + 1, error


class UsableGames:
    """A file's games, for those who study the moves: one bad line does not cost the others.

    A bad line is skipped. Scores that follow house rules which we lack are replaced by those that
    the moves give here. `warn` tells of both.
    """

    def __init__(
        self, path: str | os.PathLike[str], piece: list[NumberedLine] | None = None
    ) -> None:
        self.path, self._piece = path, piece
        self.usable = self.skipped = self.rescored = 0
        self.first_errors: list[RecordError] = []
        self.last_error: RecordError | None = None

    def lines(self) -> Iterator[tuple[int, dict[str, Any], Game] | None]:
        """Each line's number, its record and its game, or None for a bad line."""
        try:
            for number, line in _lines(Path(self.path)) if self._piece is None else self._piece:
                try:
                    yield number, *self._replayed(line, f"{self.path}, line {number}")
                except RecordError as error:
                    self._skip(error)
                    yield None
        except RecordError as error:
            self._skip(error)
            yield None

    def pieces(self, size: int) -> Iterator[list[NumberedLine]]:
        """The lines unread, for readers of their own. `absorb` takes back what those found."""
        piece: list[NumberedLine] = []
        try:
            for line in _lines(Path(self.path)):
                piece.append(line)
                if len(piece) == size or len(line[1]) > _LONG_LINE:
                    yield piece
                    piece = []
        except RecordError as error:
            self._skip(error)
        if piece:
            yield piece

    def absorb(self, other: "UsableGames") -> None:
        self.usable, self.rescored = self.usable + other.usable, self.rescored + other.rescored
        self.skipped += other.skipped
        self.first_errors += other.first_errors[: _MOST_NAMED - len(self.first_errors)]

    def warn(self, when: str = "") -> None:
        notices = [f"skipped {error}" for error in self.first_errors]
        if self.skipped > len(self.first_errors):
            notices += [f"skipped {self.skipped:,} bad lines of {self.path}{when or ' in all'}"]
        if self.rescored:
            notices += [
                f"{self.path}: the scores of {plural(self.rescored, 'hand')}{when} are not those "
                "that the moves give, and may follow house rules that this toolkit lacks; its own "
                "scoring is used"
            ]
        for notice in notices:
            warnings.warn(notice, stacklevel=1)

    def _replayed(self, line: bytes, place: str) -> tuple[dict[str, Any], Game]:
        record = _record_in(line, place)
        game = game_of(record, place, any_scores=True)
        self.usable += 1
        if record.get("scores") in (None, game.scores):
            return record, game
        self.rescored += 1
        return record | {"scores": game.scores}, game

    def _skip(self, error: RecordError) -> None:
        self.skipped, self.last_error = self.skipped + 1, error
        if len(self.first_errors) < _MOST_NAMED:
            self.first_errors.append(error)


@contextmanager
def record_writer(path: str | os.PathLike[str]) -> Iterator[Callable[..., None]]:
    """Gives `write(*records)`, which keeps all of them or, if the disk is full, none."""
    path = Path(path)
    if path.is_dir() or not Path(os.path.realpath(path)).parent.is_dir():
        cause = "it is a folder" if path.is_dir() else "its folder does not exist"
        raise OkeyError(f"cannot write records to {path}: {cause}")

    def write(*records: Mapping[str, Any]) -> None:
        lines = "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in records).encode()
        try:
            # A gzip file may have many members. With no time in them, equal hands give equal bytes.
            file.add(gzip.compress(lines, 6, mtime=0) if path.suffix.lower() == ".gz" else lines)
        except BrokenPipeError:
            raise OkeyError(f"cannot write records to {path}: its reader has gone") from None

    with closing(GrowingFile(path)) as file:
        yield write


def _record_in(line: bytes, place: str) -> dict[str, Any]:
    try:
        record = read_json(line)
    except OkeyError as error:
        raise _unreadable(place, line, error) from None
    if not isinstance(record, dict):
        raise RecordError(f"{place}: {_ONE_A_LINE}")
    return record


def game_of(
    record: dict[str, Any],
    place: str,
    any_scores: bool = False,
    rules_of: Callable[[dict[str, Any]], object] | None = None,
) -> Game:
    """The game after a record's moves. An error begins with `place`."""
    try:
        record = record | {"rules": rules_of(record)} if rules_of else record
        game = Game.from_record(record | {"scores": None} if any_scores else record)
        if not game.over and (record.get("end") or record.get("scores")):
            raise RecordError("the record has a result, but its moves do not end the hand", "end")
    except OkeyError as error:
        raise RecordError(f"{place}: {error}", getattr(error, "code", "bad_record")) from None
    return game


def _unreadable(place: str, line: bytes, error: OkeyError) -> RecordError:
    text = line.strip(_BLANK)
    if text in (b"{", b"["):
        return RecordError(f"{place}: {_ONE_A_LINE}, and this JSON is spread over several")
    stops_early = text.startswith(b"{") and text.count(b"{") > text.count(b"}")
    if stops_early and not line.endswith(b"\n") and len(line) <= MAX_BYTES:
        return CutOffError(f"{place}: the file is cut off here")
    return RecordError(f"{place}: {error}")


def _lines(path: Path) -> Iterator[NumberedLine]:
    number = 0
    try:
        with path.open("rb") as file:
            stream: IO[bytes] | gzip.GzipFile = file
            if file.peek(2).startswith(_GZIP_MAGIC):
                stream = gzip.GzipFile(fileobj=file)
            unpacked, empty, is_rest = 0, 0, False
            while line := stream.readline(MAX_BYTES + 1):
                number += not is_rest
                unpacked += len(line)
                if stream is not file and _is_bomb(unpacked, file):
                    raise RecordError(
                        f"{path}, line {number}: unpacks to more than {MAX_PACKING} times its "
                        "size, which is the limit"
                    )
                # Of a line that is too long, only the start is passed on, to be refused.
                was_rest, is_rest = is_rest, not line.endswith(b"\n")
                if was_rest:
                    continue
                if len(line) > MAX_BYTES or line.strip(_BLANK):
                    empty = 0
                    yield number, line
                elif (empty := empty + 1) > MAX_EMPTY_LINES:
                    raise RecordError(
                        f"{path}, line {number}: more than {MAX_EMPTY_LINES:,} empty lines in a row"
                    )
    except EOFError:
        raise CutOffError(f"{path}, line {number + 1}: the file is cut off here") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise RecordError(f"{path}, line {number + 1}: damaged gzip data ({error})") from None
    except OSError as error:
        raise RecordError(f"{path}: cannot read this file: {error.strerror}") from None


def _is_bomb(unpacked: int, file: IO[bytes]) -> bool:
    return unpacked > _ALWAYS_UNPACKED and file.seekable() and unpacked > MAX_PACKING * file.tell()
