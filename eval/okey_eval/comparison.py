"""Is A better than B? Both play the same deals against one field, until the answer is sure."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from okey_agents.outside import DEFAULT_BOTS, BotSettings
from okey_env.errors import OkeyError
from okey_env.formats.fields import whole
from okey_env.objectives import points_scale
from okey_eval.play.folder import MOST_STORED_HANDS, Folder
from okey_eval.play.forfeits import Replaced, by_name, forfeit_notes, totals
from okey_eval.play.schedule import Field, Schedule
from okey_eval.play.workers import Workers
from okey_eval.reports.wording import rules_in_words, sides_in_words, with_interval
from okey_eval.result import as_json
from okey_eval.statistics import ENOUGH_DEALS, Estimate, Interval, Numbers, mean_of

MARGIN = 0.01  # of `reward_scale`
DEALS_BETWEEN_LOOKS = 64  # at most
_FILES = ("a", "b")


def verdict_of(difference: Estimate, margin: float) -> str:
    low, high = difference.lasting_ci95
    if difference.deals < ENOUGH_DEALS:
        return "undecided"
    if low > 0 or high < 0:
        return "better" if low > 0 else "worse"
    return "equal" if -margin <= low and high <= margin else "undecided"


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The fields of `okey compare --json`."""

    agents: tuple[str, ...]
    lineup: tuple[str, ...]  # A's table, in the order of play
    rules: dict[str, Any]
    seed: int
    hands: int  # that each has played
    edges: tuple[float, ...]
    difference: float
    difference_ci95: Interval
    margin: float
    verdict: str
    forfeits: dict[str, int]
    replaced: Replaced

    def to_dict(self) -> dict[str, Any]:
        return as_json(self)

    def shows(self, claim: str) -> bool:
        """Whether A was shown to be "better", or "not-worse" by more than the margin."""
        if claim == "better" or self.verdict == "worse":
            return self.verdict == "better"
        return self.difference_ci95[0] >= -self.margin

    def as_text(self) -> str:
        a, b = self.agents
        field = sides_in_words(self.lineup, bool(self.rules.get("teams")))[1]
        conclusion = {
            "better": f"{a} is stronger than {b}.",
            "worse": f"{a} is weaker than {b}.",
            "equal": f"{a} and {b} are within {self.margin:g} points a hand of each other.",
            "undecided": f"these hands do not tell {a} and {b} apart.",
        }[self.verdict]
        lines = [
            f"{a} and {b}, each against {field}: {rules_in_words(self.rules)}; "
            f"{self.hands:,} hands each, seed {self.seed}",
            f"\ndifference   {with_interval(self.difference, self.difference_ci95)} points a hand",
            f"\n{self.verdict}: {conclusion}",
        ]
        return "\n".join([*lines, *forfeit_notes(self.replaced)])


class Comparer:
    """`field` has A's line-up and B's."""

    def __init__(self, field: Field, schedule: Schedule, margin: float | None = None) -> None:
        whole("hands", schedule.wanted, 1, MOST_STORED_HANDS)
        self._field, self._schedule, self._swing = field, schedule, points_scale(schedule.rules)
        self._margin = MARGIN * self._swing if margin is None else margin
        if not 0 <= self._margin < math.inf:
            raise OkeyError(f"the margin must be 0 or more points a hand, not {margin}")
        self._folder = Folder(None, "comparison")

    def play(
        self,
        out: Path | None = None,
        workers: int | None = None,
        bots: BotSettings = DEFAULT_BOTS,
        show: Callable[[Comparison], None] = lambda so_far: None,
        resume: bool = False,
    ) -> None:
        """The hands and the margin are not stored, so a later run may change them."""
        folder = self._folder = Folder(out, "comparison")
        more = {"seats": list(self._field.lineups[0]), "independent": self._schedule.independent}
        specs, self._schedule = folder.agree(
            self._field.specs, self._schedule, resume, bots.on_failure, **more
        )
        with (
            Workers(self._field._replace(specs=specs), self._schedule, workers, bots) as pool,
            folder.opened(_FILES, MOST_STORED_HANDS, in_step=True),
        ):
            if self.deals and self.result().verdict != "undecided":
                return
            size = min(pool.chunk_size, DEALS_BETWEEN_LOOKS)
            for a, b in pool.play(self._schedule.chunks(size, self.deals), size, adjust=True):
                folder.add({"a": a.adjusted_edges, "b": b.adjusted_edges}, a.forfeits + b.forfeits)
                show(so_far := self.result())
                if so_far.verdict != "undecided":
                    return

    @property
    def deals(self) -> int:
        return min(len(self._folder.edges(name)) for name in _FILES)

    @property
    def edges(self) -> Numbers:
        """A's and B's on each deal, corrected for luck."""
        return np.array([self._folder.edges(name)[: self.deals] for name in _FILES])

    def result(self) -> Comparison:
        names, schedule, edges = self._field.names, self._schedule, self.edges
        difference = mean_of(edges[0] - edges[1], self._swing)
        replaced = by_name(names, self._folder.forfeits)
        return Comparison(
            agents=names[:2],
            lineup=tuple(names[place] for place in self._field.lineups[0]),
            rules=schedule.rules.to_dict(),
            seed=int(schedule.seed),
            hands=self.deals * schedule.rotations,
            edges=tuple(edges.mean(axis=1).tolist()),
            difference=difference.mean,
            difference_ci95=difference.lasting_ci95,
            margin=self._margin,
            verdict=verdict_of(difference, self._margin),
            forfeits=totals(replaced),
            replaced=replaced,
        )
