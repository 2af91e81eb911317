"""One JSON document from outside, within limits on its size and its nesting."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from okey_env.errors import OkeyError
from okey_env.words import quote

MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 32

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


def read_json(text: str | bytes, note_flaw: Callable[[str], None] | None = None) -> Any:
    """`note_flaw` is told of what Python reads although others do not, or read in another way."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    if len(data) > MAX_BYTES:
        raise OkeyError(f"longer than the limit of {MAX_BYTES:,} bytes")
    if data.count(b"[") + data.count(b"{") > MAX_DEPTH and _depth(data) > MAX_DEPTH:
        raise OkeyError(f"nested deeper than the limit of {MAX_DEPTH} levels")
    try:
        return json.loads(data.decode("utf-8-sig"), **(_hooks(note_flaw) if note_flaw else {}))
    except UnicodeError:
        raise OkeyError("not UTF-8 text; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        cause = "more follows the first value" if error.msg == "Extra data" else error.msg
        line = f"line {error.lineno}, " if b"\n" in data.strip() else ""
        raise OkeyError(f"not JSON, at {line}column {error.colno}: {cause}") from None
    except OkeyError:
        raise
    except ValueError:
        raise OkeyError("a number has too many digits") from None


def _hooks(note_flaw: Callable[[str], None]) -> dict[str, Any]:
    def constant(name: str) -> float:
        note_flaw(f"{name} is not a number in JSON")
        return float(name)

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            note_flaw(f"the key {quote(key)} is repeated")
        return found

    return {"parse_constant": constant, "object_pairs_hook": unique}


def _depth(data: bytes) -> int:
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    outside_strings = b"".join(unescaped.translate(None, _NOT_STRUCTURE).split(b'"')[::2])
    brackets = np.frombuffer(outside_strings, np.uint8)
    opens = (brackets == ord("[")) | (brackets == ord("{"))
    return int(np.where(opens, 1, -1).cumsum().max(initial=0))
