"""Advice and reviews as text for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from okey_app.coach.advice import Advice, Choice
from okey_app.coach.reviewing import Review, points
from okey_env.core.tiles import NUMBERS
from okey_env.formats.view_form import facts_of
from okey_env.game.view import View
from okey_env.notation.tiles import COLOUR_WORDS, false_face, listed, tile_in_words, tiles_text
from okey_env.rules import Rules
from okey_env.words import plural

_WIDTH = 100
_LABEL = 11
_UNBROKEN = "\N{NO-BREAK SPACE}"


def rack_in_words(view: View, space: str = " ") -> str:
    """`K` is black here and kırmızı to many, so a player should see how the rack was read."""
    tiles = (tile_in_words(tile, view.indicator_face) for tile in listed(*view.own_tiles))
    return ", ".join(tile.replace(" ", space) for tile in tiles)


def advice_lines(view: View, advice: Advice, notes: Sequence[str]) -> Iterator[str]:
    colour, number = divmod(false_face(view.indicator_face), NUMBERS)
    okey = f"the okey is the {COLOUR_WORDS[colour]} {number + 1}"
    yield _row("Indicator", f"{tile_in_words(view.indicator_face, view.indicator_face)}, so {okey}")
    yield _row("Rack", rack_in_words(view, _UNBROKEN))
    if melds := facts_of(view.public).melds:
        texts = (tiles_text(meld.tiles, view.indicator_face) for meld in melds)
        yield _row("Table", " | ".join(f"{place}: {text}" for place, text in enumerate(texts)))
    yield _row("Arranged", " | ".join(advice.groups) or "no meld")
    if advice.loose:
        yield _row("Loose", advice.loose)
    yield _standing(advice)
    if advice.useful:
        tiles = " ".join(f"{tile}(x2)" if n == 2 else tile for tile, n in advice.useful.items())
        yield _row("Useful", f"{sum(advice.useful.values())} unseen after the move: {tiles}")
    yield ""
    yield _row("Best", "; ".join(advice.choices[0].moves) if advice.choices else advice.move)
    yield ""
    if advice.choices:
        yield f"{'edge':>7}  {'behind the best':<17}  turn"
        yield from (_choice(each, each is advice.choices[0], view.rules) for each in advice.choices)
        yield "\nEdge is the points that you can expect from this hand, less your opponents' mean."
    yield from notes


def review_lines(review: Review) -> Iterator[str]:
    yield f"Seat {review.seat}. {review.summary}"
    for moment in review.moments:
        yield ""
        yield _row(f"Turn {moment.turn}", moment.text)
        yield _row("  rack", moment.rack)
        yield _row("  played", f"{'; '.join(moment.played)} (move {moment.index + 1} of the hand)")


def _row(label: str, text: str) -> str:
    start = label.ljust(_LABEL)
    lines = textwrap.fill(text, _WIDTH, initial_indent=start, subsequent_indent=" " * _LABEL)
    return lines.replace(_UNBROKEN, " ")


def _standing(advice: Advice) -> str:
    if advice.distance is not None:
        away = f"{plural(advice.distance, 'tile')} to exchange for a finish"
        return _row("Distance", away if advice.distance else "0: the rack is complete")
    held = f"{advice.value} in runs and sets, or {plural(advice.pairs or 0, 'pair')}"
    if advice.value_needed is None or advice.pairs_needed is None:
        return _row("Worth", held)
    need = f"{advice.value_needed}, or {plural(advice.pairs_needed, 'pair')}"
    return _row("Worth", f"{held}; an opening needs {need}")


def _choice(choice: Choice, is_best: bool, rules: Rules) -> str:
    behind = "" if is_best else f"{points(choice.behind, rules)} ± {points(choice.margin, rules)}"
    return f"{points(choice.value, rules, '+'):>7}  {behind:<17}  {'; '.join(choice.moves)}"
