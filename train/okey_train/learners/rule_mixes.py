"""Random mixes of the options, so that one net learns to play under any rulebook."""

from contextlib import suppress
from typing import Any

import numpy as np

from okey_env.errors import RulesError
from okey_env.options import OPTIONS
from okey_env.rules import Rules

# Each option's other values that real tables use.
_VALUES: dict[str, list[Any]] = {
    "players": [2, 3],
    "teams": [True],
    "last_discard": [True],
    "indicator_drawable": [True],
    "indicator_pair": [True],
    "visible_discards": ["neighbours", "top"],
    "ace_high": [False],
    "one_colour": ["any", "red_black"],
    "counted": [True],
    "show_points": [0, 2],
    "red_black_doubles": [True],
    "threshold": [34, 51, 81, 121, 181],
    "min_pairs": [4, 6],
    "raising": ["all", "opponents"],
    "free_take": [True],
    "okey_swap": [False],
    "layoff_limit": [1, 2],
    "playable_penalty": [0, 51],
    "okey_penalty": [0, 202],
    "unopened_penalty": [101, 303, 404],
    "finisher_doubles": ["okey"],
    "wait_after_opening": [True],
    "extra_pairs": [0, 0, 1, 2],
    "layoff_cap": [1, 2, 2],
    "layoff_cap_per": ["meld"],
    "take_fine": ["flat", "tens", "tens_twenties"],
    "swap_fine": [51, 101, 101, 202],
    "bonus_points": [131, 151],
    "bonus_pairs": [6, 7],
    "playable_swap": [True],
    "held_okey": ["scaled", "everyone"],
    "in_one_go": ["any", "off"],
    "pairs_finish_doubles": [False],
    "max_multiplier": [1, 2],
    "stock_out": ["plain", "okeys", "nothing"],
}
_CHANCE = 0.2  # that an option is changed


def mixed_rules(rules: Rules, random: np.random.Generator) -> Rules:
    while True:
        changes = {
            name: values[random.integers(len(values))]
            for name, values in _VALUES.items()
            if OPTIONS[name].game in (None, rules.game) and random.random() < _CHANCE
        }
        # Some options exclude each other.
        with suppress(RulesError):
            return rules.replace(**changes)
