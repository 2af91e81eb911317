"""Styles of play. A style adds a leaning to the net's value of each candidate.

A leaning is a sum of terms, in units of the net's output. Each term is a weight times a product of
features of version 1, with which every later version begins. The weights were set by the habits
that `okey eval` reports.
"""

from functools import cache
from typing import Annotated

import numpy as np

from okey_agents.features.versions import FEATURES
from okey_env.jit import kernel
from okey_env.jit.structs import Array, Float32, Floats, Int16, Int32, Rows, Struct, new_rows

STYLES = {
    "hasty": {
        "classic": {"finish": 1.0, "log_outs": 0.02, "okey_last_ways": -0.01},
        "101": {"stance.runs": 0.2, "stance.pairs": 0.12, "finish": 0.5},
    },
    "bold": {
        "classic": {"okey_last_ways": 0.015, "okey_last_wait": 1.0, "pair_ways": 0.015},
        "101": {
            "finish_with_okey": 3.0,
            "laid.finishes_with_okey": 1.2,
            "laid.finishes * laid.with_pairs": 0.6,
            "laid.finishes * unopened.enough * stance.none_opened": 0.7,
            "okeys": 0.16,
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
STYLE_NAMES = (None, *STYLES)
_MOST_TERMS, _MOST_FACTORS = 12, 3


class Leaning(Struct):
    weight: Float32
    factors: Int16
    columns: Annotated[Array, np.int16, _MOST_FACTORS]


class Style(Struct):
    count: Int32
    terms: Annotated[Rows[Leaning], Leaning, _MOST_TERMS]


@cache
def compiled_styles(game: str) -> Rows[Style]:
    """In the order of STYLE_NAMES."""
    styles, column = new_rows(Style, len(STYLE_NAMES)), FEATURES[1][game].column
    for place, name in enumerate(STYLES, start=1):
        styles[place].count = len(STYLES[name][game])
        for term, (product, weight) in zip(
            styles[place].terms, STYLES[name][game].items(), strict=False
        ):
            columns = [column(factor) for factor in product.split(" * ")]
            term.weight, term.factors, term.columns[: len(columns)] = weight, len(columns), columns
    return styles


@kernel
def leaning_of(style: Style, features: Floats) -> float:
    leaning = 0.0
    for place in range(style.count):
        term, product = style.terms[place], 1.0
        for factor in range(term.factors):
            product *= features[term.columns[factor]]
        leaning += term.weight * product
    return leaning
