"""A hand out of a file of records, one seat's decisions in it, and their key moments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from okey_app.coach.judging import Gap, Turn, better_turn
from okey_env.core.moves import DISCARD, DRAW, FINISH, PASS, TAKE
from okey_env.errors import RecordError
from okey_env.formats.fields import whole
from okey_env.formats.records import UsableGames
from okey_env.game.game import Game
from okey_env.game.rack import view_after
from okey_env.game.view import View
from okey_env.notation.moves import Move
from okey_env.notation.tiles import tile_in_words, tile_names
from okey_env.rules import Rules
from okey_env.words import plural
from okey_eval.mistakes.kinds import WORDS, DiscardOutcome, discard_outcome_in, kind_of, tile_of

MOST_MOMENTS = 3


def chosen_hand(path: Path, hand: int | None) -> tuple[dict[str, Any], bool]:
    """The record of this hand, or else of the first good one, and whether the file goes on.

    Hands count from 1. A bad line counts as one, so that mending it moves no other hand.
    """
    games, count = UsableGames(path), 0
    lines = games.lines()
    for count, found in enumerate(lines, start=1):
        if found and hand in (None, count):
            games.warn()
            return found[1], any(True for _ in lines)
        if count == hand and games.last_error:
            raise games.last_error
    if games.first_errors and not games.usable:
        raise games.first_errors[0]
    cause = f"has {plural(count, 'hand')}, and --hand is {hand}" if count else "has no record"
    raise RecordError(f"{path}: this file {cause}")


@dataclass
class SeatDecision:
    """A turn to its end or its draw, or the rest of it after the draw.

    `index` is its first entry in the record's moves. An entry may be a long run or set, which is
    several atomic moves. `outcome` is what the next seat did with its discard.
    """

    view: View
    index: int
    turn: int
    entries: list[list[Move]] = field(default_factory=list)
    outcome: DiscardOutcome = DiscardOutcome.LEFT

    @property
    def moves(self) -> tuple[Move, ...]:
        return tuple(move for entry in self.entries for move in entry)


def decisions_of(record: Mapping[str, Any], seat: int) -> Iterator[SeatDecision]:
    """For a record that is known to be good. One that is cut short ends with its last whole one."""
    recorded = Game.from_record(record)
    moves, game = recorded.moves, Game.from_record(recorded.record() | {"moves": []})
    decision, turn = None, 1
    for index, text in enumerate(record.get("moves") or ()):
        if game.seat == seat and decision is None:
            decision = SeatDecision(game.view(seat), index, turn)
        played = len(game.moves)
        # A record's draw or take may name its tile.
        game.play(moves[played] if moves[played].kind in (DRAW, TAKE) else text)
        if decision is None:
            continue
        decision.entries.append(game.moves[played:])
        if (last := game.moves[-1]).kind in (DRAW, PASS, DISCARD, FINISH):
            if last.kind == DISCARD:
                decision.outcome = discard_outcome_in(_turn_from(moves[len(game.moves) :]))
            yield decision
            decision, turn = None, turn + (last.kind == DISCARD)


def _turn_from(moves: Sequence[Move]) -> Sequence[Move]:
    return list(takewhile(lambda move: move.kind != DISCARD, moves))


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
    indicator, shared = decision.view.indicator_face, 0
    # The moment is where the two turns part: after the take, if both begin with it.
    while decision.entries[shared] == [better[shared]]:
        shared += 1
    spoken = None if tile is None else f"the {tile_in_words(tile, indicator)}"
    what = WORDS[kind].sentence.format(tile=spoken)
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


def points(value: float, rules: Rules, sign: str = "") -> str:
    """A Classic finish is worth 2 points, so there hundredths matter."""
    digits = 2 if rules.game == "classic" and not rules.counted else 1
    return f"{value:{sign}z.{digits}f}"
