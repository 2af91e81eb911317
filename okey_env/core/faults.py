"""The ways in which a well-formed move can break the rules."""

from enum import IntEnum


class Fault(IntEnum):
    """A member's name, in lower case, is the stable `code` of an IllegalMoveError."""

    NONE = 0
    HAND_OVER = 1
    OTHER_GAME = 2  # `show` in 101, or a table move in Classic
    ALREADY_DRAWN = 3
    NOT_DRAWN = 4
    STOCK_EMPTY = 5
    CANNOT_PASS = 6
    NOT_HELD = 7
    NO_TWIN = 8
    ALREADY_SHOWN = 9
    SHOW_TOO_LATE = 10
    RACK_INCOMPLETE = 11  # `finish` with a Classic rack that is not complete, or a 101 rack of two
    MUST_FINISH = 12  # `discard` of a 101 rack's last tile
    MUST_KEEP_TILE = 13  # a table move that would empty the rack
    TAKE_UNUSABLE = 14
    TAKEN_TILE_UNUSED = 15  # ending the turn, or the opening, before the taken tile is laid
    OPENING_TOO_SMALL = 16  # ending the opening before it is sufficient
    NOT_OPENED = 17
    PAIRS_ONLY = 18  # a run or set from a seat that opened with pairs
    NO_PAIRS_YET = 19  # a pair from a runs opener while nobody has opened with pairs
    NO_LONE_PAIR = 20  # `pair T` without `indicator_pair`, or of a tile that is not the twin
    NO_SUCH_MELD = 21
    DOES_NOT_FIT = 22
    LAYOFF_LIMIT = 23
    SWAPS_OFF = 24
    NOTHING_TO_SWAP = 25
    OPENING_OUT_OF_REACH = 26  # after this move the opening could not be made sufficient
    TAKEN_TILE_STRANDED = 27  # after this move the taken tile could not be used
    SHOWS_OFF = 28
    WAIT_AFTER_OPENING = 29
    EXTRA_PAIRS = 30
    LAYOFF_CAP = 31
