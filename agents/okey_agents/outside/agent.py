"""An outside bot as an agent, and what a run allows it."""

import hashlib
import itertools
import json
import math
import os
import re
import shlex
import tempfile
import threading
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from okey_agents.outside.process import TIME_TO_EXIT, LineProcess, SilenceError
from okey_agents.protocol import FEW_DEALS, AgentError, BatchAgent
from okey_env.core.moves import DRAW
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.formats.files import naming
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.rules import RulesLike
from okey_env.words import quote

MOVE_TIMEOUT = 30.0
STARTUP_TIMEOUT = 30.0


@dataclass(frozen=True)
class BotSettings:
    """The options of `okey eval` with these names. Times are in seconds."""

    move_timeout: float = MOVE_TIMEOUT
    startup_timeout: float | None = None
    bot_logs: Path | None = None
    on_failure: str = "stop"

    def __post_init__(self) -> None:
        for name, seconds in (("move", self.move_timeout), ("start-up", self.first_timeout)):
            if not 0 < seconds < math.inf:
                raise OkeyError(f"the {name} timeout must be above 0 seconds, not {seconds}")
        if self.on_failure not in ("stop", "forfeit"):
            raise OkeyError(f'on_failure is "stop" or "forfeit", not {quote(self.on_failure)}')

    @property
    def first_timeout(self) -> float:
        """For a bot's first answer, which has to wait for its start-up."""
        if self.startup_timeout is None:
            return max(STARTUP_TIMEOUT, self.move_timeout)
        return self.startup_timeout


DEFAULT_BOTS = BotSettings()


FAILURE_FORMAT = 1
# Enough for the half-played turns of a few thousand tables.
_MOST_EXPECTED = 1 << 14
_LONGEST_QUOTE = 200
_QUOTED_LINES = 3
_LONGEST_STEM = 48


class BotError(AgentError):
    """An outside bot that crashed, hung, flooded its output or gave no legal move."""


class CommandAgent(BatchAgent):
    """Starts the bot at once. `close` ends it and all that it started; so does our own end."""

    deals_at_once = FEW_DEALS

    def __init__(
        self,
        command: str,
        rules: RulesLike,
        settings: BotSettings = DEFAULT_BOTS,
        name: str | None = None,
    ) -> None:
        super().__init__(rules)
        self._command, self._settings, self._name = command, settings, name or f"cmd:{command}"
        # The later moves of a turn, each under a digest of the view that will ask for it.
        self._expected: OrderedDict[bytes, str] = OrderedDict()
        self._log = None if settings.bot_logs is None else _new_log(settings.bot_logs, self._name)
        self._is_closed = self._has_failed = False
        self._lifetime = threading.Lock()
        self.restart()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts a bot of its own."""
        return CommandAgent, (self._command, self.rules, self._settings, self._name)

    def restart(self) -> bool:
        """After a failure, which has ended the bot. False if the agent was closed meanwhile."""
        with self._lifetime:
            if not self._is_closed:
                log = None if self._log is None else partial(_append, self._log)
                self._process = _start(self._command, log)
                self._is_starting = True
            return not self._is_closed

    def act(self, view: View) -> str:
        if not view.to_move:
            raise AgentError(f"seat {view.seat} is not to move in this view")
        line, answer = _line_of(view), None
        if (move := self._expected.get(_digest(line))) is not None:
            return move
        settings = self._settings
        seconds = settings.first_timeout if self._is_starting else settings.move_timeout
        try:
            answer = self._process.ask(line, seconds).decode("utf-8-sig", "replace")
            self._is_starting = False
            return self._first_move(view, answer.strip())
        except SilenceError as error:
            cause = f"{error}, while starting up" if self._is_starting else str(error)
        except OkeyError as error:
            cause = f"answered {_quoted(answer or '')}: {error}"
        raise self._failure(cause, line, answer)

    def act_batch(self, views: Iterable[View]) -> list[str]:
        return [self.act(view) for view in views]

    def close(self) -> None:
        with self._lifetime:
            self._is_closed = True
        try:
            if not self._process.let_exit():
                warnings.warn(
                    f'the bot "{self._name}" was killed, since it was still running '
                    f"{TIME_TO_EXIT:g} s after its input had ended",
                    stacklevel=1,
                )
        finally:
            self._process.kill()

    def _first_move(self, view: View, answer: str) -> str:
        """Check all of the answer's moves, and keep the later ones."""
        if answer.lower().startswith("error:"):
            raise OkeyError("it could not play this view")
        moves = [move.strip() for move in answer.split(";") if move.strip()]
        if not moves:
            raise OkeyError("that is no move")
        if len(moves) == 1 and moves[0] in view.legal:
            return moves[0]
        game = Game.from_view(view, seed=0)
        for place, move in enumerate(moves):
            if game.over or game.seat != view.seat:
                raise IllegalMoveError(f"{_quoted(move)} comes after the end of its turn")
            if place:
                self._expect(game.view(view.seat), move)
            game.play(move)
            # The bot is asked again once it can see its tile.
            if game.moves[-1].kind == DRAW:
                break
        return moves[0]

    def _expect(self, view: View, move: str) -> None:
        key = _digest(_line_of(view))
        self._expected[key] = move
        self._expected.move_to_end(key)
        if len(self._expected) > _MOST_EXPECTED:
            self._expected.popitem(last=False)

    def _failure(self, cause: str, line: bytes, answer: str | None) -> BotError:
        message = f'the bot "{self._name}" {cause}'
        if not self._process.kill.alive:
            return BotError(message)
        stderr = self._process.read_stderr()
        self._process.kill()
        if self._has_failed:
            return BotError(message)
        self._has_failed = True
        report = {"format": FAILURE_FORMAT, "bot": self._name, "cause": cause, "answer": answer}
        report |= {"stderr": stderr, "view": json.loads(line)}
        if last_words := _last_words(stderr):
            message += "\n  ".join(["\nIts standard error ends with", *map(_quoted, last_words)])
        try:
            descriptor, path = tempfile.mkstemp(
                ".json", "okey-bot-failure-", self._settings.bot_logs
            )
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                json.dump(report, file)
        except OSError as error:
            return BotError(f"{message}\nThe view could not be saved: {error.strerror}")
        return BotError(f"{message}\nThe view and its standard error are saved in {path}")


def _last_words(stderr: str) -> list[str]:
    """Many runtimes print the cause before a stack trace, whose lines are indented."""
    return re.findall(r"^\S[^\r\n]*", stderr.strip(), re.MULTILINE)[-_QUOTED_LINES:]


def _new_log(folder: Path, name: str) -> Path:
    """A file that no other bot, and no earlier run, has."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = re.sub(r"[^\w.-]+", "_", name.removeprefix("cmd:"))[-_LONGEST_STEM:].strip("._-")
    for number in itertools.count(1):
        with suppress(FileExistsError):
            (path := folder / f"{stem or 'bot'}-{number}.log").touch(exist_ok=False)
            break
    return path


def _append(path: Path, content: bytes) -> None:
    with naming(path), path.open("ab") as file:
        file.write(content)


def _start(command: str, log: Callable[[bytes], None] | None) -> LineProcess:
    if os.name != "posix":
        raise BotError("cmd: agents need Linux, macOS or WSL")
    try:
        if words := shlex.split(command):
            return LineProcess(words, log)
        cause = 'a command must follow, as in "cmd:node bot.js"'
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
    raise BotError(f'cannot start the bot "cmd:{command}": {cause}')


def _line_of(view: View) -> bytes:
    return json.dumps(view.to_dict(), separators=(",", ":")).encode()


def _digest(line: bytes) -> bytes:
    return hashlib.blake2b(line, digest_size=16).digest()


def _quoted(text: str) -> str:
    return json.dumps(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")
