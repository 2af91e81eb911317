"""Reading a word as people type it, and quoting it back in an error."""

import difflib
import json
import unicodedata
from collections.abc import Iterable

_LONGEST_QUOTE = 40


def fold(text: str) -> str:
    """Without letter case or accents, so that `KIRMIZI`, `Kırmızı` and `kirmizi` are one word."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFD", text.casefold().replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def quote(value: object) -> str:
    """A user's value for a message: short, on one line, and safe to print."""
    if isinstance(value, str):
        cut = value if len(value) <= _LONGEST_QUOTE else value[:_LONGEST_QUOTE] + "…"
        return '"' + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in cut) + '"'
    if isinstance(value, int) and abs(value) >= 10**_LONGEST_QUOTE:
        return "a huge number"
    if value is None or isinstance(value, int | float):
        return json.dumps(value)
    return "an object" if isinstance(value, dict) else f"a {type(value).__name__}"


def nearest(word: object, choices: Iterable[str]) -> str | None:
    """The choice that a misspelt word most resembles, if any is close."""
    if not isinstance(word, str):
        return None
    close = difflib.get_close_matches(fold(word[:_LONGEST_QUOTE]), list(choices), n=1)
    return close[0] if close else None


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """The tail of a message about an unknown word, or nothing if no choice is close."""
    close = nearest(word, choices)
    return f'; did you mean "{close}"?' if close else ""


def either(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last


def plural(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
