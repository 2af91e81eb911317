"""Reading a TOML file that a person wrote, so that every error can name its line."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from okey_env.errors import OkeyError
from okey_env.options import plain_word
from okey_env.words import quote

MAX_CHARACTERS = 65_536
# The memory that tomllib takes for a dotted key grows with the square of its parts.
MAX_KEY_PARTS = 32
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|'[^'\n]*+'|"(?:[^"\\\n]|\\.)*+")[ \t]*+"""


class TomlFile(NamedTuple):
    path: Path
    lines: list[str]
    values: dict[str, Any]

    def place(self, *keys: object) -> str:
        """The file, and the first line that has most of this path of keys."""
        section: tuple[str, ...] = ()
        best, found = 0, ""
        for number, line in enumerate(self.lines, start=1):
            if not (match := re.match(r"\s*+(?:\[([^]]+)]|([^=#]+)=)", line)):
                continue
            own = tuple(plain_word(part).strip("\"'") for part in (match[1] or match[2]).split("."))
            section, own = (own, own) if match[1] else (section, section + own)
            shared = min(len(own), len(keys))
            if shared > best and own[:shared] == keys[:shared]:
                best, found = shared, f", line {number}"
        return f"{self.path}{found}"


def parse_toml(text: str) -> dict[str, Any]:
    if key := re.search(f"(?:{_KEY_PART}){{{MAX_KEY_PARTS}}}", text):
        line = text.count("\n", 0, key.start()) + 1
        raise ValueError(f"a dotted key has at most {MAX_KEY_PARTS} parts (at line {line})")
    return tomllib.loads(text)


def read_toml(path: Path, refusal: Callable[[str], OkeyError], examples: str) -> TomlFile:
    """`examples` show how this kind of file is written, after an error of syntax."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except UnicodeError:
        raise refusal(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise refusal(f"{path}: cannot read this file: {cause}") from None
    if len(text) > MAX_CHARACTERS:
        raise refusal(f"{path}: such a file has at most {MAX_CHARACTERS:,} characters")
    lines = text.split("\n")
    try:
        return TomlFile(path, lines, parse_toml(text))
    except RecursionError:
        raise refusal(f"{path}: nested too deeply") from None
    except ValueError as error:
        at = re.search(r"\(at line (\d+)(?:, column \d+)?\)$", str(error))
        number = int(at[1]) if at else len(lines)
        raise refusal(
            f"{path}, line {number}: cannot read {quote(lines[number - 1].strip())} as TOML "
            f"({str(error).partition(' (at ')[0]}); keys are written as {examples}"
        ) from None
