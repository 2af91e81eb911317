"""The words of a refusal, written by a kernel so that every language gets the same."""

import re
from itertools import accumulate

import numpy as np

from okey_agents.export.wire import MESSAGE_BYTES, bytes_at
from okey_env.core.faults import Fault
from okey_env.formats.refusals import REASONS
from okey_env.formats.view_input.faults import VOCABULARY, Flaw, ViewFault, note
from okey_env.formats.view_input.partial import MAX_HISTORY
from okey_env.jit import kernel
from okey_env.jit.addresses import Address
from okey_env.jit.structs import Flags
from okey_env.notation.melds import MELD_KINDS, MELD_RULES
from okey_env.options import GAMES, OPTIONS

_VOCABULARY = (
    VOCABULARY
    | {
        "option": tuple(OPTIONS),
        "game": GAMES,
        "setting": ("time_ms", "alternatives"),
        "rule": (  # in the order of RULES, whose last two have sentences of their own
            *(REASONS[fault] if fault else "" for fault in Fault),
            *MELD_RULES[: len(MELD_KINDS)],
            "no move has this form; check how many tiles it names, that the okey is written O, "
            "and that no other tile has low or high",
        ),
    }
)
_SENTENCES = [fault.sentence for fault in ViewFault]


def _sentence(text: str) -> int:
    _SENTENCES.append(text)
    return len(_SENTENCES) - 1


BAD_SETTING = _sentence('"{0:setting}": a whole number from 1 to {1} is needed, not {2}')
NO_CLOCK = _sentence('"time_ms" needs a clock')
BAD_OPTION = _sentence('"rules": "{0:option}" cannot be {1} in this game')
EXCLUDED_OPTION = _sentence('"rules": "{0:option}" does not go with this "{1:option}"')
OTHER_GAME = _sentence("these bots were exported for the game {0:game}")
HAND_OVER = _sentence("the hand is over")
OTHER_MOVER = _sentence("this is the view of seat {0}, and seat {1} is to move")
NO_AGENT = _sentence("no such agent was exported")
NO_SKILL = _sentence("a skill is a number from -1 to 1, for a net without search")
NO_STYLE = _sentence("a style is hasty, bold or careful, for a net; search is set when exporting")
NO_MATCH = _sentence("only a net that was trained on matches can play for one")
ILLEGAL = _sentence("{0:rule}")
ILLEGAL_IN_RECORD = _sentence("move {1}: {0:rule}")
OTHER_RESULT = _sentence("{0:key} is not what the moves give")
OTHER_SCORE = _sentence('"scores": seat {0} has {1}, but the moves give {2}')
LONG_HAND = _sentence(f"a hand has at most {MAX_HISTORY:,} moves")
NOT_BEGUN = _sentence("this library has not begun that game or match")
HAND_GOES_ON = _sentence("the hand is not over")
MATCH_OVER = _sentence("the match is over")
OTHER_HAND = _sentence("this is not the hand that the match is waiting for")

_MARK = 1


def _marked(sentence: str) -> str:
    """A detail becomes three bytes: the mark, its place, and its vocabulary if it has one."""
    kinds = [None, *_VOCABULARY]
    return re.sub(
        r"\{(\d)(?::(\w+))?\}",
        lambda found: f"{_MARK:c}{int(found[1]):c}{kinds.index(found[2]):c}",
        sentence,
    )


_LISTS = [list(map(_marked, _SENTENCES)), *_VOCABULARY.values()]
_TEXTS = [text.encode() for texts in _LISTS for text in texts]
_FIRST_TEXT = np.array([0, *accumulate(map(len, _LISTS))])
_STARTS = np.array([0, *accumulate(map(len, _TEXTS))], np.int32)
_BYTES = np.frombuffer(b"".join(_TEXTS), np.uint8).copy()
_ZERO, _MINUS = b"0-"


@kernel
def _put(message: Flags, at: int, byte: int) -> int:
    message[at] = byte
    return min(at + 1, MESSAGE_BYTES - 1)


@kernel
def digit_of(magnitude: int, place: int) -> int:
    """The character at a decimal place of an unsigned number, or 0 to the left of its first."""
    rest = np.uint64(magnitude)
    for _ in range(place):
        rest //= np.uint64(10)
    return _ZERO + int(rest % np.uint64(10)) if rest or place == 0 else 0


@kernel
def _put_detail(message: Flags, at: int, detail: int, kind: int) -> int:
    if kind and 0 <= detail < _FIRST_TEXT[kind + 1] - _FIRST_TEXT[kind]:
        text = _FIRST_TEXT[kind] + detail
        for place in range(_STARTS[text], _STARTS[text + 1]):
            at = _put(message, at, _BYTES[place])
        return at
    at = _put(message, at, _MINUS) if detail < 0 else at
    for place in range(19, -1, -1):
        digit = digit_of(-detail if detail < 0 else detail, place)
        at = _put(message, at, digit) if digit else at
    return at


@kernel
def note_rule(flaw: Flaw, sentence: int, broken: int, place: int) -> None:
    if broken:
        note(flaw, sentence, (broken, place, 0, 0))


@kernel
def write_message(flaw: Flaw, address: Address) -> None:
    message = bytes_at(address, (MESSAGE_BYTES,))
    at, place = 0, int(_STARTS[flaw.fault])
    while place < _STARTS[flaw.fault + 1]:
        if _BYTES[place] == _MARK:
            at = _put_detail(message, at, flaw.details[_BYTES[place + 1]], _BYTES[place + 2])
            place += 3
        else:
            at, place = _put(message, at, _BYTES[place]), place + 1
    message[at] = 0
