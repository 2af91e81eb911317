"""A run's folder. Every file but the curves is replaced whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from okey_agents.nets.checkpoint import BEST
from okey_env.errors import OkeyError
from okey_env.files import write_atomically
from okey_train.config import Config
from okey_train.config_files import config_text, read_config
from okey_train.state import Measured, Standing

# A resume may change these; any other change would make it a different run.
_MAY_CHANGE = ("minutes", "steps", "threads", "save_seconds")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.toml"
        self.state = path / "state.safetensors"
        self.best = path / BEST
        self.curves = path / "curves"
        self._lock = path / ".lock"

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
        elif self.config.exists():
            raise OkeyError(
                f"{self.path} already holds a run: add --resume to go on with it, "
                "or choose another folder"
            )
        elif any(file != self._lock and not _is_partial(file) for file in self.path.glob("*")):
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
        write_atomically(self.config, config_text(config))
        checkpoints = self.checkpoint(0).parent
        checkpoints.mkdir(exist_ok=True)
        for file in filter(_is_partial, [*self.path.iterdir(), *checkpoints.iterdir()]):
            file.unlink()

    def publish(self, standing: Standing) -> None:
        """Write the files that follow from the state."""
        if standing.best:
            write_atomically(self.best, self.checkpoint(standing.best.step).read_bytes())
        rows = [Measured._fields, *([round(each, 4) for each in row] for row in standing.curve)]
        lines = (",".join(map(str, row)) + "\n" for row in rows)
        write_atomically(self.path / "edges.csv", "".join(lines))

    def _check_same(self, stored: Config, config: Config) -> None:
        old, new = _flat(stored), _flat(config)
        for key in new | old:
            if key not in _MAY_CHANGE and old.get(key) != new.get(key):
                raise OkeyError(
                    f"cannot resume {self.path} with another config: {key} was "
                    f"{old.get(key, 'not set')}, and is now {new.get(key, 'not set')}. "
                    f"Give {self.config} as the config, or start a new run from this one"
                )


def _is_partial(file: Path) -> bool:
    """What `write_atomically` leaves behind when its process is killed."""
    return file.match(".*.partial")


def _flat(config: Config) -> dict[str, object]:
    flat: dict[str, object] = {}
    for key, value in config.to_dict().items():
        is_section = isinstance(value, dict)
        flat |= {f"{key}.{name}": value[name] for name in value} if is_section else {key: value}
    return flat
