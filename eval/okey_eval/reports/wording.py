"""Figures and conclusions in words."""

import math
from collections.abc import Sequence

from okey_eval.statistics import ENOUGH_DEALS, Estimate, Interval

_NO_INTERVAL = "one deal gives no interval"


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    ]


def decimals_for(margin: float) -> int:
    """Two significant digits of the margin."""
    return max(0, min(6, 1 - math.floor(math.log10(margin)))) if 0 < margin < math.inf else 2


def with_interval(mean: float, interval: Interval) -> str:
    low, high = interval
    form = f"+.{decimals_for((high - low) / 2)}f"
    return f"{mean:{form}} ({'95%: ' * math.isfinite(high)}{between(interval, form)})"


def between(interval: Interval, form: str) -> str:
    low, high = interval
    return f"{low:{form}} to {high:{form}}" if math.isfinite(high) else _NO_INTERVAL


def with_margin(mean: float, high: float) -> str:
    margin = f"± {high - mean:.3f}" if math.isfinite(high) else f"({_NO_INTERVAL})"
    return f"{mean:+.3f} {margin}"


def shortened(name: str, most: int = 24) -> str:
    return name if len(name) <= most else "..." + name[3 - most :]


def rules_in_words(rules: dict[str, object]) -> str:
    options = (f"{name}={str(value).lower()}" for name, value in rules.items() if name != "game")
    return ", ".join([str(rules["game"]), *options])


def sides_in_words(lineup: Sequence[str], teams: bool) -> tuple[str, str]:
    """A's side and the other, from the names in the order of play."""
    own, others = (lineup[::2], lineup[1::2]) if teams else (lineup[:1], lineup[1:])
    return " with ".join(dict.fromkeys(own)), " and ".join(dict.fromkeys(others))


def verdict(a: str, b: str, edge: Estimate, hands_to_settle: int | None) -> str:
    if edge.deals < ENOUGH_DEALS:
        return "These are too few hands to tell the two apart: the interval can be far too narrow."
    if edge.is_level:
        return f"No difference: {a} and {b} came out level on every deal."
    if edge.is_significant:
        word = "stronger" if edge.mean > 0 else "weaker"
        return f"{a} is {word} than {b}, and the difference is significant at 95%."
    if hands_to_settle is None:
        return "The difference is not significant."
    hands = round(hands_to_settle, 1 - math.floor(math.log10(hands_to_settle)))
    return (
        f"The difference is not significant. About {hands:,} hands would settle one of this size."
    )
