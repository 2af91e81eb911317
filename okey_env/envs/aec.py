"""The PettingZoo environment. It makes the checks of the usual wrappers itself, for speed."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from okey_env.envs.options import Options, flat_space, observation_space
from okey_env.envs.single_table import SingleTable, Step
from okey_env.errors import OkeyError
from okey_env.formats.fields import whole
from okey_env.game.game import Game
from okey_env.jit.structs import Array
from okey_env.options import LARGEST
from okey_env.render import FRAMES_A_SECOND, RENDER_MODES, check_mode, render
from okey_env.rules import RulesLike, as_rules
from okey_env.tasks import takes_task
from okey_env.words import quote


class OkeyEnv(AECEnv[str, dict[str, Array], Any]):  # type: ignore[misc]
    metadata = {  # noqa: RUF012
        "name": "okey_v0",
        "render_modes": RENDER_MODES,
        "render_fps": FRAMES_A_SECOND,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: RulesLike = "classic",
        render_mode: str | None = None,
        *,
        max_cycles: int | None = None,
        task: str | None = None,
        **options: Any,
    ) -> None:
        self.rules, self.task = as_rules(rules), task
        self.render_mode = check_mode(render_mode)
        self.max_cycles = (
            None if max_cycles is None else whole("max_cycles", max_cycles, 1, LARGEST)
        )
        self._table = SingleTable(self.rules, Options.of(options))
        self.encoding = encoding = self._table.encoding
        self.possible_agents = names = [f"player_{seat}" for seat in range(self.rules.players)]
        self._players = {name: player for player, name in enumerate(names)}
        self.observation_spaces = {name: observation_space(encoding) for name in names}
        self.action_spaces = {name: spaces.Discrete(encoding.action_count) for name in names}
        self.state_space = flat_space(encoding, encoding.state_size)
        self._seat_agents([])
        self.agent_selection = names[0]

    @property
    def game(self) -> Game:
        """The hand being played. Look at it freely, but play moves only on a copy."""
        return self._table.game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._table.reset(seed, options)
        self._seat_agents(self.possible_agents)
        self.agent_selection = self.possible_agents[self._table.player]
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if not self.agents:
            raise OkeyError("no hand is being played: call reset() first")
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise OkeyError(f"{agent}'s episode is over, so its only action is None")
            self._was_dead_step(action)
            return
        step = self._table.step(action)
        self._cumulative_rewards[agent] = 0.0
        self.agent_selection = self.possible_agents[self._table.player]
        if any(step.rewards) or any(self.rewards.values()):
            self._share_rewards(step.rewards)
        if step.scores is not None or self._table.was_illegal or self._infos_have_news:
            self._share_infos(step.scores, agent if self._table.was_illegal else None)
        if step.scores is not None:
            self._end_episodes(step)
        if self.max_cycles:
            self._count_step(self.max_cycles)
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Array]:
        if agent not in self._players:
            raise OkeyError(f"the agents are {', '.join(self._players)}, not {quote(agent)}")
        return self._table.observe(self._players[agent])

    def state(self) -> Array:
        """The whole table with its hidden tiles, by `encoding.state_layout`."""
        return self._table.state()

    def render(self, *_ignored: Any, **_also_ignored: Any) -> Array | str | None:
        """What the selected agent sees. RLlib passes a mode, but `render_mode` decides."""
        return render(self._table.view(self._players[self.agent_selection]), self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _seat_agents(self, names: list[str]) -> None:
        self.agents = list(names)
        self.rewards = dict.fromkeys(names, 0.0)
        self._cumulative_rewards = dict.fromkeys(names, 0.0)
        self.terminations = dict.fromkeys(names, False)
        self.truncations = dict.fromkeys(names, False)
        self._skip_agent_selection = None
        self._steps = 0
        self._share_infos(None, None)

    def _share_rewards(self, rewards: list[float]) -> None:
        for agent in self.agents:
            self.rewards[agent] = reward = rewards[self._players[agent]]
            self._cumulative_rewards[agent] += reward

    def _share_infos(self, scores: Array | None, offender: str | None) -> None:
        self._infos_have_news = bool(offender or scores is not None)
        scores = np.zeros(self.rules.players, np.int64) if scores is None else scores
        self.infos = {
            agent: {"scores": scores.copy(), "illegal": int(agent == offender)}
            for agent in self.agents
        }

    def _end_episodes(self, step: Step) -> None:
        for agent in self.agents:
            is_out = not self._table.is_in(self._players[agent])
            self.terminations[agent] = is_out or (step.done and not step.truncated)
            self.truncations[agent] = step.truncated and not is_out
        self._deads_step_first()

    def _count_step(self, cycles: int) -> None:
        """As in PettingZoo's own games, a cycle is as many actions as there are agents."""
        self._steps += 1
        if self._steps == cycles * self.max_num_agents:
            for agent in self.agents:
                self.truncations[agent] = not self.terminations[agent]


@takes_task
def env(rules: RulesLike = "classic", **options: Any) -> OkeyEnv:
    """A PettingZoo AEC environment whose agents are `player_0` and onward."""
    return OkeyEnv(rules, **options)
