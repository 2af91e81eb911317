"""The agents that a learner meets besides its present self, and its tables among them."""

from contextlib import ExitStack
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from okey_agents.arena import CALLER, Arena, needs_history
from okey_agents.nets.checkpoint import Tensors
from okey_agents.outside.python import adopted
from okey_agents.protocol import Agent, Player
from okey_agents.spec import parse
from okey_env.envs.batch import BatchEnv, BatchStep
from okey_env.envs.steps import NO_ACTION, SKIP
from okey_env.errors import OkeyError
from okey_env.jit.structs import Ints
from okey_env.rules import Rules
from okey_env.tables import Tables
from okey_train.settings import Count, Settings, Share

# Its multiples spread evenly from 0 to 1, within any range of tables and for each seat.
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class LeagueSettings(Settings):
    agents: list[str] = Field(
        default=["medium"], description="agent specs, which share their tables"
    )
    agents_share: Share = Field(default=0.0, description="the share of tables at which they play")
    partners: list[str] = Field(default=[], description="agent specs that partner the learner")
    partners_share: Share = Field(default=0.5, description="the share of tables at which one does")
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
        if self.partners and not self.partners_share:
            raise ValueError('"partners" needs a "partners_share" above 0')
        return self


class League:
    """At a league table the learner has one seat, or one team, and an opponent has the others.

    Tables are shared out by their numbers. The rest are for self-play. At tables of any kind, a
    partner may have one seat of the learner's team.
    """

    def __init__(self, settings: LeagueSettings, rules: Rules, seed: int) -> None:
        if settings.partners and not rules.teams:
            raise OkeyError("league.partners needs rules with teams, such as team or team101")
        self.settings, self.rules = settings, rules
        self.past: list[Tensors] = []
        self._past_players: list[Player] = []
        self._opened = ExitStack()
        self._random = np.random.default_rng(seed)
        specs = settings.agents if settings.agents_share else []
        self.has_outside_agents = any(parse(spec).is_outside for spec in specs + settings.partners)
        with ExitStack() as on_failure:
            on_failure.push(self._opened)
            self._players = [self._player(spec, seed) for spec in specs]
            self._partners = [self._player(spec, seed) for spec in settings.partners]
            on_failure.pop_all()
        shares = [settings.agents_share / len(specs) for _ in specs]
        self._bounds = np.cumsum([*shares, settings.past_share]).clip(max=1)
        self._past_player: Player | None = None

    @property
    def needs_history(self) -> bool:
        """Whether the tables given to `arena` must be logged."""
        return needs_history(self._players + self._partners + self._past_players)

    def arena(self, tables: Tables) -> Arena:
        """The learner is its caller. The past self in it is the one that is seated now."""
        players = [*self._players, *filter(None, [self._past_player])]
        numbers, seats = np.ogrid[: len(tables), : tables.rules.players]
        opponents = np.searchsorted(np.rint(self._bounds * len(tables)), numbers, side="right")
        sides = 2 if tables.rules.teams else tables.rules.players
        is_own = (opponents >= len(players)) | (numbers % sides == seats % sides)
        seating = np.where(is_own, CALLER, opponents)
        if self._partners and tables.rules.teams:
            lots = numbers * _GOLDEN_RATIO % 1 / self.settings.partners_share
            partners = len(players) + (lots * len(self._partners)).astype(np.int64)
            is_partner = (lots < 1) & (seats == numbers % tables.rules.players)
            seating = np.where(is_partner, partners, seating)
        return Arena(tables, players + self._partners, seating)

    def admit(self, weights: Tensors, agent: Agent) -> None:
        """Add a past self. In a full league it replaces one at random, so that old ones linger."""
        if len(self.past) >= self.settings.past_selves:
            leaver = int(self._random.integers(len(self.past)))
            del self.past[leaver], self._past_players[leaver]
        self.past.append(weights)
        self._past_players.append(Player("a past self", adopted(agent, self.rules)))

    def rotate(self) -> None:
        """Seat another past self. One at a time keeps its decisions in one batch."""
        if self.past:
            self._past_player = self._past_players[self._random.integers(len(self.past))]

    def close(self) -> None:
        self._opened.close()

    def _player(self, spec: str, seed: int) -> Player:
        player = parse(spec).player(self.rules, seed)
        self._opened.callback(player.close)
        player.agent.warm_up()
        return player


class SelfPlayEnv(BatchEnv):
    """A step goes on until one of the learner's seats is to move at every table.

    Its rewards and scores are those of the episode in which the action was played.
    """

    def __init__(self, league: League, tables: int, seed: int, **options: Any) -> None:
        super().__init__(league.rules, tables, seed, purpose="train", **options)
        self._league = league

    def _advance(self, actions: Ints) -> BatchStep:
        episodes, players = self._episodes, self.rules.players
        arena, everyone = self._league.arena(episodes.tables), episodes.tables.everyone()
        episodes.watch(everyone, (arena.seating == CALLER) @ (1 << np.arange(players)))
        out, results = super()._advance(actions), episodes.results
        while (waiting := arena.seating[everyone, results["seat"]] != CALLER).any():
            arena.play()
            episodes.advance(np.where(waiting, NO_ACTION, SKIP))
            going = ~out.done
            out.rewards[going] += results["rewards"][going, :players]
            out.scores[going] += results["scores"][going, :players]
            out.truncated[going] = results["truncated"][going]
            out.done[going] = results["done"][going]
        out.action_mask[:], out.seat[:] = episodes.masks, results["seat"]
        return out
