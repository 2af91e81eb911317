"""Styles of play. A style adds a leaning to the net's value of each candidate.

A leaning is a sum of terms, in units of the net's output. Each term is a weight times a product of
features of version 1, with which every later version begins. The weights were set by the habits
that `okey eval` reports.
"""

import numpy as np

from okey_agents.features.versions import FEATURES
from okey_env.jit.structs import FloatGrid, Floats

STYLES = {
    "hasty": {
        "classic": {"finish": 1.0, "log_outs": 0.02, "okey_last_ways": -0.01},
        "101": {"stance.runs": 0.2, "stance.pairs": 0.12, "finish": 0.5},
    },
    "bold": {
        "classic": {"okey_last_ways": 0.015, "okey_last_wait": 1.0, "pair_ways": 0.015},
        "101": {
            "finish_with_okey": 2.5,
            "laid.finishes_with_okey": 1.0,
            "laid.finishes * laid.with_pairs": 0.6,
            "laid.finishes * unopened.enough * stance.none_opened": 0.7,
            "okeys": 0.08,
            "stance.pairs": 0.05,
        },
    },
    "careful": {
        "classic": {"wanted": -0.1},
        "101": {
            "gives_opening": -0.8,
            "gives_one_off": -0.1,
            "gives_okey": -0.5,
            "danger.twin_unseen": -0.1,
            "danger.twin_unseen * danger.number": -0.1,
            "danger.thrown": 0.1,
            "danger.beside_thrown": 0.04,
            "danger.mate_thrown": 0.04,
            "danger.passed": 0.05,
        },
    },
}


def leanings(style: str, game: str, features: FloatGrid) -> Floats:
    """Of each of these rows."""
    leaning, column = np.zeros(len(features), np.float32), FEATURES[1][game].column
    for term, weight in STYLES[style][game].items():
        columns = [column(name) for name in term.split(" * ")]
        leaning += np.float32(weight) * features[:, columns].prod(axis=1)
    return leaning
