"""The Gymnasium environment: one seat, against any agents."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from okey_agents.planned import Agent, AgentError, PlannedAgent
from okey_agents.specs import load
from okey_env.core.chance import key_for
from okey_env.core.records import Array
from okey_env.encoding.encoding import one_of
from okey_env.envs.options import Options
from okey_env.envs.sitting import Sitting, Step
from okey_env.envs.spaces import flat_space, observation_space
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.game.game import Game
from okey_env.render import FRAMES_A_SECOND, RENDER_MODES, check_mode, render
from okey_env.rules import Rules, RulesLike, as_rules
from okey_env.words import plural

Player = str | Path | Agent

_ONLY_TABLE = np.zeros(1, np.int64)


def _line_up(
    rules: Rules, opponents: Player | Sequence[Player], partner: Player | None
) -> list[Player]:
    """Who sits in each other seat, in the order of play. A short list is repeated."""
    listed: list[Any] = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    if partner is not None and not rules.teams:
        raise OkeyError("partner needs rules with teams, such as team or team101")
    seats = rules.players - 1 - (partner is not None)
    if not 1 <= len(listed) <= seats:
        raise OkeyError(f"opponents lists {plural(len(listed), 'agent')} for {seats} seats")
    if rules.teams and len(listed) < 3:
        return [listed[0], listed[0] if partner is None else partner, listed[-1]]
    return [listed[place % len(listed)] for place in range(seats)]


def _seeded(player: Player, rules: Rules, seed: int) -> Agent:
    if isinstance(player, str | Path):
        return load(player, rules, seed)
    if not callable(getattr(player, "act", None)):
        raise AgentError(f"an opponent is a spec or has act(view), unlike {type(player).__name__}")
    if isinstance(player, PlannedAgent):
        if player.rules.game != rules.game:
            raise AgentError(f"an opponent was loaded for {player.rules.game}, not {rules.game}")
        player = copy.copy(player)
        player.key = key_for("agent", seed)
    return player


class OneSeatEnv(gymnasium.Env[Any, Any]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(
        self,
        rules: RulesLike = "classic",
        opponents: Player | Sequence[Player] = "medium",
        partner: Player | None = None,
        seat: int | str = "random",
        flat: bool = False,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.rules = as_rules(rules)
        self.render_mode = check_mode(render_mode)
        self._chosen_seat = one_of("seat", seat, "random", *range(self.rules.players))
        self._flat = one_of("flat", flat, False, True)
        self._sitting = Sitting(self.rules, Options.of(options))
        self.encoding = encoding = self._sitting.hall.encoding
        self.observation_space = flat_space(encoding.size) if flat else observation_space(encoding)
        self.action_space = gymnasium.spaces.Discrete(encoding.action_count)
        self.state_space = flat_space(encoding.state_size)
        self.seat = 0
        self._line_up = _line_up(self.rules, opponents, partner)
        self._agents: list[Agent] = []
        self._seat_others()
        self._is_playing = self._ended = self._truncated = False
        self._reward = 0.0
        self._scores = np.zeros(self.rules.players, np.int64)

    @property
    def game(self) -> Game:
        """The hand being played. Look at it freely, but play moves only on a copy."""
        return self._sitting.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._sitting.reset(seed, options)
        super().reset(seed=None if seed is None else int(seed))
        if seed is not None:
            self._seat_others()
        drawn_seat = int(self.np_random.integers(self.rules.players))
        self.seat = drawn_seat if self._chosen_seat == "random" else self._chosen_seat
        self._ended = self._truncated = False
        self._reward, self._scores = 0.0, np.zeros_like(self._scores)
        self._let_others_play()
        return self._observe(), {"scores": np.zeros_like(self._scores), "illegal": 0}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._is_playing:
            raise OkeyError("no hand is being played: call reset() first")
        # A hand can end before the seat has moved. This step then only delivers its reward.
        if not self._ended:
            self._collect(self._sitting.step(action))
            self._let_others_play()
        self._is_playing = not self._ended
        reward, info = self._reward, {"scores": self._scores}
        self._reward, self._scores = 0.0, np.zeros_like(self._scores)
        terminated = self._ended and not self._truncated
        illegal = {"illegal": int(self._sitting.was_illegal)}
        return self._observe(), reward, terminated, self._truncated, info | illegal

    def action_masks(self) -> Array:
        """Once the hand is over all actions are allowed, since libraries need at least one."""
        if self._ended:
            return np.ones(self.encoding.action_count, np.int8)
        return self._sitting.observe(self.seat)["action_mask"]

    def state(self) -> Array:
        """The whole table with its hidden tiles, by `encoding.state_layout`."""
        return self._sitting.state()

    def render(self, *_ignored: Any, **_also_ignored: Any) -> Any:
        return render(self._sitting.view(self.seat), self.render_mode)

    def close(self) -> None:
        """Stop the outside bots that this environment started."""
        for player, agent in zip(self._line_up, self._agents, strict=False):
            if isinstance(player, str | Path) and hasattr(agent, "close"):
                agent.close()

    def _seat_others(self) -> None:
        self.close()
        # The agents' seed comes from another stream than the deals.
        seed = int(self.np_random.integers(1 << 31))
        distinct = {id(player): player for player in self._line_up}
        agents = {key: _seeded(player, self.rules, seed) for key, player in distinct.items()}
        self._agents = [agents[id(player)] for player in self._line_up]

    def _observe(self) -> Any:
        if self.render_mode == "human":
            self.render()
        observed = self._sitting.observe(self.seat)
        if self._ended:
            observed["action_mask"] = self.action_masks()
        return observed["observation"] if self._flat else observed

    def _collect(self, step: Step) -> None:
        self._reward += step.rewards[self.seat]
        if step.scores is not None:
            self._scores += step.scores
            is_in = self._sitting.is_in(self.seat)
            self._ended, self._truncated = step.done or not is_in, step.truncated and is_in

    def _let_others_play(self) -> None:
        sitting = self._sitting
        # If an opponent fails, the hand cannot go on.
        self._is_playing = False
        while not self._ended and sitting.player != self.seat:
            self._play_turn(self._agents[(sitting.player - self.seat) % self.rules.players - 1])
            self._collect(sitting.look())
        self._is_playing = True

    def _play_turn(self, agent: Agent) -> None:
        game, tables = self.game, self._sitting.hall.tables
        seat = game.seat
        while game.seat == seat and not game.over:
            if isinstance(agent, PlannedAgent):
                tables.step(_ONLY_TABLE, agent.decide(tables.know(_ONLY_TABLE)))
                self._sitting.note_logged_moves()
                continue
            try:
                game.play(agent.act(game.view(seat)))
            except IllegalMoveError as error:
                raise AgentError(f"the agent in seat {seat} broke a rule: {error}") from error
