"""One hand out of a file of records, and one seat's decisions in it, each with its view."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from okey_env.core.moves import DISCARD, DRAW, FINISH, PASS, TAKE
from okey_env.errors import RecordError
from okey_env.formats.records import UsableGames
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.notation.moves import Move
from okey_env.words import plural
from okey_eval.mistakes.kinds import DiscardOutcome, discard_outcome_in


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
    whole = Game.from_record(record)
    moves, game = whole.moves, Game.from_record(whole.record() | {"moves": []})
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
