"""The rules of 101 as inputs. Each is zero at its default."""

from typing import Annotated

import numpy as np

from okey_env.core.state import ANY_PAIRS, RAISING_OFF, RuleSet
from okey_env.jit import clear_struct, kernel
from okey_env.jit.structs import Array, Float32, Struct


class House(Struct):
    teams: Float32
    last_discard: Float32
    hidden_discards: Float32
    indicator_pair: Float32
    min_pairs: Float32
    raising: Float32
    free_take: Float32
    no_swap: Float32
    layoff_limit: Float32
    playable_penalty: Float32
    okey_penalty: Float32
    unopened_penalty: Float32
    finisher_doubles: Float32
    wait_after_opening: Float32
    extra_pairs: Float32
    layoff_cap: Float32
    cap_per_meld: Float32
    take_fine: Annotated[Array, np.float32, 3]
    swap_fine: Float32
    bonus_points: Float32
    bonus_pairs: Float32
    playable_swap: Float32
    held_okey: Annotated[Array, np.float32, 2]
    in_one_go: Annotated[Array, np.float32, 2]
    plain_pairs_finish: Float32
    max_multiplier: Float32
    stock_out: Annotated[Array, np.float32, 3]


@kernel
def hundreds(points: float) -> float:
    """In units of 101, and no more than a net has met in training."""
    return max(min(points / 101, 8.0), -8.0)


@kernel
def _tightness(limit: int) -> float:
    return 1 / limit if limit else 0.0


@kernel
def describe_rules(rules: RuleSet, house: House) -> None:
    clear_struct(house)
    house.teams, house.last_discard = rules.teams, rules.last_discard
    house.hidden_discards, house.indicator_pair = rules.visible_discards / 2, rules.indicator_pair
    house.min_pairs, house.raising = (rules.min_pairs - 5) / 2, rules.raising != RAISING_OFF
    house.free_take, house.no_swap = rules.free_take, not rules.okey_swap
    house.playable_penalty = min(hundreds(rules.playable_penalty - 101), 1)
    house.okey_penalty = min(hundreds(rules.okey_penalty - 101), 1)
    house.unopened_penalty = min(hundreds(rules.unopened_penalty - 202), 2) / 2
    house.finisher_doubles = rules.finisher_doubles
    house.wait_after_opening = rules.wait_after_opening
    house.layoff_limit = _tightness(rules.layoff_limit)
    house.layoff_cap = _tightness(rules.layoff_cap)
    house.extra_pairs = _tightness(rules.extra_pairs - ANY_PAIRS)
    house.cap_per_meld = house.layoff_cap * rules.layoff_cap_per
    house.swap_fine, house.playable_swap = min(hundreds(rules.swap_fine), 2), rules.playable_swap
    house.bonus_points, house.bonus_pairs = rules.bonus_points > 0, rules.bonus_pairs > 0
    house.plain_pairs_finish = not rules.pairs_finish_doubles
    house.max_multiplier = _tightness(rules.max_multiplier)
    for word in range(3):
        house.take_fine[word] = rules.take_fine == word + 1
        house.stock_out[word] = rules.stock_out == word + 1
    for word in range(2):
        house.held_okey[word] = rules.held_okey == word + 1
        house.in_one_go[word] = rules.in_one_go == word + 1
