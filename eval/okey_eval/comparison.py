"""Is A better than B? Both play the same deals against one field, until the answer is sure."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from okey_agents.outside import DEFAULT_BOTS, BotSettings
from okey_env.errors import OkeyError
from okey_env.formats.fields import whole
from okey_env.objectives import points_scale
from okey_eval.play.folder import SECONDS_BETWEEN_SAVES, Folder, as_they_were, settings_of
from okey_eval.play.lineup import Field
from okey_eval.play.schedule import Schedule
from okey_eval.play.workers import Workers
from okey_eval.reports.summary import rules_in_words
from okey_eval.reports.wording import forfeit_notes, sides_in_words, with_interval
from okey_eval.result import as_json
from okey_eval.statistics import ENOUGH_DEALS, Estimate, Interval, Numbers, mean_of

MOST_HANDS = 10_000_000  # every deal's edge is kept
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
            f"{self.hands:,} hands each",
            f"\ndifference   {with_interval(self.difference, self.difference_ci95)} points a hand",
            f"\n{self.verdict}: {conclusion}",
        ]
        return "\n".join([*lines, *forfeit_notes(self.forfeits)])


class Comparer:
    """`field` has A's line-up and B's."""

    def __init__(self, field: Field, schedule: Schedule, margin: float | None = None) -> None:
        whole("hands", schedule.wanted, 1, MOST_HANDS)
        self._field, self._schedule, self._swing = field, schedule, points_scale(schedule.rules)
        self._margin = MARGIN * self._swing if margin is None else margin
        if not 0 <= self._margin < math.inf:
            raise OkeyError(f"the margin must be 0 or more points a hand, not {margin}")
        # A's and B's on each deal, corrected for luck.
        self.edges: Numbers = np.zeros((2, 0))
        self._forfeits = Counter[int]()

    def play(
        self,
        out: Path | None = None,
        workers: int | None = None,
        bots: BotSettings = DEFAULT_BOTS,
        show: Callable[[Comparison], None] = lambda so_far: None,
    ) -> None:
        folder, schedule, lineups = Folder(out, "comparison"), self._schedule, self._field.lineups
        entries = as_they_were(self._field.entries, folder.champion)
        with Workers(entries, schedule, workers, bots) as pool:
            self._resume(folder)
            if self.deals and self.result().verdict != "undecided":
                return
            size, saved_at = min(pool.chunk_size(*lineups), DEALS_BETWEEN_LOOKS), time.monotonic()
            try:
                for both in pool.play(
                    lineups, schedule.chunks(size, self.deals), size, adjust=True
                ):
                    self.edges = np.hstack([self.edges, [each.adjusted_edges for each in both]])
                    for played in both:
                        self._forfeits.update(dict(enumerate(played.forfeits)))
                    show(so_far := self.result())
                    if so_far.verdict != "undecided":
                        return
                    if time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
                        self._save(folder)
                        saved_at = time.monotonic()
            finally:
                self._save(folder)

    @property
    def deals(self) -> int:
        return int(self.edges.shape[1])

    def result(self) -> Comparison:
        names, schedule = self._field.names, self._schedule
        difference = mean_of(self.edges[0] - self.edges[1], self._swing)
        return Comparison(
            agents=names[:2],
            lineup=tuple(names[place] for place in self._field.lineups[0]),
            rules=schedule.rules.to_dict(),
            seed=int(schedule.seed),
            hands=self.deals * schedule.rotations,
            edges=tuple(self.edges.mean(axis=1).tolist()),
            difference=difference.mean,
            difference_ci95=difference.lasting_ci95,
            margin=self._margin,
            verdict=verdict_of(difference, self._margin),
            forfeits={
                name: sum(self._forfeits[at] for at, each in enumerate(names) if each == name)
                for name in names
            },
        )

    def _resume(self, folder: Folder) -> None:
        """The hands and the margin are no settings, so a later run may ask for more."""
        settings = settings_of(self._field.entries, self._schedule, folder.champion)
        settings["seats"] = list(self._field.lineups[0])
        folder.begin(settings | {"independent": self._schedule.independent})
        stored = [folder.load(name, MOST_HANDS) for name in _FILES]
        self.edges = np.array([edges[: min(map(len, stored))] for edges in stored])
        self._forfeits = folder.forfeits()

    def _save(self, folder: Folder) -> None:
        for name, edges in zip(_FILES, self.edges, strict=True):
            folder.save(name, edges, self._forfeits)
