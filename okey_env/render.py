"""Showing a table, as text or as a picture.

All of it is drawn from one seat's view, so no hidden tile can appear.
"""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from okey_env.core.state import MAX_SEATS
from okey_env.formats.fields import one_of
from okey_env.game.view import View
from okey_env.jit.structs import Array
from okey_env.notation.tiles import FACE_NAMES, false_face
from okey_env.words import plural

RENDER_MODES = ["ansi", "human", "rgb_array"]
FRAMES_A_SECOND = 2

_ENDS = {
    "void": "void: every seat opened with pairs",
    "stock": "the stock ran out",
    "turn_limit": "the turn limit was reached",
}
Colour = tuple[int, int, int]

_FELT, _IVORY, _BACK = (24, 92, 66), (250, 244, 226), (150, 112, 72)
_CHALK, _GOLD, _GREY = (214, 230, 220), (255, 214, 90), (120, 120, 120)
_INKS = {"R": (205, 30, 40), "Y": (214, 140, 0), "B": (20, 90, 205), "K": (20, 20, 20)}

# Five rows of three dots, each row an octal digit.
_FONT = dict(
    zip(
        "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-,: ",
        "75557 26227 71747 71717 55711 74717 74757 71122 75757 75717 25755 65656 34443 65556 74647 "
        "74644 34553 55755 72227 11152 55655 44447 57755 65555 25552 65644 25573 65655 34216 72222 "
        "55557 55552 55775 55255 55222 71247 00700 00024 02020 00000".split(),
        strict=True,
    )
)
_TILE_WIDTH, _TILE_HEIGHT, _PITCH, _ROW = 26, 32, 28, 36
_MARGIN, _LABEL, _WIDTH = 12, 48, 800
_SEAT_HEIGHT = 2 * _ROW + 24
_TILES_A_ROW = (_WIDTH - 2 * _MARGIN - _LABEL) // _PITCH
# The melds hold at most 84 tiles, and a run of 13 may leave half of a row empty.
_MELD_ROWS = 7


def _status(form: dict[str, Any]) -> str:
    """Whose move it is, or how the hand ended, from a view's JSON form."""
    if "end" in form:
        return _ENDS.get(form["end"], f"seat {form['finisher']} finished")
    turn = form["turn"]
    duty = f"use {turn['must_use']}" if turn["must_use"] else "play" if turn["drawn"] else "draw"
    return f"seat {turn['seat']} to {duty}"


def _heading(view: View, form: dict[str, Any]) -> str:
    okey = FACE_NAMES[false_face(view.indicator_face)]
    return f"okey {okey}, stock {form['stock']}: {_status(form)}"


def _notes_on(form: dict[str, Any], seat: int) -> list[str]:
    notes = [f"total {form['totals'][seat]}"]
    if form["shown_by"] == seat:
        notes.append("showed")
    if kind := form["opened"][seat]:
        worth = form["opening_worth"][seat]
        notes.append(f"opened with {plural(worth, 'pair') if kind == 'pairs' else worth}")
    if form["penalties"][seat]:
        notes.append(f"penalties {form['penalties'][seat]}")
    if "scores" in form:
        notes.append(f"scores {form['scores'][seat]}")
    return notes


def text_of(view: View) -> str:
    form = view.to_dict()
    lines = [f"indicator {form['indicator']}, {_heading(view, form)}"]
    for seat, size in enumerate(form["rack_sizes"]):
        lines.append(f"seat {seat}: {', '.join([plural(size, 'tile'), *_notes_on(form, seat)])}")
        if seat == view.seat:
            lines.append(f"  rack  {form['rack']}")
        elif form["known"][seat]:
            lines.append(f"  holds {form['known'][seat]}")
        if form["piles"][seat]:
            lines.append(f"  pile  {form['piles'][seat]}")
    for number, meld in enumerate(form["melds"]):
        lines.append(f"meld {number} (seat {meld['seat']}): {meld['kind']} {meld['tiles']}")
    return "\n".join(lines)


def _write(image: Array, left: int, top: int, text: str, ink: Colour, scale: int = 2) -> None:
    for letter in text.upper()[: (_WIDTH - left) // (4 * scale)]:
        dots = np.array([[int(row) & bit for bit in (4, 2, 1)] for row in _FONT[letter]]) > 0
        dots = dots.repeat(scale, 0).repeat(scale, 1)
        image[top : top + 5 * scale, left : left + 3 * scale][dots] = ink
        left += 4 * scale


def _draw_tiles(image: Array, left: int, top: int, names: Iterable[str]) -> None:
    for name in names:
        face = _BACK if name == "?" else _GOLD if name == "O" else _IVORY
        image[top : top + _TILE_HEIGHT, left : left + _TILE_WIDTH] = face
        if name != "?":
            label, ink = name[1:] or name, _INKS.get(name[0], _GREY if name == "F" else _INKS["K"])
            _write(image, left + 14 - 6 * len(label), top + 4, label, ink, scale=3)
            if name[1:]:
                _write(image, left + 10, top + 21, name[0], ink)
        left += _PITCH


def _draw_row(image: Array, top: int, label: str, names: list[str]) -> None:
    _write(image, _MARGIN, top + 11, label, _CHALK)
    _draw_tiles(image, _MARGIN + _LABEL, top, names[-_TILES_A_ROW:])


def _draw_melds(image: Array, top: int, melds: list[list[str]]) -> None:
    left = _MARGIN
    for names in melds:
        if left + _PITCH * len(names) > _WIDTH - _MARGIN:
            left, top = _MARGIN, top + _ROW
        _draw_tiles(image, left, top, names)
        left += _PITCH * len(names) + _PITCH // 2


def picture_of(view: View) -> Array:
    """An array of height × width × RGB. A long pile shows its upper tiles."""
    form = view.to_dict()
    melds_top = _MARGIN + _ROW + 8 + MAX_SEATS * _SEAT_HEIGHT
    height = melds_top + (_MELD_ROWS * _ROW if view.rules.game == "101" else 0) + 8
    image = np.full((height, _WIDTH, 3), _FELT, np.uint8)
    _draw_tiles(image, _MARGIN, _MARGIN, [form["indicator"]])
    _write(image, _MARGIN + _LABEL, _MARGIN + 8, _heading(view, form), _CHALK, scale=3)
    for seat, size in enumerate(form["rack_sizes"]):
        top = _MARGIN + _ROW + 8 + seat * _SEAT_HEIGHT
        ink = _GOLD if seat == form["turn"]["seat"] and not view.over else _CHALK
        _write(image, _MARGIN, top, f"seat {seat}: {', '.join(_notes_on(form, seat))}", ink)
        shown = (form["rack"] if seat == view.seat else form["known"][seat]).split()
        _draw_row(image, top + 16, "rack", shown + ["?"] * (size - len(shown)))
        _draw_row(image, top + 16 + _ROW, "pile", form["piles"][seat].split())
    _draw_melds(image, melds_top, [meld["tiles"].split() for meld in form["melds"]])
    return image


def check_mode(mode: str | None) -> str | None:
    one_of("render_mode", mode, None, *RENDER_MODES)
    return mode


def render(view: View, mode: str | None) -> Array | str | None:
    if mode == "rgb_array":
        return picture_of(view)
    if mode == "ansi":
        return text_of(view)
    if mode == "human":
        print(text_of(view), end="\n\n")
    else:
        warnings.warn("render() shows nothing without a render_mode", stacklevel=3)
    return None
