"""A run's folder. Every file but the curves is replaced whole or not at all."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from okey_agents.nets.checkpoint import BEST, Checkpoint, CheckpointError
from okey_env.errors import OkeyError
from okey_env.formats.files import set_aside, write_atomically
from okey_env.release import VERSION
from okey_train.config import LENGTHS, Config
from okey_train.config_files import config_text, read_config
from okey_train.state import Measured, RunStatus

# A resume may change these; any other change would make it a different run.
_MAY_CHANGE = (*LENGTHS, "threads", "save_seconds")
# What `write_atomically` leaves behind when its process is killed.
_PARTIAL = ".*.partial"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.toml"
        self.state = path / "state.safetensors"
        self.best = path / BEST
        self.curves, self.edges = path / "curves", path / "edges.csv"
        self._lock = path / ".lock"
        self._published: Checkpoint | None = None

    def checkpoint(self, step: int) -> Path:
        return self.path / "checkpoints" / f"step-{step:07}.safetensors"

    def stored_config(self) -> Config | None:
        return read_config(self.config) if self.config.exists() else None

    def check(self, config: Config, resume: bool) -> None:
        """Refuse to write over anything but the same run."""
        if self.path.exists() and not self.path.is_dir():
            raise OkeyError(f"{self.path} is a file, and a run needs a folder")
        if resume and (stored := self.stored_config()):
            self._check_same(stored, config)
            self._check_state()
        elif self.config.exists():
            raise OkeyError(
                f"{self.path} already holds a run: add --resume to go on with it, "
                "or choose another folder"
            )
        elif any(file != self._lock and not file.match(_PARTIAL) for file in self.path.glob("*")):
            raise OkeyError(f"{self.path} is not empty: a new run needs a new or empty folder")

    @contextmanager
    def claimed(self, config: Config, resume: bool) -> Iterator[None]:
        """Keeps other trainers out. The system lifts the lock of a process that is killed."""
        self.check(config, resume)
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._lock)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise OkeyError(f"another process is training in {self.path}") from None
        try:
            self.check(config, resume)
            yield
        finally:
            lock.release()

    def begin(self, config: Config) -> None:
        write_atomically(self.config, f"# Written by okey {VERSION}\n{config_text(config)}")
        for file in [*self.path.glob(_PARTIAL), *self.checkpoint(0).parent.glob(_PARTIAL)]:
            file.unlink()

    def keep(self, checkpoint: Checkpoint) -> None:
        file = self.checkpoint(checkpoint.training["step"])
        file.parent.mkdir(exist_ok=True)
        checkpoint.save(file)

    def recover(self, points: Iterable[Measured]) -> tuple[Measured, Checkpoint] | None:
        """The first of these whose weights are sound in some file: any may have been pruned.

        A best checkpoint that holds anything else is set aside, as it is about to be replaced.
        """
        best = _sound(self.best)

        def weights_of(step: int) -> Checkpoint | None:
            is_best = best is not None and best.training.get("step") == step
            return best if is_best else _sound(self.checkpoint(step))

        found = next(((at, weights) for at in points if (weights := weights_of(at.step))), None)
        if found and found[1] is best:
            self._published = best
        elif self.best.exists():
            set_aside(self.best)
        return found

    def publish(self, status: RunStatus, best: Checkpoint) -> None:
        """Write the files that follow from the state."""
        if best is not self._published or not self.best.exists():
            best.save(self.best)
            self._published = best
        rows = [Measured._fields, *([round(each, 4) for each in row] for row in status.curve)]
        lines = (",".join(map(str, row)) + "\n" for row in rows)
        try:
            write_atomically(self.edges, "".join(lines))
        except OSError as error:
            # A spreadsheet on Windows locks the file that it shows.
            notice = f"cannot update {error.filename} ({error.strerror})"
            warnings.warn(f"{notice}; each later save or --resume tries again", stacklevel=1)

    def _check_state(self) -> None:
        """Only a run that was stopped before its first save may begin again."""
        first = self.checkpoint(0)
        trained = {*self.path.glob(BEST), *first.parent.glob("*.safetensors")} - {first}
        if trained and not self.state.exists():
            start = self.best if self.best in trained else max(trained)
            raise OkeyError(
                f"cannot resume {self.path}: it has trained weights, but its {self.state.name} is "
                f"gone. Put that back, or begin a run in a new folder with --start-from {start}"
            )

    def _check_same(self, stored: Config, config: Config) -> None:
        old, new = stored.flat(), config.flat()
        for key in new | old:
            if key not in _MAY_CHANGE and old.get(key) != new.get(key):
                raise OkeyError(
                    f"cannot resume {self.path} with another config: {key} was "
                    f"{old.get(key, 'not set')}, and is now {new.get(key, 'not set')}. "
                    f"Give {self.config} as the config, or start a new run from this one"
                )


def _sound(file: Path) -> Checkpoint | None:
    try:
        return Checkpoint.read(file)
    except CheckpointError:
        return None
