"""One measured figure, and the clock that takes it."""

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

DECISIONS = "decisions/s"
HANDS = "hands/s"
ROUNDS = 5


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    hands_per_second: float | None = None
    times_yardstick: float | None = None


@dataclass(frozen=True)
class Work:
    decisions: int = 0
    hands: float = 0
    seconds: float = 0.0

    def __add__(self, more: "Work") -> "Work":
        return Work(
            self.decisions + more.decisions, self.hands + more.hands, self.seconds + more.seconds
        )

    @property
    def rate(self) -> float:
        return self.decisions / self.seconds

    def figure(self, name: str, times_yardstick: float | None = None) -> Figure:
        return Figure(name, self.rate, DECISIONS, self.hands / self.seconds, times_yardstick)


Clock = Callable[[], float]
# The processor time of all threads, so a figure is for one core however many a library uses.
one_core: Clock = time.process_time


def repeated(run: Callable[[], Work], seconds: float) -> Work:
    """The sum of as many runs as fill the time, each of which times itself."""
    total = run()
    while total.seconds < seconds:
        total += run()
    return total


def median(rounds: Iterable[Work]) -> Work:
    by_rate = sorted(rounds, key=lambda work: work.rate)
    return by_rate[len(by_rate) // 2]


def in_turns(
    run: Callable[[], Work], base: Callable[[], Work], seconds: float, least: int = ROUNDS
) -> tuple[Work, Work, float]:
    """The median round of each, and the median of the rounds' ratios.

    The two take turns, so that a change in the machine's load falls on both.
    """
    rounds: list[tuple[Work, Work]] = []
    while len(rounds) < least or sum(theirs.seconds for _, theirs in rounds) < seconds:
        rounds.append((run(), base()))
    own, others = zip(*rounds, strict=True)
    ratio = statistics.median(ours.rate / theirs.rate for ours, theirs in rounds)
    return median(own), median(others), ratio
