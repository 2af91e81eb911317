"""Child processes that begin with the trainer imported, which takes seconds.

Run as a script, this is their parent. It forks one for each line of its input. They end as any
Python does, unlike those of `multiprocessing`, so a crash on the way out shows in their status.
"""

import gc
import json
import os
import runpy
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import ENVIRONMENT, has_gone, wait_until


class Child:
    def __init__(self, ask, logs, **request):
        self._ask, self._logs = ask, [str(logs / name) for name in ("out", "err")]
        self.pid = ask(request | {"logs": self._logs})
        self._status = None

    def wait(self):
        """Its status, its output and its errors."""
        if self._status is None:
            wait_until(lambda: has_gone(self.pid), seconds=900)
            self._status = self._ask(self.pid)
        return self._status, *(Path(log).read_text("utf-8") for log in self._logs)

    def kill(self):
        if self._status is None:
            os.kill(self.pid, signal.SIGKILL)
            self._status = self._ask(self.pid)


@contextmanager
def parent():
    """Gives `start(module, *arguments, cwd, **variables)`, whose child is killed as it is left."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, __file__], env=ENVIRONMENT, **pipes) as process:

        def ask(request):
            print(json.dumps(request, default=str), file=process.stdin, flush=True)
            return int(process.stdout.readline())

        @contextmanager
        def start(module, *arguments, cwd, **variables):
            with TemporaryDirectory() as logs:
                words = [module, *arguments]
                child = Child(ask, Path(logs), words=words, cwd=cwd, variables=variables)
                try:
                    yield child
                finally:
                    child.kill()

        yield start


def _become(words, cwd, variables, logs):
    """As `python -m`."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for stream, log in zip((sys.stdout, sys.stderr), logs, strict=True):
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT), stream.fileno())
    os.chdir(cwd)
    os.environ.update(variables)
    sys.argv[:], sys.path[:0] = words, [cwd]
    runpy.run_module(words[0], run_name="__main__", alter_sys=True)


def _serve():
    for request in map(json.loads, sys.stdin):
        if isinstance(request, int):
            print(os.waitstatus_to_exitcode(os.waitpid(request, 0)[1]), flush=True)
        elif pid := os.fork():
            print(pid, flush=True)
        else:
            return _become(**request)
    return None


if __name__ == "__main__":
    gc.disable()
    import okey_train.loop  # noqa: F401

    gc.freeze()
    gc.enable()
    _serve()
