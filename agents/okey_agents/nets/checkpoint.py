"""Trained weights: a safetensors file with a JSON header and a digest. Reading one runs no code."""

import hashlib
import json
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from okey_agents.protocol import AgentError
from okey_env.errors import RulesError
from okey_env.formats.files import write_atomically
from okey_env.jit.structs import Array
from okey_env.release import VERSION
from okey_env.rules import Rules
from okey_env.words import either, quote

FORMAT = 1
BEST = "best.safetensors"
_MOST_BYTES = 1 << 31
_LENGTH_BYTES = 8
_HEADER = {"kind": str, "rules": dict, "encoding": int, "net": dict, "training": dict}

Tensors = dict[str, Array]


class CheckpointError(AgentError):
    """A checkpoint that is missing or damaged, or that does not fit its use."""


def pack(header: Mapping[str, Any], tensors: Mapping[str, Array]) -> bytes:
    arrays = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    fields = {"format": FORMAT, **header}
    # One key, since safetensors writes several in a random order.
    return save(arrays, {"okey": json.dumps(fields | {"sha256": _digest(fields, arrays)})})


def unpack(content: bytes, source: object) -> tuple[dict[str, Any], Tensors]:
    """The header and the tensors. `source` names the file in errors."""
    try:
        tensors = load(content)
        length = int.from_bytes(content[:_LENGTH_BYTES], "little")
        metadata = json.loads(content[_LENGTH_BYTES:][:length]).get("__metadata__") or {}
        header = dict(json.loads(metadata.get("okey", "{}")))
    except (SafetensorError, ValueError, TypeError, KeyError, RecursionError) as error:
        raise CheckpointError(f"{source} is damaged, or is not a checkpoint: {error}") from None
    if "format" not in header:
        raise CheckpointError(f"{source} is a safetensors file, but not an Okey checkpoint")
    if header["format"] != FORMAT:
        version = quote(header["format"])
        raise CheckpointError(f"{source} has format {version}, and this release reads {FORMAT}")
    if header.pop("sha256", None) != _digest(header, tensors):
        raise CheckpointError(f"{source} is damaged: its contents do not match their checksum")
    return header, tensors


def _digest(
    header: Mapping[str, Any], tensors: Mapping[str, Array], sort_keys: bool = False
) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=sort_keys).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype.name} {tensor.shape}".encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """`input_version` is a policy's encoding or a value net's features; `net` is its shape."""

    kind: str
    rules: Rules
    input_version: int
    net: dict[str, Any]
    weights: Tensors = field(repr=False)
    training: dict[str, Any] = field(default_factory=dict)
    source: str = "the checkpoint"

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Checkpoint":
        """A checkpoint file, or the best checkpoint of a run's folder."""
        file = _file_of(Path(path))
        header, weights = unpack(file.read_bytes(), file)
        for name, wanted in _HEADER.items():
            if not isinstance(header.get(name), wanted):
                raise CheckpointError(f"{file} is not a net's checkpoint: it has no {quote(name)}")
        if not all(np.isfinite(tensor).all() for tensor in weights.values()):
            raise CheckpointError(f"{file} is damaged: some of its weights are not numbers")
        try:
            rules = Rules.from_dict(header["rules"])
        except RulesError as error:
            raise CheckpointError(f"{file} has rules that cannot be read: {error}") from None
        kind, _, input_version, net, training = (header[name] for name in _HEADER)
        return cls(kind, rules, input_version, net, weights, training, str(file))

    def save(self, path: str | os.PathLike[str]) -> None:
        values = self.kind, self.rules.to_dict(), self.input_version, self.net, self.training
        header = dict(zip(_HEADER, values, strict=True))
        header |= {"game": self.rules.game, "okey_version": VERSION}
        write_atomically(Path(path), pack(header, self.weights))

    @cached_property
    def digest(self) -> str:
        """Of all that decides its play, and not of where or how long it was trained."""
        shape = {"kind": self.kind, "encoding": self.input_version, "net": self.net}
        return _digest(shape, self.weights, sort_keys=True)

    def require(self, kind: str, rules: Rules, versions: Collection[int]) -> None:
        """Refuse weights of another kind of net, for the other game or for unknown inputs."""
        if self.rules.game != rules.game:
            raise CheckpointError(
                f"{self.source} was trained for the game {self.rules.game}, "
                f"and these rules are for {rules.game}"
            )
        if self.kind != kind:
            raise CheckpointError(f"{self.source} holds a {self.kind} net, not a {kind} net")
        if self.input_version not in versions:
            inputs = "features" if kind == "value" else "encoding"
            raise CheckpointError(
                f"{self.source} was trained on {inputs} {self.input_version}, "
                f"and this release has {inputs} {either(map(str, versions))}"
            )

    def require_shapes(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        """Refuse weights that are not exactly those of a net with these tensors."""
        for name in sorted(shapes.keys() | self.weights.keys()):
            stored = self.weights[name].shape if name in self.weights else "missing"
            needed = tuple(shapes[name]) if name in shapes else "no such tensor"
            if stored != needed:
                raise CheckpointError(
                    f"{self.source} does not fit this net and its encoding: "
                    f"{quote(name)} is {stored}, and the net has {needed}"
                )


def _file_of(path: Path) -> Path:
    if path.is_dir():
        if not (path / BEST).is_file():
            raise CheckpointError(f"{path} is a folder without a checkpoint: it has no {BEST}")
        path /= BEST
    if not path.is_file():
        raise CheckpointError(f"{path}: there is no such checkpoint file or run folder")
    if path.stat().st_size > _MOST_BYTES:
        raise CheckpointError(f"{path} is not a checkpoint, which has at most 2 GB")
    return path
