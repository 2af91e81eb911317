"""One measured figure, and the clock that takes it."""

import time
from collections.abc import Callable
from dataclasses import dataclass

DECISIONS = "decisions/s"
HANDS = "hands/s"


@dataclass(frozen=True)
class Figure:
    """`times_yardstick` is filled in for the figures that are `comparable`, once all are taken."""

    name: str
    value: float
    unit: str
    hands_per_second: float | None = None
    comparable: bool = False
    times_yardstick: float | None = None


@dataclass(frozen=True)
class Work:
    decisions: int = 0
    hands: int = 0
    seconds: float = 0.0

    def __add__(self, more: "Work") -> "Work":
        return Work(
            self.decisions + more.decisions, self.hands + more.hands, self.seconds + more.seconds
        )

    @property
    def rate(self) -> float:
        return self.decisions / self.seconds

    def figure(self, name: str) -> Figure:
        return Figure(name, self.rate, DECISIONS, self.hands / self.seconds, comparable=True)


Clock = Callable[[], float]
# The processor time of all threads, so a figure is for one core however many a library uses.
one_core: Clock = time.process_time


def repeated(run: Callable[[], Work], seconds: float) -> Work:
    """The sum of as many runs as fill the time, each of which times itself."""
    total = run()
    while total.seconds < seconds:
        total += run()
    return total


def in_turns(
    run: Callable[[], Work], base: Callable[[], Work], seconds: float
) -> tuple[Work, Work]:
    """The two take turns, so that a change in the machine's load falls on both."""
    work = base_work = Work()
    while base_work.seconds < seconds:
        work, base_work = work + run(), base_work + base()
    return work, base_work
