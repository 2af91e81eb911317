"""TensorBoard's curves, against the number of decisions."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


class Curves:
    """Torch's own writer works in a thread, where a full disk ends in a traceback."""

    def __init__(self, folder: Path, decisions: int) -> None:
        folder.mkdir(exist_ok=True)
        name = f"events.out.tfevents.{time.time_ns()}"
        self._file = (folder / name).open("xb")
        self._records = RecordWriter(self._file)
        self._write(file_version="brain.Event:2")
        # TensorBoard then drops what a killed run wrote after its last save.
        self._write(step=decisions + 1, session_log=SessionLog(status=SessionLog.START))

    def add(self, decisions: int, values: Mapping[str, float]) -> None:
        points = [
            Summary.Value(tag=tag, simple_value=float(value)) for tag, value in values.items()
        ]
        self._write(step=decisions, summary=Summary(value=points))

    def close(self) -> None:
        # Only a write that has already failed can have left anything to flush.
        with suppress(OSError):
            self._file.close()

    def _write(self, **fields: Any) -> None:
        self._records.write(Event(wall_time=time.time(), **fields).SerializeToString())
        self._file.flush()
