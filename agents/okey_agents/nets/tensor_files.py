"""A safetensors file with a JSON header and a digest. Reading one runs no code."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from okey_agents.protocol import AgentError
from okey_env.jit.structs import Array
from okey_env.words import quote

FORMAT = 1
_LENGTH_BYTES = 8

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


def _digest(header: Mapping[str, Any], tensors: Mapping[str, Array]) -> str:
    digest = hashlib.sha256(json.dumps(header).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype.name} {tensor.shape}".encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()
