"""`BatchEnv`: many tables stepped by one call."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from okey_env.core.state import Knowledge
from okey_env.envs.episodes import Episodes
from okey_env.envs.options import Options
from okey_env.envs.steps import NO_ACTION
from okey_env.errors import OkeyError
from okey_env.formats.fields import whole
from okey_env.game.game import Game, seed_key
from okey_env.jit.structs import Array, Ints, Rows
from okey_env.rules import RulesLike, as_rules
from okey_env.tasks import takes_task

MAX_TABLES = 1 << 22
MAX_THREADS = 1024


@dataclass(frozen=True)
class BatchStep:
    """One row a table. The next step writes into the same arrays."""

    observation: Array
    action_mask: Array
    seat: Array
    rewards: Array
    scores: Array
    done: Array
    truncated: Array
    illegal: Array


class BatchEnv:
    """Tables that advance in step, each dealt again as soon as its episode ends.

    Deals of different `purpose`s never meet, whatever their seeds.
    """

    @takes_task
    def __init__(
        self,
        rules: RulesLike = "classic",
        tables: int = 1024,
        seed: int | None = 0,
        threads: int = 1,
        *,
        purpose: str = "play",
        task: str | None = None,
        **options: Any,
    ) -> None:
        count = whole("tables", tables, 1, MAX_TABLES)
        threads = whole("threads", threads, 1, MAX_THREADS)
        self.rules, self.task = as_rules(rules), task
        self._episodes = Episodes(
            self.rules, count, Options.of(options), deals_again=True, threads=threads
        )
        self.encoding, self._purpose = self._episodes.encoding, purpose
        self._episodes.seed(seed_key(purpose, seed))
        self._is_dealt = False
        self._out = self._new_output()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._out = self._new_output()

    def __len__(self) -> int:
        return len(self._episodes.tables)

    def reset(self, seed: int | None = None) -> BatchStep:
        """Deal every table anew: the next deals of the seed, or the first ones of a new seed."""
        if seed is not None:
            self._episodes.seed(seed_key(self._purpose, seed))
        self._episodes.begin(self._episodes.tables.everyone())
        self._is_dealt = True
        return self._advance(np.full(len(self), NO_ACTION))

    def step(self, actions: Any) -> BatchStep:
        """Play one action at each table. If any is refused, none is played."""
        self._require_deal()
        checked = self._episodes.as_actions(actions)
        self._episodes.check(checked)
        return self._advance(checked)

    def knowledge(self) -> Rows[Knowledge]:
        """What each seat to move knows, for a built-in agent. The rows are reused."""
        self._require_deal()
        return self._episodes.tables.know(self._episodes.tables.everyone())

    def state(self) -> Array:
        """Every table with its hidden tiles, by `encoding.state_layout`. The array is reused."""
        self._require_deal()
        return self._episodes.states()

    def game(self, index: int) -> Game:
        """A copy of the hand at one table."""
        self._require_deal()
        return self._episodes.game(whole("the table", index, 0, len(self) - 1))

    def close(self) -> None:
        """Stop the threads. A later step would start them again."""
        self._episodes.close()

    def _require_deal(self) -> None:
        if not self._is_dealt:
            raise OkeyError("no hands have been dealt yet: call reset() first")

    def _new_output(self) -> BatchStep:
        count, by_seat = len(self), (len(self), self.rules.players)
        return BatchStep(
            observation=self._episodes.observations,
            action_mask=np.zeros_like(self._episodes.masks),
            seat=np.zeros(count, np.int64),
            rewards=np.zeros(by_seat, np.float32),
            scores=np.zeros(by_seat, np.int64),
            done=np.zeros(count, bool),
            truncated=np.zeros(count, bool),
            illegal=np.zeros(count, bool),
        )

    def _advance(self, actions: Ints) -> BatchStep:
        episodes, out, players = self._episodes, self._out, self.rules.players
        episodes.advance(actions)
        results = episodes.results
        out.action_mask[:], out.illegal[:] = episodes.masks, episodes.illegal
        out.rewards[:] = results["rewards"][:, :players]
        out.scores[:] = results["scores"][:, :players]
        out.seat[:], out.done[:] = results["seat"], results["done"]
        out.truncated[:] = results["truncated"]
        return out
