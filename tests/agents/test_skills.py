"""The skill dial runs in even steps from `easy` to the champion's full strength."""

import numpy as np
import pytest

from okey_eval import evaluate


@pytest.mark.parametrize(("rules", "hands"), [("classic", 6000), ("101", 2000), ("cezali", 1000)])
def test_the_ends_and_the_middle_of_the_dial_lie_where_they_should(rules, hands):
    easy, *levels, full = (
        evaluate(spec, "medium", rules, hands, seed=3, workers=1).edge
        for spec in ("easy", "champion@0", "champion@0.5", "champion")
    )
    assert (np.array(levels) - easy) / (full - easy) == pytest.approx([0, 0.5], abs=0.14)
