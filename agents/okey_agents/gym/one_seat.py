"""The Gymnasium environment: one seat, against any agents."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from okey_agents.gym.opponents import Opponents
from okey_agents.spec import AgentLike
from okey_env.envs.options import Options, flat_space, observation_space
from okey_env.envs.single_table import SingleTable, Step
from okey_env.errors import OkeyError
from okey_env.formats.fields import one_of
from okey_env.game.game import Game
from okey_env.jit.structs import Array
from okey_env.render import FRAMES_A_SECOND, RENDER_MODES, check_mode, render
from okey_env.rules import RulesLike, as_rules
from okey_env.tasks import takes_task


class OneSeatEnv(gymnasium.Env[Any, Any]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    @takes_task
    def __init__(
        self,
        rules: RulesLike = "classic",
        opponents: AgentLike | Sequence[AgentLike] = "medium",
        partner: AgentLike | None = None,
        seat: int | str = "random",
        flat: bool = False,
        render_mode: str | None = None,
        *,
        task: str | None = None,
        **options: Any,
    ) -> None:
        self.rules, self.task = as_rules(rules), task
        self.render_mode = check_mode(render_mode)
        self._chosen_seat = one_of("seat", seat, "random", *range(self.rules.players))
        self._flat = one_of("flat", flat, False, True)
        self._table = SingleTable(self.rules, Options.of(options))
        self.encoding = encoding = self._table.encoding
        both = observation_space(encoding)
        self.observation_space = both["observation"] if flat else both
        self.action_space = gymnasium.spaces.Discrete(encoding.action_count)
        self.state_space = flat_space(encoding, encoding.state_size)
        self.seat = 0
        self._opponents = Opponents(self._table.tables, opponents, partner)
        self._is_seeded = False
        self._is_playing = self._ended = self._truncated = False
        self._reward = 0.0
        self._scores = np.zeros(self.rules.players, np.int64)

    @property
    def game(self) -> Game:
        """The hand being played. Look at it freely, but play moves only on a copy."""
        return self._table.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._table.reset(seed, options)
        super().reset(seed=None if seed is None else int(seed))
        if seed is not None or not self._is_seeded:
            self._opponents.seed(0, self.np_random)
        self._is_seeded = True
        drawn_seat = int(self.np_random.integers(self.rules.players))
        self.seat = drawn_seat if self._chosen_seat == "random" else self._chosen_seat
        self._opponents.seat(0, self.seat)
        self._ended = self._truncated = False
        self._reward, self._scores = 0.0, np.zeros_like(self._scores)
        self._let_others_play()
        return self._observe(), {"scores": np.zeros_like(self._scores), "illegal": 0}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._is_playing:
            raise OkeyError("no hand is being played: call reset() first")
        # A hand can end before the seat has moved. This step then only delivers its reward.
        if not self._ended:
            self._collect(self._table.step(action))
            self._let_others_play()
        self._is_playing = not self._ended
        reward, info = self._reward, {"scores": self._scores}
        self._reward, self._scores = 0.0, np.zeros_like(self._scores)
        terminated = self._ended and not self._truncated
        illegal = {"illegal": int(self._table.was_illegal)}
        return self._observe(), reward, terminated, self._truncated, info | illegal

    def action_masks(self) -> Array:
        """Once the hand is over all actions are allowed, since libraries need at least one."""
        if self._ended:
            return np.ones(self.encoding.action_count, np.int8)
        return self._table.observe(self.seat)["action_mask"]

    def state(self) -> Array:
        """The whole table with its hidden tiles, by `encoding.state_layout`."""
        return self._table.state()

    def render(self, *_ignored: Any, **_also_ignored: Any) -> Any:
        return render(self._table.view(self.seat), self.render_mode)

    def close(self) -> None:
        """Stop the outside bots that this environment started."""
        self._opponents.close()

    def _observe(self) -> Any:
        if self.render_mode == "human":
            self.render()
        observed = self._table.observe(self.seat)
        if self._ended:
            observed["action_mask"] = self.action_masks()
        return observed["observation"] if self._flat else observed

    def _collect(self, step: Step) -> None:
        self._reward += step.rewards[self.seat]
        if step.scores is not None:
            self._scores += step.scores
            is_in = self._table.is_in(self.seat)
            self._ended, self._truncated = step.done or not is_in, step.truncated and is_in

    def _let_others_play(self) -> None:
        # If an opponent fails, the hand cannot go on.
        self._is_playing = False
        while not self._ended and self._table.player != self.seat:
            self._opponents.arena.play()
            self._collect(self._table.look())
        self._is_playing = True
