"""Telling the user why a first start takes longer."""

import shutil
import time
from typing import Self, TextIO

from okey_env.jit.cache import cache_root

_BAR = 12


class Progress:
    """On a terminal it is one line, which is rewritten and then erased. A log gets one notice."""

    _kernels_done, _seconds_spent, _has_told = 0, 0.0, False  # in the whole process

    def __init__(self, name: str, kernels: int, stream: TextIO | None) -> None:
        self._name, self._kernels, self._stream = name, kernels, stream
        self._is_live = bool(stream and stream.isatty())
        self._done, self._shown, self._began = 0, 0, time.monotonic()

    def __enter__(self) -> Self:
        if self._stream and not self._is_live and not Progress._has_told:
            Progress._has_told = True
            notice = f"okey: compiling, for this first use only, into {cache_root()}"
            print(notice, file=self._stream)
        return self

    def advance(self) -> None:
        self._done += 1
        Progress._kernels_done += 1
        # The last part of the bar stands for optimising, which follows the last kernel.
        bar = "#" * ((_BAR - 2) * self._done // self._kernels)
        seconds = Progress._seconds_spent + time.monotonic() - self._began
        self._show(
            f"okey: compiling, for this first use only: {seconds:.0f} s, "
            f"{Progress._kernels_done} kernels [{bar:{_BAR}}] {self._name}"
        )

    def __exit__(self, *_error: object) -> None:
        Progress._seconds_spent += time.monotonic() - self._began
        self._show("")

    def _show(self, line: str) -> None:
        if self._is_live:
            line = line[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:{self._shown}}\r", end="", file=self._stream, flush=True)
            self._shown = len(line)
