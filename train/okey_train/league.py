"""The opponents that a learner meets besides its present self."""

from contextlib import ExitStack
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from okey_agents import load
from okey_agents.nets.tensor_files import Tensors
from okey_agents.planned import Agent
from okey_env.core.records import Array, Ints
from okey_env.core.state import PLAYING
from okey_env.rules import Rules
from okey_env.tables import Tables
from okey_eval.play.players import Player, player_for
from okey_train.settings import Count, Settings, Share


class LeagueSettings(Settings):
    agents: list[str] = Field(
        default=["medium"], description="agent specs, which share their tables"
    )
    agents_share: Share = Field(default=0.0, description="the share of tables at which they play")
    past_share: Share = Field(
        default=0.0, description="the share of tables at which past selves play"
    )
    past_selves: Count = Field(default=8, description="how many past selves are kept")
    past_every: Count = Field(default=20, description="steps between two past selves")

    @model_validator(mode="after")
    def _shares_add_up(self) -> Self:
        if self.agents_share + self.past_share > 1 + 1e-9:
            raise ValueError('"agents_share" and "past_share" add up to more than 1')
        if self.agents_share and not self.agents:
            raise ValueError('"agents_share" needs some "agents"')
        return self


class League:
    """At a league table the learner has one seat, or one team, and an opponent has the others.

    Tables are shared out by their numbers. The rest are for self-play.
    """

    def __init__(self, settings: LeagueSettings, rules: Rules, seed: int) -> None:
        self.settings, self.rules = settings, rules
        self.past: list[Tensors] = []
        self._past_players: list[Player] = []
        self._opened = ExitStack()
        self._random = np.random.default_rng(seed)
        specs = settings.agents if settings.agents_share else []
        with ExitStack() as on_failure:
            on_failure.push(self._opened)
            self._players = [self._player(load(spec, rules, seed), spec) for spec in specs]
            on_failure.pop_all()
        shares = [settings.agents_share / len(specs) for _ in specs]
        self._bounds = np.cumsum([0, *shares, settings.past_share]).clip(max=1)
        self._past_player: Player | None = None

    @property
    def needs_history(self) -> bool:
        """Whether the tables given to `play` must be logged."""
        return any(player.needs_history for player in self._players + self._past_players)

    def learner_seats(self, count: int) -> Array:
        """Which seats the learner plays at each of so many tables, as `[count, players]` flags."""
        sides = 2 if self.rules.teams else self.rules.players
        tables, seats = np.ogrid[:count, : self.rules.players]
        return np.asarray((tables >= self._firsts(count)[-1]) | (tables % sides == seats % sides))

    def play(self, tables: Tables) -> Ints:
        """Play the opponents' seats until the learner is to move, or the hand is over, everywhere.

        Returns the tables at which anything was played.
        """
        firsts = self._firsts(len(tables))
        learner, moved = self.learner_seats(len(tables)), np.zeros(len(tables), bool)
        seat, end = tables.column("seat"), tables.column("end")
        for place, player in enumerate([*self._players, self._past_player]):
            which = np.arange(firsts[place], firsts[place + 1])
            while player and len(which := which[end[which] == PLAYING]):
                if not len(which := which[~learner[which, seat[which]]]):
                    break
                moved[which] = True
                player.play(tables, which, player.answer(player.question(tables, which)))
        return np.flatnonzero(moved)

    def admit(self, weights: Tensors, agent: Agent) -> None:
        """Add a past self. In a full league it replaces one at random, so that old ones linger."""
        if len(self.past) >= self.settings.past_selves:
            leaver = int(self._random.integers(len(self.past)))
            del self.past[leaver], self._past_players[leaver]
        self.past.append(weights)
        self._past_players.append(self._player(agent, "a past self"))

    def rotate(self) -> None:
        """Seat another past self. One at a time keeps its decisions in one batch."""
        if self.past:
            self._past_player = self._past_players[self._random.integers(len(self.past))]

    def close(self) -> None:
        self._opened.close()

    def _firsts(self, count: int) -> Ints:
        return np.asarray(np.rint(self._bounds * count), np.int64)

    def _player(self, agent: Agent, name: str) -> Player:
        if hasattr(agent, "close"):
            self._opened.callback(agent.close)
        return player_for(agent, name, self.rules)
