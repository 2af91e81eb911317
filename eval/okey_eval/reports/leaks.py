"""Leaks as text, and as a page that shows their positions."""

import os
from collections.abc import Sequence
from html import escape
from pathlib import Path

from okey_env.errors import OkeyError
from okey_env.formats.files import write_atomically
from okey_env.notation.tiles import COLOUR_WORDS, FACE_NAMES, false_face, read_indicator
from okey_env.words import plural
from okey_eval.mistakes.kinds import WORDS
from okey_eval.mistakes.leaks import Example, Leak
from okey_eval.reports import pages
from okey_eval.reports.pages import element
from okey_eval.reports.wording import between, columns, decimals_for

_METHOD = """Wherever the player's move differs from that of {reference}, both are played out many
times, with the same hidden tiles and with {reference} in the player's seat. The difference is that
decision's loss. One position's loss may owe much to tiles that the player could not see; over many
hands that evens out. A loss below zero is a gain on {reference}."""


def leak_rows(leaks: Sequence[Leak]) -> list[list[str]]:
    form = f"+z.{_decimals(leaks)}f"
    rows = [["leak", "loss", "95% interval", "times"]]
    for leak in leaks:
        figures = [f"{leak.loss:{form}}", between(leak.loss_ci95, form), f"{leak.count:,}"]
        rows.append([WORDS[leak.kind].label, *figures])
    return rows


def leak_lines(leaks: Sequence[Leak], reference: str) -> list[str]:
    if not leaks:
        return [f"Every decision was that of {reference}."]
    lines = [_caption(reference) + ":", *columns(leak_rows(leaks))]
    for example in leaks[0].examples[:1]:
        lines += ["", f"The worst of the first kind: {_place(example)}"]
        lines += [f"  rack     {example.rack}", f"  played   {'; '.join(example.played)}"]
        lines += [f"  better   {'; '.join(example.better)}"]
    return lines


def require_writable(path: Path) -> None:
    """Before a long run, and not after it."""
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        cause = "it is a folder" if path.is_dir() else "its folder is missing or read-only"
        raise OkeyError(f"cannot write the report to {path}: {cause}")


def write_leaks(
    path: Path, heading: str, verdict: str, leaks: Sequence[Leak], reference: str
) -> None:
    parts = [element("p", heading), element("p", verdict, "verdict")]
    if leaks:
        figures = [(leak.loss, leak.loss_ci95) for leak in leaks]
        parts += [element("h2", "Leaks"), element("p", _caption(reference) + ".")]
        parts += [pages.plotted_table(leak_rows(leaks), figures), element("h2", "Positions")]
    for place, leak in enumerate(leak for leak in leaks if leak.examples):
        title = f"{WORDS[leak.kind].label} ({leak.kind}), {plural(leak.count, 'time')}"
        positions = "".join(_position(each, _decimals(leaks)) for each in leak.examples)
        state = "" if place else " open"
        parts += [f"<details{state}>{element('summary', title)}{positions}</details>"]
    parts += [element("h2", "Method"), element("p", _METHOD.format(reference=reference))]
    write_atomically(path, pages.page("Okey leaks", parts), keep_earlier=True)


def _caption(reference: str) -> str:
    return f"Points a hand given away against {reference}, costliest first"


def _decimals(leaks: Sequence[Leak]) -> int:
    """By the costliest kind, since a rare one may have a far wider interval."""
    return decimals_for(leaks[0].loss_ci95[1] - leaks[0].loss if leaks else 0)


def _place(example: Example) -> str:
    return f"hand {example.hand}, seat {example.seat}, turn {example.turn}"


def _position(example: Example, decimals: int) -> str:
    rows = {
        "indicator": [example.indicator],
        "table": example.table,
        "offered": [example.offered] if example.offered else [],
        "rack": [example.rack],
        "played": example.played,
        "better": example.better,
    }
    okey = FACE_NAMES[false_face(read_indicator(example.indicator))]
    terms = (
        f"<dt>{name}</dt><dd>{''.join(_group(group, okey) for group in groups)}</dd>"
        for name, groups in rows.items()
        if groups
    )
    title = element("p", f"{_place(example).capitalize()}: {example.loss:.{decimals}f} points")
    return f"<section class=position>{title}<dl>{''.join(terms)}</dl></section>"


def _group(text: str, okey: str) -> str:
    """Tiles, or a move with its tiles."""
    return f"<span class=group>{' '.join(_word(word, okey) for word in text.split())}</span>"


def _word(word: str, okey: str) -> str:
    if word == "O":
        return '<b class="tile okey" title="okey">★</b>'
    if (face := okey if word == "F" else word) not in FACE_NAMES:
        return escape(word)
    colour = COLOUR_WORDS["RYBK".index(face[0])]
    title = f"{'false joker, as ' * (word == 'F')}{colour} {face[1:]}"
    return f'<b class="tile {colour}" title="{title}">{face[1:]}<small>{word[0]}</small></b>'
