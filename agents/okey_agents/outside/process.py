"""A child process that answers each line with a line, and that cannot outlive this one."""

import os
import selectors
import signal
import subprocess
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import IO, cast

LONGEST_ANSWER = 4096
KEPT_STDERR = 65_536
_PIPE_SIZE = 65_536
TIME_TO_EXIT = 5.0
_TIME_TO_DIE = 0.5  # for a child that has closed its pipes
# The guard leads the child's process group, and kills the group once its input closes. That
# happens however this process ends, even by SIGKILL, when no handler of ours could run.
_GUARD = ("/bin/sh", "-c", "read line; kill -s KILL 0")


class SilenceError(Exception):
    """No proper answer came. The message completes the sentence "The bot …"."""

    def __init__(self, message: str, code: str = "crash") -> None:
        super().__init__(message)
        self.code = code


class LineProcess:
    def __init__(self, command: Sequence[str], log: Callable[[bytes], None] | None = None) -> None:
        """`log` is given all that the child writes to its standard error."""
        self.stderr, self._log = b"", log
        self._busy = threading.Lock()
        with ExitStack() as started:
            guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)
            started.enter_context(guard)
            pipe = subprocess.PIPE
            self._child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, process_group=guard.pid
            )
            started.pop_all()
        pipes = (self._child.stdin, self._child.stdout, self._child.stderr)
        self._input, self._output, self._errors = (cast(IO[bytes], pipe).fileno() for pipe in pipes)
        for descriptor in (self._input, self._output, self._errors):
            os.set_blocking(descriptor, False)
        self._selector = selectors.PollSelector()
        self._selector.register(self._output, selectors.EVENT_READ)
        self._selector.register(self._errors, selectors.EVENT_READ)
        self.kill = weakref.finalize(self, _end, guard, self._child, self._busy)

    def ask(self, line: bytes, seconds: float) -> bytes:
        """The answer to one line, without its line end."""
        with self._busy:
            if not self.kill.alive:
                raise SilenceError("has been closed")
            if unasked := self._read(self._output):
                raise SilenceError(_too_much(unasked), "flood")
            return self._exchange(line + b"\n", seconds)

    def read_stderr(self) -> str:
        """The end of what the child has written to its standard error."""
        with self._busy:
            if self.kill.alive:
                self._keep_stderr()
        return self.stderr.decode(errors="replace")

    def let_exit(self) -> bool:
        """End an idle child's input, so that it can save its work. False if it is still running."""
        if not self._busy.acquire(blocking=False):
            return True
        try:
            if not self.kill.alive:
                return True
            cast(IO[bytes], self._child.stdin).close()
            deadline = time.monotonic() + TIME_TO_EXIT
            while self._child.poll() is None and time.monotonic() < deadline:
                # A full pipe would keep it from exiting.
                self._read(self._output)
                if not self._keep_stderr():
                    time.sleep(0.005)
            self._keep_stderr()
            return self._child.poll() is not None
        finally:
            self._busy.release()

    def _exchange(self, unsent: bytes, seconds: float) -> bytes:
        deadline = time.monotonic() + seconds
        answer = b""
        unsent = self._write(unsent)
        while b"\n" not in answer:
            if len(answer) > LONGEST_ANSWER:
                raise SilenceError(
                    f"flooded its output: over {LONGEST_ANSWER:,} bytes in a line", "flood"
                )
            if (left := deadline - time.monotonic()) <= 0:
                raise SilenceError(
                    f"gave no answer in {seconds:g} s (it must end each answer with a newline, "
                    "and flush its output)",
                    "timeout",
                )
            # A view outgrows the pipe only if the child has stopped reading: polling will do.
            ready = self._selector.select(min(left, 0.01 if unsent else 1.0))
            answer += self._receive([key.fd for key, _ in ready])
            unsent = self._write(unsent)
        line, _, more = answer.partition(b"\n")
        if more or unsent:
            raise SilenceError(_too_much(answer), "flood")
        return line

    def _receive(self, ready: list[int]) -> bytes:
        if self._errors in ready:
            self._keep_stderr()
        received = self._read(self._output) if self._output in ready else None
        # A child of the child may hold the pipe open after the child has gone.
        if received == b"" or (not ready and self._child.poll() is not None):
            raise SilenceError(self._how_it_ended())
        return received or b""

    def _write(self, unsent: bytes) -> bytes:
        try:
            return unsent[os.write(self._input, unsent) :] if unsent else b""
        except BlockingIOError:
            return unsent
        except BrokenPipeError:
            raise SilenceError(self._how_it_ended()) from None

    def _read(self, descriptor: int) -> bytes | None:
        """None if nothing waits, and no bytes if the pipe has closed."""
        try:
            return os.read(descriptor, _PIPE_SIZE)
        except BlockingIOError:
            return None

    def _keep_stderr(self) -> bool:
        received = self._read(self._errors)
        if received:
            self.stderr = (self.stderr + received)[-KEPT_STDERR:]
            if self._log:
                self._log(received)
        elif received == b"" and self._errors in self._selector.get_map():
            self._selector.unregister(self._errors)
        return bool(received)

    def _how_it_ended(self) -> str:
        try:
            status = self._child.wait(_TIME_TO_DIE)
        except subprocess.TimeoutExpired:
            return "closed its standard input or output"
        if status < 0:
            return f"was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"exited with status {status} before it answered"


def _too_much(output: bytes) -> str:
    start = output[:60].decode(errors="replace")
    return (
        f"flooded its output with more than one line for a view: {start!a} "
        "(logs belong on standard error)"
    )


def _end(
    guard: "subprocess.Popen[bytes]", child: "subprocess.Popen[bytes]", busy: threading.Lock
) -> None:
    # A child that nobody has let exit still sees the end of its input, if it is idle.
    if busy.acquire(blocking=False):
        with suppress(subprocess.TimeoutExpired):
            cast(IO[bytes], child.stdin).close()
            child.wait(_TIME_TO_DIE)
        busy.release()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(guard.pid, signal.SIGKILL)
    child.kill()
    # A thread that waited for an answer has now woken. Leaving the block closes the pipes.
    with busy, guard, child:
        pass
