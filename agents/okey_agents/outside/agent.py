"""An outside bot as an agent, and what a run allows it."""

import itertools
import json
import math
import os
import re
import shlex
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from okey_agents.outside.answers import OutsideAgent
from okey_agents.outside.process import TIME_TO_EXIT, LineProcess, SilenceError
from okey_agents.protocol import AgentError
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.formats.files import naming
from okey_env.game.view import View
from okey_env.notation.moves import UnreadableMoveError
from okey_env.rules import RulesLike

MOVE_TIMEOUT = 30.0
STARTUP_TIMEOUT = 30.0
STOP, FORFEIT = "stop", "forfeit"
FAILURE_FORMAT = 1
_LONGEST_QUOTE = 200
_QUOTED_LINES = 3
_LONGEST_STEM = 48


@dataclass(frozen=True)
class BotSettings:
    """The options of `okey eval` with these names. Times are in seconds."""

    move_timeout: float = MOVE_TIMEOUT
    startup_timeout: float | None = None
    bot_logs: Path | None = None
    on_failure: str = STOP  # or FORFEIT, or the spec of a stand-in

    def __post_init__(self) -> None:
        for name, seconds in (("move", self.move_timeout), ("start-up", self.first_timeout)):
            if not 0 < seconds < math.inf:
                raise OkeyError(f"the {name} timeout must be above 0 seconds, not {seconds}")

    @property
    def first_timeout(self) -> float:
        """For a bot's first answer, which has to wait for its start-up."""
        if self.startup_timeout is None:
            return max(STARTUP_TIMEOUT, self.move_timeout)
        return self.startup_timeout


DEFAULT_BOTS = BotSettings()


class BotError(AgentError):
    """An outside bot that crashed, hung, flooded its output or gave no legal move."""

    def __init__(self, message: str, code: str = "crash") -> None:
        super().__init__(message)
        self.code = code


class CommandAgent(OutsideAgent):
    """Starts the bot at once. `close` ends it and all that it started; so does our own end."""

    def __init__(
        self,
        command: str,
        rules: RulesLike,
        settings: BotSettings = DEFAULT_BOTS,
        name: str | None = None,
    ) -> None:
        super().__init__(rules)
        self._command, self._settings, self._name = command, settings, name or f"cmd:{command}"
        self._log = None if settings.bot_logs is None else _new_log(settings.bot_logs, self._name)
        self._is_closed = self._has_failed = self._is_running = False
        self._lifetime = threading.Lock()
        self.recover()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts a bot of its own."""
        return CommandAgent, (self._command, self.rules, self._settings, self._name)

    def recover(self) -> bool:
        """Start the bot, unless it is still running."""
        with self._lifetime:
            if not self._is_closed and not self._is_running:
                log = None if self._log is None else partial(_append, self._log)
                self._process = _start(self._command, log)
                self._is_starting = self._is_running = True
            return not self._is_closed

    def ask(self, views: Sequence[View]) -> Iterator[str | Exception]:
        return map(self._attempt, views)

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

    def _attempt(self, view: View) -> str | BotError:
        line, settings = json.dumps(view.to_dict(), separators=(",", ":")).encode(), self._settings
        seconds = settings.first_timeout if self._is_starting else settings.move_timeout
        try:
            answer = self._process.ask(line, seconds).decode("utf-8-sig", "replace")
        except SilenceError as error:
            cause = f"{error}, before its first answer" if self._is_starting else str(error)
            return self._failure(error.code, cause, line, None)
        self._is_starting = False
        try:
            if answer.strip().lower().startswith("error:"):
                raise IllegalMoveError("it could not play this view", "refused")
            return self.first_move(view, answer.strip())
        except IllegalMoveError as error:
            cause = f"answered {_quoted(answer)}: {error}"
            if isinstance(error, UnreadableMoveError):
                cause += "\nAn answer is plain text, and a log belongs on standard error"
            return self._failure(error.code, cause, line, answer)

    def _failure(self, code: str, cause: str, line: bytes, answer: str | None) -> BotError:
        """A bot that has answered is still in step with its views, and may play on."""
        message = f'the bot "{self._name}" {cause}'
        if not self._process.kill.alive:
            return BotError(message, code)
        stderr = self._process.read_stderr()
        if answer is None or self._settings.on_failure == STOP:
            self._process.kill()
            self._is_running = False
        if self._has_failed:
            return BotError(message, code)
        self._has_failed = True
        report = {"format": FAILURE_FORMAT, "bot": self._name, "code": code, "cause": cause}
        report |= {"answer": answer, "stderr": stderr, "view": json.loads(line)}
        if last_words := _last_words(stderr):
            message += "\n  ".join(["\nIts standard error ends with", *map(_quoted, last_words)])
        try:
            descriptor, path = tempfile.mkstemp(
                ".json", "okey-bot-failure-", self._settings.bot_logs
            )
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                json.dump(report, file)
        except OSError as error:
            return BotError(f"{message}\nThe view could not be saved: {error.strerror}", code)
        return BotError(f"{message}\nThe view and its standard error are saved in {path}", code)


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
    except OSError as error:
        cause = f'{error.strerror}. Name a program and then its script, as in "cmd:node bot.js"'
    except ValueError as error:
        cause = str(error)
    raise BotError(f'cannot start the bot "cmd:{command}": {cause}')


def _quoted(text: str) -> str:
    return json.dumps(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")
