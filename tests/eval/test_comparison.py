"""`okey compare`: paired, corrected for luck, and sequential."""

import numpy as np
import pytest

from command_line import okey
from okey_env import Rules
from okey_eval import evaluate
from okey_eval.comparison import Comparer, verdict_of
from okey_eval.play.schedule import Schedule, field_of
from okey_eval.statistics import RatioSums

RULES = Rules("101")


def comparer(a, b, hands):
    return Comparer(field_of(RULES, [a, b], "medium"), Schedule(RULES, hands, seed=0))


def test_the_difference_is_that_of_the_two_adjusted_edges_on_the_same_deals():
    result = okey(
        "compare", "new=medium", "easy", "--field", "random", "--hands", 24, "--json"
    ).json
    a, b = (evaluate(x, "random", hands=24, adjust=True).adjusted_edge for x in ("medium", "easy"))
    assert result["difference"] == pytest.approx(a - b)
    assert (result["agents"], result["hands"]) == (["new", "easy"], 24)
    assert (result["verdict"], result["margin"]) == ("undecided", 0.02)


@pytest.mark.parametrize(
    ("arguments", "verdict", "statuses"),
    [
        (["medium", "random"], "better", [0, 0]),
        (["random", "medium"], "worse", [1, 1]),
        (["easy", "easy", "--margin", 20], "equal", [1, 0]),
        (["medium", "easy", "--hands", 8], "undecided", [1, 1]),
    ],
)
def test_it_stops_once_it_is_sure_and_its_status_serves_ci(arguments, verdict, statuses, tmp_path):
    command = ["compare", *arguments, "--rules", "101", "--workers", 1, "--out", tmp_path]
    result = okey(*command, "--json").json
    assert (result["verdict"], result["hands"] <= 256) == (verdict, True)
    outcomes = [okey(*command, "--require", claim) for claim in ("better", "not-worse")]
    assert [outcome.status for outcome in outcomes] == statuses
    assert f"\n{verdict}: " in outcomes[0].out


def test_an_interrupted_comparison_goes_on_to_the_same_result(tmp_path):
    def interrupt(so_far):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        comparer("easy", "easy", 300).play(tmp_path, workers=1, show=interrupt)
    resumed, whole, shown = comparer("easy", "easy", 600), comparer("easy", "easy", 600), []
    resumed.play(tmp_path, workers=2, show=lambda so_far: shown.append(so_far.hands))
    whole.play(workers=1)
    assert shown == [512, 600]
    assert resumed.result() == whole.result()
    other = okey("compare", "easy", "hard", "--rules", "101", "--out", tmp_path)
    assert "holds a comparison with the agent easy, not hard" in other.err


@pytest.mark.parametrize("share_that_differ", [1, 0.01])
def test_looking_after_every_few_deals_seldom_finds_what_is_not_there(share_that_differ):
    chance, wrong = np.random.default_rng(0), 0
    for _ in range(400):
        # Skewed, with a mean of zero.
        deals = (chance.exponential(size=6400) - 1) * (chance.random(6400) < share_that_differ)
        sums, verdicts = RatioSums(), set()
        for chunk in deals.reshape(-1, 128):
            sums.add(chunk, np.ones(128))
            verdicts.add(verdict_of(sums.estimate(), margin=0))
        wrong += verdicts != {"undecided"}
    assert wrong <= 20


def test_a_margin_below_zero_is_refused():
    assert "margin must be" in okey("compare", "easy", "hard", "--margin", -1).err
