"""What `okey eval --by-decisions` saves, and whether its estimate and its intervals are right."""

import sys

import numpy as np

from okey_agents.spec import parse
from okey_env.objectives import points_scale
from okey_env.rules import as_rules
from okey_eval import evaluate
from okey_eval.play.by_decisions import REFERENCE, JudgedChunk
from okey_eval.play.schedule import Schedule, field_of
from okey_eval.play.workers import Workers
from okey_eval.statistics import mean_of
from studies.cells import edge, estimated, figure
from studies.playing import GAMES

_RUNS, _DEALS_IN_A_RUN = 1000, 25


def _judged_deals(rules, agent, hands):
    field = field_of(rules, [agent], "medium")
    schedule, deals = Schedule(rules, hands, 0), []
    with Workers(field._replace(specs=[*field.specs, parse(REFERENCE)]), schedule) as crew:
        for played in crew.play_all(JudgedChunk):
            edges = played.reference_edges.copy()
            for each in played.departures:
                edges[each.hand // schedule.rotations] -= each.loss / schedule.rotations
            deals += edges.tolist()
    return np.array(deals)


def _row(rules, agent, hands, true_hands, is_outside):
    truth = evaluate(agent, "medium", rules, true_hands, 1, independent=True)
    spec = f"cmd:{sys.executable} -m okey_app bot {agent}" if is_outside else agent
    deals, chance = _judged_deals(rules, spec, hands), np.random.default_rng(0)
    estimate, plain_spread = mean_of(deals), (truth.edge_ci95[1] - truth.edge) ** 2 * truth.hands

    def saving(some):
        return plain_spread / (1.96**2 * some.var(ddof=1) / len(some) * hands)

    savings = [saving(chance.choice(deals, len(deals))) for _ in range(_RUNS)]
    runs = [
        mean_of(chance.choice(deals, _DEALS_IN_A_RUN), points_scale(rules)) for _ in range(_RUNS)
    ]
    covered = np.mean([abs(run.mean - estimate.mean) <= run.margin for run in runs])
    return {
        "Rules": f"`{rules.game}`",
        "Agent": f"`{agent}`" + ", outside" * is_outside,
        "Hands": hands,
        "By decisions": estimated(estimate),
        "Plain hands": true_hands,
        "Plain edge": edge(truth),
        "Saving": figure(saving(deals), "{:.1f} ×"),
        "Its 95% interval": "{:.1f} to {:.1f}".format(*np.quantile(savings, [0.025, 0.975])),
        "Short runs that cover": figure(covered, "{:.0%}"),
    }


def by_decisions():
    for rules in map(as_rules, GAMES):
        yield _row(rules, "hard", 800, 12_000, is_outside=False)
        for agent, hands, true_hands in (
            ("champion-1", 120, 4000),
            ("easy", 120, 8000),
            ("random", 80, 8000),
        ):
            yield _row(rules, agent, hands, true_hands, is_outside=True)
