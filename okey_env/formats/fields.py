"""JSON from outside: a document within limits, and its fields by type, named in each error."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from okey_env.errors import OkeyError
from okey_env.rules import Rules
from okey_env.words import did_you_mean, either, fold, quote

T = TypeVar("T")

FORMAT = 1
MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 32
MAX_POINTS = 10**15
# By the kernels' numbers for them.
END_NAMES = (None, "finish", "void", "stock", "turn_limit")
OPENED_NAMES = (None, "runs", "pairs")

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


def read_json(text: str | bytes, note_flaw: Callable[[str], None] | None = None) -> Any:
    """`note_flaw` is told of NaN, Infinity and repeated keys, on which JSON parsers differ."""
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


def field(source: Mapping[str, Any], key: str, read: Callable[[Any], T]) -> T:
    if source.get(key) is None:
        raise OkeyError(f'"{key}" is missing')
    try:
        return read(source[key])
    except OkeyError as error:
        raise OkeyError(f'"{key}": {error}') from None


def optional(source: Mapping[str, Any], **readers: Callable[[Any], Any]) -> dict[str, Any]:
    """Those of these fields that the source gives."""
    return {
        key: field(source, key, read)
        for key, read in readers.items()
        if source.get(key) is not None
    }


def mapping(value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise OkeyError(f"an object is needed, not {quote(value)}")
    return value


def sequence(value: object, most: int) -> Sequence[Any]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple):
        raise OkeyError(f"a list is needed, not {quote(value)}")
    if len(value) > most:
        raise OkeyError(f"{len(value):,} items are more than the limit of {most:,}")
    return value


def flag(value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise OkeyError(f"true or false is needed, not {quote(value)}")
    return bool(value)


def number(low: int, high: int) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        # Some languages write every number with a fraction.
        if isinstance(value, int | float | np.integer) and not isinstance(value, bool):
            if low <= value <= high and value == int(value):
                return int(value)
        raise OkeyError(f"a whole number from {low:,} to {high:,} is needed, not {quote(value)}")

    return read


points = number(-MAX_POINTS, MAX_POINTS)


def word(names: Sequence[str | None]) -> Callable[[Any], int]:
    def read(value: object) -> int:
        name = fold(value).strip() if isinstance(value, str) else value
        if isinstance(name, str | None) and name in names:
            return names.index(name)
        raise OkeyError(f"{either([quote(name) for name in names])} is needed, not {quote(value)}")

    return read


def each(read: Callable[[Any], T], items: Sequence[Any], noun: str) -> list[T]:
    values: list[T] = []
    try:
        for item in items:
            values.append(read(item))
    except OkeyError as error:
        raise OkeyError(f"{noun} {len(values)}: {error}") from None
    return values


def per_seat(read: Callable[[Any], T], players: int) -> Callable[[Any], list[T]]:
    def read_all(value: object) -> list[T]:
        items = sequence(value, 1_000)
        if len(items) != players:
            raise OkeyError(f"the rules have {players} players, and this list has {len(items)}")
        return each(read, items, "seat")

    return read_all


def whole(name: str, value: object, low: int = -(2**256), high: int = 2**256) -> int:
    """An argument of a Python call that must be an integer."""
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise OkeyError(f"{name} must be a whole number, not {quote(value)}")
    if not low <= int(value) <= high:
        raise OkeyError(f"{name} must be from {low:,} to {high:,}, not {quote(int(value))}")
    return int(value)


def one_of(option: str, value: object, *choices: Any) -> Any:
    """The choice that an option's value is."""
    for choice in choices:
        if not isinstance(value, np.ndarray) and value == choice:
            return choice
    allowed = either([repr(choice) for choice in choices])
    close = did_you_mean(value, [choice for choice in choices if isinstance(choice, str)])
    raise OkeyError(f"{option} must be {allowed}, not {quote(value)}{close}")


def header(source: object) -> tuple[Mapping[str, Any], Rules]:
    """What records and views begin with: the version of their format, and their rules."""
    fields = mapping(source)
    if (version := fields.get("format")) not in (FORMAT, None):
        raise OkeyError(f"format {quote(version)} is unknown; this release reads format {FORMAT}")
    return fields, field(fields, "rules", Rules.from_dict)
