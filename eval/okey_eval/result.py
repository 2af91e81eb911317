"""The result of an evaluation, and the sums that it is made from."""

import dataclasses
import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy  # type: ignore[import-untyped]

from okey_agents.spec import Spec
from okey_env.objectives import points_scale
from okey_env.release import STAMP
from okey_eval.mistakes.judge import Departure
from okey_eval.mistakes.leaks import Leak, LeakTally
from okey_eval.play.chunk import Played
from okey_eval.play.forfeits import Forfeits, Replaced, by_name, totals
from okey_eval.play.schedule import Field, Schedule
from okey_eval.reports.wording import sides_in_words, verdict
from okey_eval.statistics import Estimate, Interval, Numbers, RatioSums


class Habit(NamedTuple):
    """One field of `Counts` over another. A rate is printed as a percentage."""

    name: str
    label: str
    total: str
    out_of: str = "seats"
    game: str | None = None


HABITS = (
    Habit("score", "score a hand", "score"),
    Habit("finish_rate", "hands finished", "finishes"),
    Habit("plain_finish_rate", "  plainly", "plain_finishes"),
    Habit("doubled_finish_rate", "  doubled", "doubled_finishes"),
    Habit("okey_finish_rate", "    with the okey", "okey_finishes"),
    Habit("pairs_finish_rate", "    with pairs", "pairs_finishes"),
    Habit("one_go_finish_rate", "    in one go", "one_go_finishes", game="101"),
    Habit("turns_to_finish", "turns to finish", "turns_to_finish", "finishes"),
    Habit("taken_rate", "discards the next seat took", "discards_taken", "discards"),
    Habit("show_rate", "indicator shown", "shows", game="classic"),
    Habit("opening_rate", "hands opened", "openings", game="101"),
    Habit("pairs_opening_rate", "  with pairs", "pairs_openings", game="101"),
    Habit("turns_to_open", "turns to open", "turns_to_open", "openings", "101"),
    Habit("penalties", "penalties a hand", "penalties", game="101"),
    Habit("points_held", "points left, once opened", "points_held", "left_holding", "101"),
    Habit("okeys_held", "okeys left, once opened", "okeys_held", "left_holding", "101"),
)


FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """The fields of `okey eval --json`. Those that were not asked for are None."""

    agents: tuple[str, ...]  # A, its opponents, and any other partner
    lineup: tuple[str, ...]  # for each seat, in the order of play from A's
    rules: dict[str, Any]
    seed: int
    independent: bool
    hands: int
    edge: float
    edge_ci95: Interval
    adjusted_edge: float | None = None
    adjusted_edge_ci95: Interval | None = None
    decision_edge: float | None = None
    decision_edge_ci95: Interval | None = None
    reference: str | None = None
    leaks: list[Leak] | None = dataclasses.field(default=None, repr=False)
    win_rate: float
    win_rate_ci95: Interval
    significant: bool
    hands_to_settle: int | None
    verdict: str
    matches: int | None = None
    matches_cut_short: int | None = None
    match_win_rate: float | None = None
    match_win_rate_ci95: Interval | None = None
    places: list[float] | None = None
    forfeits: dict[str, int] | None = None
    replaced: Replaced | None = None
    # For each of `agents`.
    play: tuple[dict[str, float | None], ...] = dataclasses.field(repr=False)
    seconds_per_move: tuple[float | None, ...] = dataclasses.field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in as_json(self).items()
            if value is not None or name == "hands_to_settle"
        }


def as_json(result: Any) -> dict[str, Any]:
    """A dataclass as JSON can hold it: the endless interval of a single deal becomes nulls."""
    return {"format": FORMAT, **_plain(dataclasses.asdict(result)), **STAMP}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and math.isinf(value) else value


class Tally:
    """The chunks so far. Its size does not grow with their number."""

    def __init__(
        self,
        field: Field,
        schedule: Schedule,
        adjust: bool,
        forfeit: bool,
        reference: Spec | None = None,
    ) -> None:
        self._names, self._schedule, self._adjust = field.names, schedule, adjust
        self._lineup = tuple(field.names[place] for place in field.lineups[0])
        self._forfeits, self._may_forfeit = Forfeits(), forfeit
        swing = points_scale(schedule.rules)
        self._edge, self._adjusted = RatioSums(swing), RatioSums(swing)
        self._reference = reference
        self._by_decisions, self._leaks = RatioSums(swing), LeakTally(swing)
        self._wins, self._match_wins = RatioSums(), RatioSums()
        self._counts = [Counter[str]() for _ in field.specs]
        self._places = Counter[int]()
        self._cut_short = self.hands = 0

    @property
    def deals(self) -> int:
        return self._edge.deals

    @property
    def progress(self) -> tuple[int, int]:
        """The hands, or matches, that are done, and their number in all."""
        rotations = self._schedule.rotations
        return self.deals * rotations, self._schedule.deals * rotations

    def add(self, played: Played) -> None:
        seated = played.by_deal("seated")
        if played.reference_edges is not None:
            self._add_decisions(played.departures, played.reference_edges[: len(seated)])
        self.hands += int(played.outcomes["hands"].sum())
        self._edge.add(played.points, seated)
        self._adjusted.add(played.points - played.luck.sum(axis=1), seated)
        self._wins.add(played.by_deal("wins"), seated)
        names = played.counts.dtype.names or ()
        for place, counts in enumerate(self._counts):
            counts.update({name: int(played.counts[name][place]) for name in names})
            counts.update(decisions=int(played.decisions[place]))
            counts.update(nanoseconds=round(played.seconds[place] * 1e9))
        self._forfeits += played.forfeits
        if played.places is not None:
            won = (played.places == 1).sum(axis=1, dtype=np.float64)
            self._match_wins.add(won, np.full(len(won), float(self._schedule.rotations)))
            self._places.update(played.places.ravel().tolist())
            self._cut_short += played.cut_short

    def _add_decisions(self, departures: list[Departure], reference_edges: Numbers) -> None:
        rotations = self._schedule.rotations
        hands = range(len(reference_edges) * rotations)
        losses = self._leaks.add(
            [each for each in departures if each.hand in hands],
            [hand // rotations for hand in hands],
            [self.hands + hand + 1 for hand in hands],
        )
        self._by_decisions.add(reference_edges - losses / rotations, np.ones(len(losses)))

    def result(self) -> Evaluation:
        schedule, edge, wins = self._schedule, self._edge.estimate(), self._wins.estimate()
        # Chosen beforehand, never by which of them looks better.
        adjusted = self._adjusted.estimate() if self._adjust else None
        by_decisions = self._by_decisions.estimate() if self._reference else None
        judged = by_decisions or adjusted or edge
        to_settle = judged.deals_to_settle and round(
            judged.deals_to_settle * self.hands / self.deals
        )
        replaced = by_name(self._names, self._forfeits) if self._may_forfeit else None
        return Evaluation(
            agents=self._names,
            lineup=self._lineup,
            rules=schedule.rules.to_dict(),
            seed=int(schedule.seed),
            independent=schedule.independent,
            hands=self.hands,
            edge=edge.mean,
            edge_ci95=edge.ci95,
            adjusted_edge=adjusted.mean if adjusted else None,
            adjusted_edge_ci95=adjusted.ci95 if adjusted else None,
            decision_edge=by_decisions.mean if by_decisions else None,
            decision_edge_ci95=by_decisions.ci95 if by_decisions else None,
            reference=self._reference.name if self._reference else None,
            leaks=self._leaks.leaks() if self._reference else None,
            win_rate=wins.mean,
            win_rate_ci95=_as_share(wins),
            significant=judged.is_significant,
            hands_to_settle=to_settle,
            verdict=verdict(*sides_in_words(self._lineup, schedule.rules.teams), judged, to_settle),
            forfeits=None if replaced is None else totals(replaced),
            replaced=replaced,
            play=tuple(_habits(counts, schedule.rules.game) for counts in self._counts),
            seconds_per_move=tuple(map(_move_time, self._counts)),
            **self._match_fields(),
        )

    def _match_fields(self) -> dict[str, Any]:
        if not self._schedule.matches:
            return {}
        matches, won = self._places.total(), self._match_wins.estimate()
        places = range(1, self._schedule.sides + 1)
        return {
            "matches": matches,
            "matches_cut_short": self._cut_short,
            "match_win_rate": won.mean,
            "match_win_rate_ci95": _as_share(won),
            "places": [self._places[place] / matches for place in places],
        }


def _as_share(estimate: Estimate) -> Interval:
    """Student's interval is too narrow for a rare event, so this is Korn and Graubard's.

    That is Clopper and Pearson's, for as many independent trials as would give this error.
    """
    share, (low, high) = estimate.mean, estimate.ci95
    if share in (0, 1):
        reach = 1 - 0.025 ** (1 / estimate.deals)
        low, high = share - reach, share + reach
    elif estimate.deals > 1 and not estimate.is_unanimous:
        trials = share * (1 - share) * (scipy.special.ndtri(0.975) / estimate.margin) ** 2
        won, lost = share * trials, (1 - share) * trials
        low, high = (
            scipy.special.betaincinv(won, lost + 1, 0.025),
            scipy.special.betaincinv(won + 1, lost, 0.975),
        )
    return max(float(low), 0.0), min(float(high), 1.0)


def _move_time(counts: Counter[str]) -> float | None:
    return counts["nanoseconds"] / counts["decisions"] / 1e9 if counts["decisions"] else None


def _habits(counts: Counter[str], game: str) -> dict[str, float | None]:
    return {
        habit.name: counts[habit.total] / counts[habit.out_of] if counts[habit.out_of] else None
        for habit in HABITS
        if habit.game in (None, game)
    }
