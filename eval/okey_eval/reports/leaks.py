"""Leaks as text, and as a page that shows their positions."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from okey_env.errors import OkeyError
from okey_env.formats.files import write_atomically
from okey_env.notation.tiles import COLOUR_WORDS, FACE_NAMES, false_face, read_indicator
from okey_env.words import either, plural
from okey_eval.mistakes.kinds import UNNAMED, WORDS
from okey_eval.mistakes.leaks import Example, Leak
from okey_eval.mistakes.steps import Step
from okey_eval.reports.pages import page
from okey_eval.reports.wording import between, columns, decimals_for
from okey_eval.statistics import ENOUGH_DEALS

_STEPS = {
    "add": "add {tiles} to {onto}",
    "add_low": "put {tiles} before {onto}",
    "add_high": "put {tiles} after {onto}",
    "swap": "swap {tiles} for the okey in {onto}",
}


def leak_rows(leaks: Sequence[Leak]) -> list[list[str]]:
    form = f"+z.{_decimals(leaks)}f"
    rows = [["leak", "loss", "95% interval", "times"]]
    for leak in leaks:
        figures = [f"{leak.loss:{form}}", between(leak.loss_ci95, form), f"{leak.count:,}"]
        rows.append([WORDS[leak.kind].label, *figures])
    return rows


def leak_lines(leaks: Sequence[Leak], reference: str, deals: int) -> list[str]:
    if not (leaks := _happened(leaks)):
        return [_no_leak(reference)]
    lines = [_caption(reference) + ":", *columns(leak_rows(leaks)), "", what_to_fix(leaks, deals)]
    for example in leaks[0].examples[:1]:
        lines += ["", f"The worst of the first kind: {_place(example)}"]
        facts = {"indicator": example.indicator, "rack": example.rack, "offered": example.offered}
        lines += [f"  {name:<11}{tiles}" for name, tiles in facts.items() if tiles]
        lines += [
            f"  {turn:<11}{'; '.join(map(_in_words, each))}" for turn, each in example.steps.items()
        ]
    return lines


def what_to_fix(leaks: Sequence[Leak], deals: int) -> str:
    """A leak comes first only if its interval lies above zero and above all the others'."""
    if deals < ENOUGH_DEALS:
        return "The order of the leaks is not settled yet. Play more hands to learn what to fix."
    named = [leak for leak in leaks if leak.kind != UNNAMED]
    if not (costly := [leak for leak in named if leak.loss_ci95[0] > 0]):
        return (
            "The order of the leaks is not settled yet, and no named leak is sure to cost points."
        )
    first = costly[0]
    rivals = [
        leak for leak in named if leak is not first and leak.loss_ci95[1] >= first.loss_ci95[0]
    ]
    if not rivals:
        return f"Fix {_label(first)} first: it clearly costs more than any other named leak."
    return (
        f"The order of the leaks is not settled yet: {_label(first)} does cost points, but "
        f"{either([_label(leak) for leak in rivals])} may cost more. More hands would tell."
    )


def require_writable(path: Path) -> None:
    """Before a long run, and not after it."""
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        cause = "it is a folder" if path.is_dir() else "its folder is missing or read-only"
        raise OkeyError(f"cannot write the report to {path}: {cause}")


def write_leaks(
    path: Path, heading: str, verdict: str, leaks: Sequence[Leak], reference: str, deals: int
) -> None:
    leaks = _happened(leaks)
    helpers = {"words": WORDS, "plural": plural, "place": _place, "face": _face, "turns": _turns}
    content = page(
        "leaks",
        heading=heading,
        verdict=verdict,
        advice=what_to_fix(leaks, deals) if leaks else _no_leak(reference),
        caption=_caption(reference),
        reference=reference,
        leaks=leaks,
        rows=leak_rows(leaks),
        figures=[(leak.loss, leak.loss_ci95) for leak in leaks],
        meanings=[WORDS[leak.kind].meaning for leak in leaks],
        decimals=_decimals(leaks),
        **helpers,
    )
    write_atomically(path, content, keep_earlier=True)


def _happened(leaks: Sequence[Leak]) -> list[Leak]:
    """A kind of feeding may hold nothing but credit for the reference's own discards."""
    return [leak for leak in leaks if leak.count]


def _no_leak(reference: str) -> str:
    return f"No leak was found against {reference}."


def _label(leak: Leak) -> str:
    return f'"{WORDS[leak.kind].label}"'


def _caption(reference: str) -> str:
    return f"Points a hand given away against {reference}, costliest first"


def _in_words(step: Step) -> str:
    return _STEPS.get(step["verb"], "{verb} {tiles}").format_map(step).strip()


def _turns(example: Example) -> dict[str, list[tuple[str, bool]]]:
    """The steps of both turns in words, each with whether the other turn lacks it.

    A meld's tiles depend on the order of the moves, so they count only if nothing else differs.
    """
    for keys in (("verb", "tiles"), ("verb", "tiles", "onto")):
        played, better = (
            Counter(tuple(map(step.get, keys)) for step in each) for each in example.steps.values()
        )
        if played != better:
            break
    differing = (played - better) | (better - played)
    return {
        turn: [(_in_words(step), tuple(map(step.get, keys)) in differing) for step in each]
        for turn, each in example.steps.items()
    }


def _decimals(leaks: Sequence[Leak]) -> int:
    """By the costliest kind, since a rare one may have a far wider interval."""
    return decimals_for(leaks[0].loss_ci95[1] - leaks[0].loss if leaks else 0)


def _place(example: Example) -> str:
    return f"hand {example.hand}, seat {example.seat}, turn {example.turn}"


def _face(word: str, indicator: str) -> tuple[str, str]:
    """The colour and the number that a tile shows, or nothing for any other word."""
    face = FACE_NAMES[false_face(read_indicator(indicator))] if word == "F" else word
    return (COLOUR_WORDS["RYBK".index(face[0])], face[1:]) if face in FACE_NAMES else ("", "")
