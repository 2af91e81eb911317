"""Means and their 95% intervals, taken over deals, since one deal's hands are not independent."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import scipy  # type: ignore[import-untyped]

Numbers = npt.NDArray[np.float64]
Interval = tuple[float, float]

# Fewer deals than this can agree by chance, which makes their interval far too narrow.
ENOUGH_DEALS = 10
_RISK = 0.05
_UPPER_TAIL = 1 - _RISK / 2
_POWER = 0.8
# The "rule of three": where all of n deals agree, as many as 3 in n may yet differ.
_UNSEEN_DEALS = 3
# A lasting interval allows for so many swings besides those seen, so that early agreement proves
# little. It is then narrowest at about two thousand deals.
_PRIOR_SWINGS = 16
_ROUNDING = 1e-5  # of a swing; luck is summed in single precision


class Estimate(NamedTuple):
    """`swing` is a large difference between two deals: `points_scale` for edges, 1 for shares."""

    mean: float
    standard_error: float
    deals: int
    swing: float = 1.0

    @property
    def is_unanimous(self) -> bool:
        return self.standard_error * math.sqrt(self.deals) <= _ROUNDING * self.swing

    @property
    def is_level(self) -> bool:
        return self.is_unanimous and abs(self.mean) <= _ROUNDING * self.swing

    @property
    def margin(self) -> float:
        """Half the width of the interval. One deal says nothing about it."""
        if self.deals < 2:
            return math.inf
        if self.is_unanimous:
            return _UNSEEN_DEALS * self.swing / self.deals
        return float(scipy.special.stdtrit(self.deals - 1, _UPPER_TAIL)) * self.standard_error

    @property
    def ci95(self) -> Interval:
        return self.mean - self.margin, self.mean + self.margin

    @property
    def lasting_ci95(self) -> Interval:
        """With a chance of 95%, these hold the true mean at every number of deals at once.

        So a run may look as often as it likes, and stop when it is sure. This is Robbins's normal
        mixture, with the measured variance in place of the true one.
        """
        prior = _PRIOR_SWINGS * self.swing**2
        spread = (self.standard_error * self.deals) ** 2 + prior
        margin = math.sqrt(spread * math.log(spread / prior / _RISK**2)) / self.deals
        return self.mean - margin, self.mean + margin

    @property
    def is_significant(self) -> bool:
        return self.deals >= ENOUGH_DEALS and abs(self.mean) > self.margin

    @property
    def deals_to_settle(self) -> int | None:
        """The deals that would show a mean of this size, four times in five."""
        if self.mean == 0 or self.is_level or self.deals < 2:
            return None
        if self.is_unanimous:
            return max(ENOUGH_DEALS, int(_UNSEEN_DEALS * self.swing / abs(self.mean)) + 1)
        errors = float(scipy.special.ndtri(_UPPER_TAIL) + scipy.special.ndtri(_POWER))
        return max(
            ENOUGH_DEALS, math.ceil(self.deals * (errors * self.standard_error / self.mean) ** 2)
        )


@dataclass
class RatioSums:
    """All that is needed of the deals so far, for the ratio of two of their sums.

    The edge is points over hands. A match has any number of hands, so both sums are random.
    """

    swing: float = 1.0
    deals: int = 0
    top: float = 0.0
    bottom: float = 0.0
    top_squares: float = 0.0
    products: float = 0.0
    bottom_squares: float = 0.0

    def add(self, top: Numbers, bottom: Numbers) -> None:
        self.deals += len(top)
        self.top += math.fsum(top)
        self.bottom += math.fsum(bottom)
        self.top_squares += math.fsum(top * top)
        self.products += math.fsum(top * bottom)
        self.bottom_squares += math.fsum(bottom * bottom)

    def add_one(self, top: float, bottom: float) -> None:
        """Far quicker than `add` with arrays of one deal."""
        self.deals, self.top, self.bottom = self.deals + 1, self.top + top, self.bottom + bottom
        self.top_squares += top * top
        self.products += top * bottom
        self.bottom_squares += bottom * bottom

    def estimate(self) -> Estimate:
        ratio = self.top / self.bottom
        residue = self.top_squares - 2 * ratio * self.products + ratio**2 * self.bottom_squares
        variance = max(residue, 0.0) * self.deals / max(self.deals - 1, 1)
        return Estimate(ratio, math.sqrt(variance) / self.bottom, self.deals, self.swing)


def mean_of(deals: Numbers, swing: float = 1.0) -> Estimate:
    """For one figure a deal, such as the difference of two agents' edges on the same deals."""
    sums = RatioSums(swing)
    sums.add(deals, np.ones(len(deals)))
    return sums.estimate()
