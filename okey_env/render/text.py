"""A view as a few lines of text."""

from typing import Any

from okey_env.game.view import View
from okey_env.notation.tiles import FACE_NAMES, false_face
from okey_env.words import plural

_ENDS = {
    "void": "void: every seat opened with pairs",
    "stock": "the stock ran out",
    "turn_limit": "the turn limit was reached",
}


def status_of(form: dict[str, Any]) -> str:
    """Whose move it is, or how the hand ended, from a view's JSON form."""
    if "end" in form:
        return _ENDS.get(form["end"], f"seat {form['finisher']} finished")
    turn = form["turn"]
    duty = f"use {turn['must_use']}" if turn["must_use"] else "play" if turn["drawn"] else "draw"
    return f"seat {turn['seat']} to {duty}"


def notes_on(form: dict[str, Any], seat: int) -> list[str]:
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
    okey = FACE_NAMES[false_face(view.indicator)]
    lines = [
        f"indicator {form['indicator']}, okey {okey}, stock {form['stock']}: {status_of(form)}"
    ]
    for seat, size in enumerate(form["rack_sizes"]):
        lines.append(f"seat {seat}: {', '.join([plural(size, 'tile'), *notes_on(form, seat)])}")
        if seat == view.seat:
            lines.append(f"  rack  {form['rack']}")
        elif form["known"][seat]:
            lines.append(f"  holds {form['known'][seat]}")
        if form["piles"][seat]:
            lines.append(f"  pile  {form['piles'][seat]}")
    for number, meld in enumerate(form["melds"]):
        lines.append(f"meld {number} (seat {meld['seat']}): {meld['kind']} {meld['tiles']}")
    return "\n".join(lines)
