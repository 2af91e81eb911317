"""The key moments of one seat's hand."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from okey_app.coach.decisions import SeatDecision, decisions_of
from okey_app.coach.judging import Gap, Turn, better_turn
from okey_env.formats.fields import whole
from okey_env.game.game import Game
from okey_env.game.rack import view_after
from okey_env.notation.tiles import tile_in_words, tile_names
from okey_env.rules import Rules
from okey_env.words import plural
from okey_eval.mistakes.kinds import WORDS, DiscardOutcome, kind_of, tile_of

MOST_MOMENTS = 3


@dataclass(frozen=True)
class Moment:
    """`played` begins at `index` of the record's moves, and `better` is legal in its place.

    `worth` is what `better` would have gained, in points of edge, and `margin` its 95% margin.
    """

    kind: str
    index: int
    turn: int
    rack: str
    played: list[str]
    better: list[str]
    worth: float
    margin: float
    tile: str | None
    text: str


@dataclass(frozen=True)
class Review:
    """`decisions` counts those in which the seat had a choice. No moment means no clear mistake."""

    seat: int
    decisions: int
    moments: list[Moment]
    summary: str


def review(record: Mapping[str, Any], seat: int, seed: int = 0) -> Review:
    """The costliest clear mistakes, in the order of play, each judged on the seat's view then."""
    seat = whole("seat", seat, 0, Game.from_record(record).rules.players - 1)
    decisions = [each for each in decisions_of(record, seat) if len(each.view.legal) > 1]
    verdicts = [better_turn(each.view, each.moves, whole("seed", seed)) for each in decisions]
    mistakes = [
        _moment(each, *found) for each, found in zip(decisions, verdicts, strict=True) if found
    ]
    costliest = sorted(mistakes, key=lambda moment: -moment.worth)[:MOST_MOMENTS]
    summary = _summary(len(decisions), len(mistakes))
    if decisions and decisions[-1].outcome == DiscardOutcome.FINISHED_WITH and not verdicts[-1]:
        summary += " The next seat finished on your last discard, but that was a sound choice."
    return Review(seat, len(decisions), sorted(costliest, key=lambda each: each.index), summary)


def _moment(decision: SeatDecision, better: Turn, gap: Gap) -> Moment:
    kind = kind_of(decision.view, decision.moves, better, decision.outcome)
    tile = tile_of(kind, decision.view, decision.moves, better)
    indicator, shared = decision.view.indicator, 0
    # The moment is where the two turns part: after the take, if both begin with it.
    while decision.entries[shared] == [better[shared]]:
        shared += 1
    what = WORDS[kind].sentence.format(tile=None if tile is None else spoken(tile, indicator))
    instead = "; ".join(better[shared:])
    return Moment(
        kind=kind,
        index=decision.index + shared,
        turn=decision.turn,
        rack=" ".join(view_after(decision.view, better[:shared]).rack),
        played=[move.text for move in decision.moves[shared:]],
        better=[move.text for move in better[shared:]],
        worth=gap.worth,
        margin=gap.margin,
        tile=None if tile is None else tile_names(indicator)[tile],
        text=f"{what}. Better: {instead}, worth {points(gap.worth, decision.view.rules)} points.",
    )


def _summary(decisions: int, mistakes: int) -> str:
    if not decisions:
        return "There was no decision to make in this hand."
    if not mistakes:
        return f"Well played: no clear mistake in {plural(decisions, 'decision')}."
    shown = f"; the {MOST_MOMENTS} costliest are shown" if mistakes > MOST_MOMENTS else ""
    return f"{plural(mistakes, 'clear mistake')} in {plural(decisions, 'decision')}{shown}."


def spoken(tile: int, indicator: int) -> str:
    return f"the {tile_in_words(tile, indicator)}"


def points(value: float, rules: Rules, sign: str = "") -> str:
    """A Classic finish is worth 2 points, so there hundredths matter."""
    digits = 2 if rules.game == "classic" and not rules.counted else 1
    return f"{value:{sign}z.{digits}f}"
