"""The tasks as the OpenSpiel game `python_okey`. Importing this module registers it."""

import copy
import random
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pyspiel

from okey_env.core.moves import DRAW
from okey_env.core.tiles import FACES, TILES
from okey_env.encoding import Encoding
from okey_env.encoding.layout import end_to_end, size_of
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.formats.record_form import rack_size
from okey_env.game.game import Game
from okey_env.notation.tiles import FACE_NAMES, tile_names, tiles_text
from okey_env.objectives import payoffs_at, points_scale
from okey_env.render import text_of
from okey_env.rules import Rules
from okey_env.tables import knowledge_at
from okey_env.tasks import TASKS, task_named

_TYPE = pyspiel.GameType(
    short_name="python_okey",
    long_name="Python Okey",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=4,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification={"task": TASKS[0]},
)
# The places of the first two outcomes of chance. The racks follow, seat by seat.
_STARTER, _INDICATOR, _RACKS = range(3)
# In Classic, a finish that is doubled twice and the twin shown. In 101, two partners who hold
# nothing but thirteens and okeys, as pairs openers, against a finish that is doubled twice.
_MOST_POINTS = {"classic": 2 * 4 + 1, "101": 2 * (21 * 13 * 2 * 4 + 101) + 101 * 4}


@cache
def _encoding(task: str) -> Encoding:
    return Encoding(task=task)


def _dealt_in_all(rules: Rules) -> int:
    """The outcomes of chance before the first move. The starter gets one more tile."""
    return _RACKS + rules.players * rack_size(rules) + 1


class OkeyGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, params: dict[str, Any] | None = None) -> None:
        if unknown := set(params := params or {}) - {"task"}:
            raise OkeyError(f'python_okey has only the parameter "task", not "{min(unknown)}"')
        self.task = task_named(params.get("task", TASKS[0])).name
        self.encoding = _encoding(self.task)
        rules = self.encoding.rules
        penalties = rules.max_turns * 101 * (rules.game == "101")
        bound = (_MOST_POINTS[rules.game] + penalties) / points_scale(rules)
        sizes = pyspiel.GameInfo(
            num_distinct_actions=self.encoding.action_count,
            max_chance_outcomes=TILES,
            num_players=rules.players,
            min_utility=-bound,
            max_utility=bound,
            utility_sum=0.0,
            # Any other action lays a tile, and only a swap, which lays one too, takes one back.
            max_game_length=2 * rules.max_turns + 4 * TILES,
        )
        super().__init__(_TYPE, sizes, {"task": self.task})

    def new_initial_state(self) -> "OkeyState":
        return OkeyState(self)

    def state_at(self, hand: Game) -> "OkeyState":
        """A state that goes on from a copy of this hand. Its `history()` begins here."""
        if hand.rules != self.encoding.rules:
            raise OkeyError(f"the hand has {hand.rules}, and {self.task} {self.encoding.rules}")
        state = OkeyState(self)
        state.position.hand = hand.copy()
        return state

    def max_chance_nodes_in_history(self) -> int:
        return _INDICATOR + 2 * TILES

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "OkeyObserver":
        # Where it names no kind, OpenSpiel passes the parameters first.
        if not isinstance(kind, pyspiel.IIGObservationType):
            kind, params = pyspiel.IIGObservationType(perfect_recall=False), kind or params
        is_own = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or not (kind.public_info and is_own):
            raise OkeyError("python_okey shows only what one seat sees, and takes no parameters")
        return OkeyObserver(self.encoding, kind.perfect_recall)


class Position:
    """All that changes. OpenSpiel clones a state by deep copies, and this one is quick."""

    def __init__(self) -> None:
        self.dealt: list[int] = []
        self.hand: Game | None = None  # once the deal is complete
        self.is_drawing = False  # the seat to move waits for its tile

    def __deepcopy__(self, _: object) -> "Position":
        twin = copy.copy(self)
        twin.dealt, twin.hand = self.dealt.copy(), self.hand and self.hand.copy()
        return twin


class OkeyState(pyspiel.State):  # type: ignore[misc]
    """Chance chooses the starter, the indicator, and each tile that is dealt or drawn."""

    def __init__(self, game: OkeyGame) -> None:
        super().__init__(game)
        self.task, self.position = game.task, Position()

    @property
    def hand(self) -> Game:
        """The hand being played. Look at it freely, but play moves only on a copy."""
        if self.position.hand is None:
            raise OkeyError("the tiles are still being dealt")
        return self.position.hand

    def current_player(self) -> Any:
        hand = self.position.hand
        if hand is None or self.position.is_drawing:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if hand.over else hand.seat

    def is_terminal(self) -> bool:
        return self.position.hand is not None and self.position.hand.over

    def returns(self) -> list[float]:
        """The edges, in the units of the environments' rewards."""
        rules = _encoding(self.task).rules
        if not self.is_terminal():
            return [0.0] * rules.players
        return list((payoffs_at(self.hand.rows)[0, : rules.players] / points_scale(rules)).tolist())

    def chance_outcomes(self) -> list[tuple[int, float]]:
        left = self._left_to_chance()
        total = left.total()
        return [(outcome, count / total) for outcome, count in sorted(left.items()) if count]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "OkeyState":
        """With all that this seat cannot know dealt anew."""
        seed, state = int(sampler() * 2**53), OkeyState(self.get_game())
        if hand := self.position.hand:
            state.position.hand = Game.from_view(hand.view(player), seed)
            state.position.is_drawing = self.position.is_drawing
            return state
        chance = random.Random(seed)
        for _ in self.position.dealt:
            state.apply_action(chance.choice(sorted(state._left_to_chance().elements())))
        return state

    def _legal_actions(self, player: int) -> list[int]:
        _, masks = _encoding(self.task).encode(knowledge_at(self.hand.rows, player))
        return list(np.flatnonzero(masks).tolist())

    def _apply_action(self, action: int) -> None:
        position = self.position
        if position.hand is not None and not position.is_drawing:
            moves = _encoding(self.task).moves(self.hand.view(self.hand.seat), action)
            position.is_drawing = action == DRAW
            for move in () if position.is_drawing else moves:
                self.hand.play(move)
        elif not self._left_to_chance()[action]:
            raise IllegalMoveError(f"{action} is no possible outcome of chance here")
        elif position.is_drawing:
            self._draw(action)
        else:
            self._deal(action)

    def _action_to_string(self, player: int, action: int) -> str:
        dealt, hand = self.position.dealt, self.position.hand
        indicator = dealt[_INDICATOR] if len(dealt) >= _RACKS else 0
        indicator = int(hand.rows[0].public.indicator) if hand else indicator
        if player != pyspiel.PlayerId.CHANCE:
            return _encoding(self.task).describe(action, indicator)
        if hand or len(dealt) >= _RACKS:
            return f"tile {tile_names(indicator)[action]}"
        return f"indicator {(*FACE_NAMES, 'O')[action]}" if dealt else f"starter {action}"

    def __str__(self) -> str:
        """With the hidden tiles, but for the stock, which has no order until it is drawn."""
        if (hand := self.position.hand) is None:
            return f"dealing: {self.position.dealt}"
        racks = (f"{seat}: {' '.join(hand.view(seat).rack)}" for seat in range(hand.rules.players))
        moves = [*hand.moves, *["draw"] * self.position.is_drawing]
        return "\n".join([_start_of(hand), *racks, "; ".join(moves)])

    def _left_to_chance(self) -> Counter[int]:
        if hand := self.position.hand:
            table = hand.rows[0]
            return Counter(table.stock[: table.public.stock].tolist())
        if len(dealt := self.position.dealt) < _RACKS:
            return Counter(range(FACES if dealt else _encoding(self.task).rules.players))
        return Counter(2 * [*range(TILES)]) - Counter(dealt[_INDICATOR:])

    def _deal(self, outcome: int) -> None:
        dealt, rules = self.position.dealt, _encoding(self.task).rules
        dealt.append(outcome)
        if len(dealt) < _dealt_in_all(rules):
            return
        starter, indicator, *tiles = dealt
        size = rack_size(rules)
        racks = [tiles[seat * size :][:size] for seat in range(rules.players)]
        racks[starter].append(tiles[-1])
        record = {
            "rules": rules,
            "starter": starter,
            "indicator": FACE_NAMES[indicator],
            "racks": [tiles_text(rack, indicator) for rack in racks],
            "stock": tiles_text(self._left_to_chance().elements(), indicator),
        }
        self.position.hand, self.position.dealt = Game.from_record(record), []

    def _draw(self, tile: int) -> None:
        table = self.hand.rows[0]
        stock = table.stock[: table.public.stock]
        place = stock.tolist().index(tile)
        stock[place], stock[-1] = stock[-1], tile
        self.hand.play("draw")
        self.position.is_drawing = False


def _start_of(hand: Game) -> str:
    public = hand.rows[0].public
    return f"starter {public.starter}, indicator {FACE_NAMES[public.indicator]}"


class OkeyObserver:
    """What one seat sees, which is nothing until the deal is complete.

    An observation is the task's, as `Encoding.expand` gives it. An information state adds the
    planes which that leaves out, such as the hand's moves, as their bytes over 255.
    """

    def __init__(self, encoding: Encoding, recalls: bool) -> None:
        self._encoding, self._recalls = encoding, recalls
        shown = encoding.expanded_layout
        self._added = [p for p in encoding.layout.values() if recalls and p.name not in shown]
        layout = end_to_end([*shown.values(), *self._added])
        self.tensor = np.zeros(size_of(layout), np.float32)
        self.dict = {name: plane.of(self.tensor) for name, plane in layout.items()}

    def set_from(self, state: OkeyState, player: int) -> None:
        if state.position.hand is None:
            self.tensor[:] = 0
            return
        observation = self._encoding.observe(state.hand.view(player))["observation"]
        self.tensor[: self._encoding.expanded_size] = self._encoding.expand(observation)
        for plane in self._added:
            self.dict[plane.name][:] = plane.of(observation) / 255

    def string_from(self, state: OkeyState, player: int) -> str:
        if state.position.hand is None:
            return f"seat {player}, dealing"
        view = state.hand.view(player)
        if not self._recalls:
            return f"seat {player}\n{text_of(view)}"
        own = f"rack {' '.join(view.rack)}\ndrew {' '.join(view.draws or ())}"
        return f"seat {player}, {_start_of(state.hand)}\n{own}\n{'; '.join(view.moves or ())}"


pyspiel.register_game(_TYPE, OkeyGame)
