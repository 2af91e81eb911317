"""Records as arrays in one `.npz` file, written as a stream."""

import gzip
import shutil
import zipfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from okey_env.encoding import Encoding
from okey_env.encoding.replay import tables_before
from okey_env.errors import OkeyError
from okey_env.formats.files import atomic_file, naming
from okey_env.jit.structs import Array
from okey_env.rules import Rules
from okey_train.recorded import RecordedHand

_FASTEST = 1  # of zlib's levels


class _Column:
    """An array's header holds its length, so its rows wait on disk until that is known."""

    def __init__(self, spool: IO[bytes], first: Array) -> None:
        self._spool, self._packed = spool, gzip.GzipFile("", "wb", _FASTEST, spool)
        self._dtype, self._row, self.rows = first.dtype, first.shape[1:], 0

    def add(self, rows: Array) -> None:
        self._packed.write(rows.tobytes())
        self.rows += len(rows)

    def copy_to(self, file: IO[bytes]) -> None:
        self._packed.close()
        self._spool.seek(0)
        shape = (self.rows, *self._row)
        header = {"descr": self._dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        with gzip.GzipFile("", "rb", fileobj=self._spool) as unpacked:
            shutil.copyfileobj(unpacked, file)


def arrays_of(hand: RecordedHand, encoding: Encoding, with_state: bool) -> dict[str, Array]:
    knowledge, places = hand.knowledge, hand.places
    observations, masks = encoding.encode(knowledge)
    encoding.recall(hand.game.rows, hand.replay.log, places, knowledge, observations)
    arrays = {
        "observation": observations,
        "action_mask": masks,
        "action": hand.replay.actions[places],
        "seat": hand.seats.astype(np.int64),
        "hand": np.full(len(places), hand.line - 1),
        "edge": hand.edges.astype(np.float32),
    }
    if with_state:
        arrays["state"] = encoding.states(tables_before(hand.game, hand.replay.log))[places]
    return arrays


def write_dataset(
    hands: Iterable[RecordedHand],
    out: Path,
    encoding_for: Callable[[Rules], Encoding],
    with_state: bool,
) -> int:
    """Return the number of rows. An earlier file of this name is set aside."""
    if out.suffix.lower() != ".npz" or out.is_dir():
        raise OkeyError(f"cannot write {out}: a data set is a file whose name ends in .npz")
    columns: dict[str, _Column] = {}
    encoding: Encoding | None = None
    with naming(out), ExitStack() as opened:
        file = opened.enter_context(atomic_file(out, keep_earlier=True))
        for hand in hands:
            encoding = encoding or encoding_for(hand.game.rules)
            for name, rows in arrays_of(hand, encoding, with_state).items():
                if name not in columns:
                    # Beside the result, since the system's temporary folder may be in memory.
                    spool = opened.enter_context(TemporaryFile(dir=out.parent))
                    columns[name] = _Column(spool, rows)
                columns[name].add(rows)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=_FASTEST) as archive:
            for name, column in columns.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    column.copy_to(member)
    return columns["action"].rows
