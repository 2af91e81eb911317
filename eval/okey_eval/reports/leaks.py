"""Leaks as text, and as a page that shows their positions."""

import os
from collections.abc import Sequence
from pathlib import Path

from okey_env.errors import OkeyError
from okey_env.formats.files import write_atomically
from okey_env.notation.tiles import COLOUR_WORDS, FACE_NAMES, false_face, read_indicator
from okey_env.words import plural
from okey_eval.mistakes.kinds import WORDS
from okey_eval.mistakes.leaks import Example, Leak
from okey_eval.reports.pages import page
from okey_eval.reports.wording import between, columns, decimals_for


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
    texts = {"heading": heading, "verdict": verdict, "caption": _caption(reference)}
    figures = [(leak.loss, leak.loss_ci95) for leak in leaks]
    table = {"rows": leak_rows(leaks), "figures": figures, "decimals": _decimals(leaks)}
    helpers = {"words": WORDS, "plural": plural, "place": _place, "face": _face}
    content = page("leaks", leaks=leaks, reference=reference, **texts, **table, **helpers)
    write_atomically(path, content, keep_earlier=True)


def _caption(reference: str) -> str:
    return f"Points a hand given away against {reference}, costliest first"


def _decimals(leaks: Sequence[Leak]) -> int:
    """By the costliest kind, since a rare one may have a far wider interval."""
    return decimals_for(leaks[0].loss_ci95[1] - leaks[0].loss if leaks else 0)


def _place(example: Example) -> str:
    return f"hand {example.hand}, seat {example.seat}, turn {example.turn}"


def _face(word: str, indicator: str) -> tuple[str, str]:
    """The colour and the number that a tile shows, or nothing for any other word."""
    face = FACE_NAMES[false_face(read_indicator(indicator))] if word == "F" else word
    return (COLOUR_WORDS["RYBK".index(face[0])], face[1:]) if face in FACE_NAMES else ("", "")
