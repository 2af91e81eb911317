"""The ways in which a view, a record or a rack can be impossible, each with its sentence.

A sentence has up to four details. `{1}` is the second as a number, and `{1:tile}` its word among
`VOCABULARY["tile"]`.
"""

from enum import IntEnum
from typing import Annotated, NamedTuple, Self

import numpy as np

from okey_env.core.faults import Fault
from okey_env.core.state import OTHER
from okey_env.core.tiles import okey_face
from okey_env.formats.fields import OPENED_NAMES
from okey_env.formats.view_input.partial import LIST_ROOM
from okey_env.jit import kernel
from okey_env.jit.structs import Array, Struct
from okey_env.notation.melds import MELD_KINDS, MELD_RULES
from okey_env.notation.tiles import FACE_NAMES, FALSE_JOKER
from okey_env.words import plural, quote

TILE_WORDS = (*FACE_NAMES, "O", "F")

Key = IntEnum(
    "Key",
    "SEAT INDICATOR RACK STOCK PILES MELDS STARTER RACK_SIZES KNOWN OPENED OPENING_WORTH PENALTIES "
    "SHOWN_BY TOTALS HAND DRAWS END FINISHER SCORES HISTORY TURN TURN_SEAT TURN_NUMBER TURN_DRAWN "
    "TURN_MUST_USE TURN_OPENING TURN_OPENED_NOW TURN_ADDS TURN_MELDS TURN_GROWN "
    "RACKS SEATING MOVES",
    start=0,
)

VOCABULARY = {
    "key": tuple(f'"{key.name.lower()}"'.replace("turn_", 'turn": "') for key in Key),
    "tile": TILE_WORDS,
    "tiles": tuple(plural(number, "tile") for number in range(LIST_ROOM)),
    "opened": tuple(map(quote, OPENED_NAMES)),
    "meld": (
        *(
            f'{kind}: {rule}. If your table allows it, give it the kind "other"'
            for kind, rule in zip(MELD_KINDS, MELD_RULES, strict=False)
        ),
        f"meld: {MELD_RULES[OTHER]}",
    ),
    "when": ("", " before its draw", " after its draw"),
    "starter": ("", ", the starter,"),
    "fault": tuple(fault.name.lower() for fault in Fault),
}


class ViewFault(IntEnum):
    sentence: str

    def __new__(cls, sentence: str) -> Self:
        member = int.__new__(cls, len(cls.__members__))
        member._value_, member.sentence = int(member), sentence
        return member

    NONE = ""
    MISSING = "{0:key} is missing"
    OUT_OF_RANGE = "{0:key}: a whole number from {1} to {2} is needed, not {3}"
    NO_TILE = "{0:key}: {1} is the number of no tile"
    OKEYS_FACE = "{0:key}: that is the okey's face; write O for the okey or F for a false joker"
    NO_MELD = '"melds": meld {0} is no {1:meld}'
    SHOWN_IN_101 = '"shown_by": the twin is shown only in Classic'
    SHOWS_OFF = '"shown_by": there is no show, since "show_points" is 0'
    MELDS_IN_CLASSIC = '"melds": nothing is laid on the table in Classic'
    PENALTIES_IN_CLASSIC = '"penalties": there are none in Classic'
    DUTY_IN_CLASSIC = '"must_use": a taken tile need not be used in Classic'
    FINISHER = 'a hand has a "finisher" exactly when its "end" is "finish"'
    NO_SCORES = '"scores" is missing, and the hand is over'
    EARLY_SCORES = 'there are "scores", but the hand has no "end"'
    OPENED_OTHERWISE = '"opened" is {1:opened} for seat {0}, but its "melds" make that {2:opened}'
    WORTH_UNOPENED = '"opening_worth": seat {0} has not opened, so its worth is 0'
    PAIRS_ONLY = "meld {0}: seat {1} opened with pairs, and lays only pairs"
    NO_PAIRS_YET = "meld {0}: no pair is laid until a seat has opened with pairs"
    LONE_PAIR = 'meld {0}: only the twin, with "indicator_pair", is a pair alone'
    OWN_SIZE = '"rack" has {1:tiles}, and "rack_sizes" gives seat {0} {2}'
    LAID_TOO_MUCH = '"melds": seat {0} has laid more tiles than its rack could spare'
    RACK_SIZE = "the rack of seat {0} has {1:tiles}, and must have {2}{3:when}"
    UNOPENED_SIZE = "the rack of seat {0} has {1:tiles}, and with no melds must have {2}{3:when}"
    OPENED_SIZE = (
        "the rack of seat {0} has {1:tiles}, and with its melds on the table must have "
        "from 1 to {2}{3:when}"
    )
    TOTAL = (
        "the tiles add up to {0}, not 106: {1} in the stock, {2} in the racks, {3} on the piles, "
        "and any that are in melds, turned up or finished with"
    )
    LOOSE = "the stock and the piles add up to {1} tiles, and must be {2} for seat {0}{3:when}"
    NOT_HIDDEN = '"piles": seat {0}: "?" stands for a tile that "visible_discards" does not hide'
    NOT_HELD = 'by "known" or "must_use" the seat holds {0:tile}; "rack" lacks it'
    TOO_MANY_KNOWN = '"known": seat {0} has more known tiles than its rack holds'
    COPIES = (
        'the rack, the piles, the melds, "known" and the indicator have {1} of {0:tile}; '
        "there are two of each tile"
    )
    FEW_TURNS = 'the turn\'s "number" counts discards, and the piles have {0}'
    PAST_MAX_TURNS = 'the hand has reached "max_turns", but has no "end"'
    DUTY_WITH_FREE_TAKE = 'no "must_use" with "free_take"'
    NOTHING_OFFERED = "seat {0} has yet to draw, but seat {1} has no discard"
    STOCK_OUT = 'the stock is empty, but the hand has no "end"'
    ALL_PAIRS = 'all opened with pairs, but the hand has no "end"'
    BEFORE_DRAW = 'seat {0} has yet to draw, so its "turn" can have nothing done in it'
    LAYOFF_LIMIT = 'the turn has more "adds" than the "layoff_limit" of {0}'
    LAID_UNOPENED = 'seat {0} has no melds, so its "turn" has no opening and no adds'
    OLD_OPENING = 'an opening that is going on began in this turn: "opened_now"'
    OPENING_WORTH = '"opening_worth": the melds of the opening of seat {0} make that {1}'
    PAIR_IN_OPENING = 'seat {0} has laid a pair after runs and sets, which ends its "opening"'
    DUTY_AFTER_OPENING = '"must_use": a taken tile is used before the opening ends'
    MUST_WAIT = 'with "wait_after_opening" an "opening" lasts to the end of its turn'
    OTHERS_MELDS = 'the turn\'s "melds" counts the last melds, which seat {0} must have laid'
    OLD_MELDS = 'with "opened_now", all the "melds" of seat {0} are new'
    EXTRA_PAIRS = 'the turn has more new pairs than "extra_pairs" allows'
    GROWN_NEW = '"grown" is for melds of earlier turns, and meld {0} is not one'
    GROWN_TOO_MUCH = '"grown": meld {0} cannot have had these lay-offs; a set\'s counts as high'
    LAYOFF_CAP = '"grown": meld {0} is over "layoff_cap"'
    GROWN_UNCOUNTED = '"grown" has more lay-offs than the turn\'s "adds"'
    GROWN_IN_OPENING = '"grown": a lay-off on an older meld ends the "opening"'
    OPENING_DEAD_END = (
        "the turn is a dead end, which no legal move leads to: the seat cannot make its opening "
        'sufficient. Put its melds back in the rack, or let them stand with "opening": false'
    )
    TAKE_DEAD_END = (
        "the turn is a dead end, which no legal move leads to: the seat cannot use the {0:tile} "
        'that it took. Put it back on the pile, or let the seat keep it with "must_use": null'
    )
    OTHER_WITH_HISTORY = 'no move lays a meld of the kind "other", so "history" must be null'
    NO_MOVE = '"history": entry {0} is no move'
    TOO_LONG = '"history" has more moves than any hand'
    OUT_OF_TURN = '"history": at move {0}, it is the turn of seat {1}, not of seat {2}'
    OVERSPENT = '"history": seat {0} parts with more tiles than it has had'
    HISTORY_SIZE = (
        '"history": it leaves seat {0} with {1} tiles, and the rack has {2}; '
        "give the whole history, or null"
    )
    HISTORY_LACKS = '"history": it leaves {1:tile} with seat {0}, and the rack lacks it'
    HISTORY_COPIES = (
        '"history": with the rack and the indicator it has {1} of {0:tile}; there are two'
    )
    DRAWS = '"history": "draws" are not the tiles that seat {0} can have drawn'
    ILLEGAL_MOVE = '"history": at move {0}, seat {1} breaks the rule {2:fault}'
    DISAGREES = '{0:key} does not agree with "history"'
    RACK_AS_DEALT = '"racks": seat {0}{1:starter} is dealt {2} tiles, and this has {3}'
    STOCK_AS_DEALT = (
        '"stock": the deal leaves {1} tiles besides the indicator, and this has {0}. '
        "It may instead list just those drawn, and the moves draw {2}"
    )
    COPIES_AS_DEALT = (
        "the racks, the stock and the indicator have {0} of {1:tile} and {2} of {3:tile}; "
        "there are two of each tile"
    )
    LONG_RACK = "too many tiles, from {0:tile} on: a rack holds {1}, and this has {2}"
    THIRD_COPY = "one {0:tile} too many: there are two of each tile"
    SECOND_TWIN = "one {0:tile} too many: of its two tiles, one is the indicator"
    WRONG_DRAW = "move {0}: cannot draw {1:tile}: the stock's next tile is {2:tile}"
    WRONG_TAKE = "move {0}: cannot take {1:tile}: the last discard is {2:tile}"


class Flaw(Struct):
    """The first fault that was found."""

    fault: int
    details: Annotated[Array, np.int64, 4]


class _Detail(NamedTuple):
    number: int

    def __format__(self, kind: str) -> str:
        return VOCABULARY[kind][self.number] if kind else f"{self.number:,}"


def sentence_of(flaw: Flaw) -> str:
    fault = ViewFault(flaw.fault)  # type: ignore[arg-type]
    return fault.sentence.format(*map(_Detail, flaw.details.tolist()))


@kernel
def note(flaw: Flaw, fault: int, details: tuple[int, int, int, int]) -> None:
    if not flaw.fault:
        flaw.fault = fault
        for place in range(len(details)):
            flaw.details[place] = details[place]


@kernel
def need_of(flaw: Flaw, holds: bool, fault: int, detail: int) -> None:
    if not holds:
        note(flaw, fault, (detail, 0, 0, 0))


@kernel
def need(flaw: Flaw, holds: bool, fault: int) -> None:
    need_of(flaw, holds, fault, 0)


@kernel
def tile_word(tile: int, indicator: int) -> int:
    """A tile's place in TILE_WORDS."""
    return FALSE_JOKER if tile == okey_face(indicator) else tile
