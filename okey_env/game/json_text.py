"""One JSON document from outside, within limits on its size and its nesting."""

import json
from typing import Any

import numpy as np

from okey_env.errors import OkeyError

MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 32

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


def read_json(text: str | bytes) -> Any:
    data = text.encode(errors="replace") if isinstance(text, str) else text
    if len(data) > MAX_BYTES:
        raise OkeyError(f"longer than the limit of {MAX_BYTES:,} bytes")
    if data.count(b"[") + data.count(b"{") > MAX_DEPTH and _depth(data) > MAX_DEPTH:
        raise OkeyError(f"nested deeper than the limit of {MAX_DEPTH} levels")
    try:
        return json.loads(data.decode("utf-8-sig"))
    except UnicodeError:
        raise OkeyError("not UTF-8 text; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        cause = "more follows the first value" if error.msg == "Extra data" else error.msg
        line = f"line {error.lineno}, " if b"\n" in data.strip() else ""
        raise OkeyError(f"not JSON, at {line}column {error.colno}: {cause}") from None
    except ValueError:
        raise OkeyError("a number has too many digits") from None


def _depth(data: bytes) -> int:
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    outside_strings = b"".join(unescaped.translate(None, _NOT_STRUCTURE).split(b'"')[::2])
    brackets = np.frombuffer(outside_strings, np.uint8)
    opens = (brackets == ord("[")) | (brackets == ord("{"))
    return int(np.where(opens, 1, -1).cumsum().max(initial=0))
