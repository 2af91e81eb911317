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


def status_of(told: dict[str, Any]) -> str:
    """Whose move it is, or how the hand ended, from a view's JSON form."""
    if "end" in told:
        return _ENDS.get(told["end"], f"seat {told['finisher']} finished")
    turn = told["turn"]
    duty = f"use {turn['must_use']}" if turn["must_use"] else "play" if turn["drawn"] else "draw"
    return f"seat {turn['seat']} to {duty}"


def notes_on(told: dict[str, Any], seat: int) -> list[str]:
    notes = [f"total {told['totals'][seat]}"]
    if told["shown_by"] == seat:
        notes.append("showed")
    if kind := told["opened"][seat]:
        worth = told["opening_worth"][seat]
        notes.append(f"opened with {plural(worth, 'pair') if kind == 'pairs' else worth}")
    if told["penalties"][seat]:
        notes.append(f"penalties {told['penalties'][seat]}")
    if "scores" in told:
        notes.append(f"scores {told['scores'][seat]}")
    return notes


def text_of(view: View) -> str:
    told = view.to_dict()
    okey = FACE_NAMES[false_face(view.indicator)]
    lines = [
        f"indicator {told['indicator']}, okey {okey}, stock {told['stock']}: {status_of(told)}"
    ]
    for seat, size in enumerate(told["rack_sizes"]):
        lines.append(f"seat {seat}: {', '.join([plural(size, 'tile'), *notes_on(told, seat)])}")
        if seat == view.seat:
            lines.append(f"  rack  {told['rack']}")
        elif told["known"][seat]:
            lines.append(f"  holds {told['known'][seat]}")
        if told["piles"][seat]:
            lines.append(f"  pile  {told['piles'][seat]}")
    for number, meld in enumerate(told["melds"]):
        lines.append(f"meld {number} (seat {meld['seat']}): {meld['kind']} {meld['tiles']}")
    return "\n".join(lines)
