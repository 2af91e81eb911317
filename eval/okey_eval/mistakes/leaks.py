"""A player's loss, split by kind, with the positions that cost most."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from okey_env.game import rack
from okey_env.notation.tiles import tile_names
from okey_eval.mistakes.judge import Departure
from okey_eval.mistakes.kinds import KINDS
from okey_eval.mistakes.steps import Step, steps
from okey_eval.statistics import Interval, Numbers, RatioSums

MOST_EXAMPLES = 3


@dataclass(frozen=True)
class Example:
    """`hand` counts from 1, as `okey review --hand` does, and so does the seat's own `turn`."""

    hand: int
    seat: int
    turn: int
    indicator: str
    rack: str
    offered: str | None
    table: list[str]
    played: list[str]
    better: list[str]
    loss: float
    steps: dict[str, list[Step]]  # of "played" and of "better"


@dataclass(frozen=True)
class Leak:
    """`loss` is in points a hand. Below zero, the player did better there than the reference."""

    kind: str
    loss: float
    loss_ci95: Interval
    count: int
    examples: list[Example]


class LeakTally:
    """Its size does not grow with the hands."""

    def __init__(self, swing: float) -> None:
        self._losses = {kind: RatioSums(swing) for kind in KINDS}
        self._counts = Counter[str]()
        self._examples: dict[str, list[Example]] = {kind: [] for kind in KINDS}

    def add(
        self, departures: Sequence[Departure], deals: Sequence[int], numbers: Sequence[int]
    ) -> Numbers:
        """Each hand has the place of its deal in `deals`, and its number in `numbers`.

        Returns each deal's whole loss.
        """
        hands = np.bincount(deals).astype(np.float64)
        losses = np.zeros((len(KINDS), len(hands)))
        for each in departures:
            losses[KINDS.index(each.kind), deals[each.hand]] += each.loss
            self._counts[each.kind] += not each.is_credit
            kept = self._examples[each.kind]
            least = kept[-1].loss if len(kept) == MOST_EXAMPLES else 0
            if each.loss > least and not each.is_credit:
                examples = [*kept, _example(each, numbers[each.hand])]
                self._examples[each.kind] = heapq.nlargest(
                    MOST_EXAMPLES, examples, key=lambda example: example.loss
                )
        for sums, by_deal in zip(self._losses.values(), losses, strict=True):
            sums.add(by_deal, hands)
        return np.asarray(losses.sum(axis=0))

    def leaks(self) -> list[Leak]:
        """Costliest first."""
        losses = {kind: self._losses[kind].estimate() for kind in KINDS if kind in self._counts}
        leaks = (
            Leak(kind, loss.mean, loss.ci95, self._counts[kind], self._examples[kind])
            for kind, loss in losses.items()
        )
        return sorted(leaks, key=lambda leak: -leak.loss)


def _example(departure: Departure, number: int) -> Example:
    view, names = departure.view, tile_names(departure.view.indicator_face)
    return Example(
        hand=number,
        seat=view.seat,
        turn=int(view.public.number) // view.rules.players + 1,
        indicator=view.indicator,
        rack=" ".join(view.rack),
        offered=None if view.public.drawn else names[rack.offered(view)],
        table=[meld["tiles"] for meld in view.to_dict().get("melds") or ()],
        played=[move.text for move in departure.played],
        better=[move.text for move in departure.better],
        loss=departure.loss,
        steps={"played": steps(view, departure.played), "better": steps(view, departure.better)},
    )
