"""What a bot may answer: one move or a whole turn, spelt as its author finds natural."""

from abc import abstractmethod
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from okey_agents.protocol import FEW_DEALS, AgentError, BatchAgent, position_of
from okey_env.core.moves import DRAW
from okey_env.core.state import RUN
from okey_env.errors import IllegalMoveError, NotationError
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.notation.melds import run_readings, shape_of
from okey_env.notation.moves import UnreadableMoveError, read_move
from okey_env.notation.tiles import read_tiles, tiles_text
from okey_env.rules import RulesLike
from okey_env.words import either, fold, quote

# Enough for the half-played turns of a few thousand tables.
_MOST_EXPECTED = 1 << 14


class OutsideAgent(BatchAgent):
    """An answer is checked whole before any of it is played, and then given out move by move."""

    deals_at_once = FEW_DEALS

    def __init__(self, rules: RulesLike) -> None:
        super().__init__(rules)
        self._expected: OrderedDict[tuple[object, ...], str] = OrderedDict()

    @abstractmethod
    def ask(self, views: Sequence[View]) -> Iterator[str | Exception]:
        """For each view, `first_move` of the bot's answer, or else its failure."""

    def recover(self) -> bool:
        """Get ready to go on after a failure. False if the agent was closed meanwhile."""
        return True

    def attempts(self, views: Sequence[View]) -> Iterator[str | Exception]:
        """The bot is asked only where no earlier answer has the move."""
        kept = [self._expected.get(_position(view)) if self._expected else None for view in views]
        fresh = [view.for_bot() for view, move in zip(views, kept, strict=True) if move is None]
        asked = self.ask(fresh)
        return (move or next(asked) for move in kept)

    def act_batch(self, views: Iterable[View]) -> list[str]:
        moves = []
        for outcome in self.attempts([*map(_to_move, views)]):
            if isinstance(outcome, Exception):
                raise outcome
            moves.append(outcome)
        return moves

    def first_move(self, view: View, answer: object) -> str:
        """Check all of the answer's moves, and keep the later ones."""
        if isinstance(answer, str) and answer in view.legal:
            return answer
        game, later = Game.from_view(view, seed=0), {}
        first = len(game.moves)
        for text in _texts(answer):
            if game.over or game.seat != view.seat:
                raise IllegalMoveError(
                    f"{quote(text)} comes after the end of its turn", "past_turn"
                )
            before = game.copy()
            game.play(_as_meant(text, before.view(view.seat)))
            for move in game.moves[len(before.moves) :]:
                if len(before.moves) > first:
                    later[_position(before.view(view.seat))] = move
                before.play(move)
            # The bot is asked again once it can see its tile.
            if game.moves[-1].kind == DRAW:
                break
        for position, move in later.items():
            self._expected[position] = move
            self._expected.move_to_end(position)
        while len(self._expected) > _MOST_EXPECTED:
            self._expected.popitem(last=False)
        return game.moves[first]


def _to_move(view: View) -> View:
    if not view.to_move:
        raise AgentError(f"seat {view.seat} is not to move in this view")
    return view


def _position(view: View) -> tuple[object, ...]:
    return position_of(view.public, view.own_tiles)


def _texts(answer: object) -> list[str]:
    texts = []
    for part in answer if isinstance(answer, list | tuple) else [answer]:
        if not isinstance(part, str):
            raise UnreadableMoveError(f'a move is text such as "discard R7", not {quote(part)}')
        texts += [text.strip() for text in part.split(";") if text.strip()]
    if not texts:
        raise UnreadableMoveError("that is no move")
    return texts


def _as_meant(text: str, view: View) -> str:
    """A run may be in any order that has one reading, and the last tile may be discarded."""
    verb, *words = text.split()
    indicator = view.indicator_face
    if fold(verb) == "run":
        with suppress(NotationError):
            return _ordered_run(read_tiles(" ".join(words), indicator), indicator) or text
    if fold(verb) == "discard" and len(view.rack) == 1:
        (move,) = read_move(text, indicator)
        return f"finish {tiles_text(move.tiles, indicator)}"
    return text


def _ordered_run(tiles: list[int], indicator: int) -> str | None:
    if shape_of(RUN, tiles):
        return None
    readings = [f"run {tiles_text(reading, indicator)}" for reading in run_readings(tiles)]
    if len(readings) > 1:
        message = f"{tiles_text(tiles, indicator)} has more than one reading: {either(readings)}"
        raise IllegalMoveError(message, "not_a_run")
    return readings[0] if readings else None
