"""What follows a net's name in a spec such as "champion@0.7:bold,match"."""

import re
from typing import NamedTuple

from okey_agents.champion.styles import STYLES
from okey_agents.protocol import AgentError
from okey_env.words import did_you_mean, either, quote

MATCH = "match"


class Manner(NamedTuple):
    skill: float | None = None
    style: str | None = None
    for_match: bool = False


PLAIN = Manner()


def manner_of(text: str) -> Manner:
    """From lower case. Any part may be left out."""
    skill, has_words, rest = text.partition(":")
    words = [word.strip() for word in rest.split(",")] if has_words else []
    styles = [_style(word) for word in words if word != MATCH]
    if len(styles) > 1:
        raise AgentError(f"an agent has one style, not {' and '.join(styles)}")
    return Manner(_skill(skill[1:]) if skill else None, next(iter(styles), None), MATCH in words)


def _style(text: str) -> str:
    if text not in STYLES:
        hint = did_you_mean(text, [*STYLES, MATCH]) or f"; a style is {either(STYLES)}"
        raise AgentError(f"unknown style {quote(text)}{hint}")
    return text


def _skill(text: str) -> float:
    number = text.strip().replace(",", ".")
    if not re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", number) or float(number) > 1:
        raise AgentError(f"a skill is a number from 0 to 1, as in champion@0.6, not {quote(text)}")
    return float(number)
