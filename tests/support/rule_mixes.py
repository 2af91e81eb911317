"""Random mixes of the rule options, as the dicts that every `rules` argument accepts."""

import random

OF_BOTH_GAMES = {
    "players": [2, 3, 4, 4],
    "teams": [False, True],
    "last_discard": [False, True],
    "indicator_drawable": [False, True],
    "indicator_pair": [False, True],
    "visible_discards": ["all", "all", "neighbours", "top"],
    "max_turns": [1, 9, 60, 200, 200, 200, 200, 300],
}
OF_ONE_GAME = {
    "classic": {
        "ace_high": [True, False],
        "show_after_draw": [False, True],
        "one_colour": ["off", "any", "red_black"],
        "counted": [False, True],
    },
    "101": {
        "threshold": [1, 34, 51, 101, 101, 150],
        "min_pairs": [1, 2, 3, 4, 5, 5, 10],
        "raising": ["off", "all", "opponents"],
        "free_take": [False, False, True],
        "okey_swap": [True, True, False],
        "layoff_limit": [None, None, 1, 2, 4],
        "playable_penalty": [101, 0, 7],
        "okey_penalty": [101, 0, 300],
        "unopened_penalty": [202, 0, 404],
        "finisher_doubles": ["all", "okey"],
    },
}
HOUSE_RULES = {
    "classic": {"show_points": [1, 1, 0, 5], "red_black_doubles": [False, True]},
    "101": {
        "wait_after_opening": [False, False, True],
        "extra_pairs": [None, None, 0, 1, 2],
        "layoff_cap": [None, None, 1, 1, 2, 3],
        "layoff_cap_per": ["end", "meld"],
        "take_fine": ["off", "flat", "tens", "tens_twenties"],
        "swap_fine": [0, 101, 33],
        "bonus_points": [None, 1, 40, 120],
        "bonus_pairs": [None, 1, 3, 6],
        "playable_swap": [False, True],
        "held_okey": ["flat", "scaled", "everyone"],
        "in_one_go": ["first", "any", "off"],
        "pairs_finish_doubles": [True, False],
        "max_multiplier": [None, None, 1, 2, 4],
        "stock_out": ["racks", "racks", "plain", "okeys", "nothing"],
    },
}
SWAP_RULES = {"set_swap": ["all", "one"], "pair_swap": [True, True, False]}


def random_rules(rng, game=None, *, house=None, **fixed):
    """A valid mix of the options of a hand. `rng` is a `random.Random`; `fixed` options stay.

    `house` says whether the house rules are mixed in too, as they are in two mixes of three.
    """
    game = game or rng.choice(list(OF_ONE_GAME))
    house = rng.random() < 2 / 3 if house is None else house
    choices = OF_BOTH_GAMES | OF_ONE_GAME[game] | (HOUSE_RULES[game] if house else {})
    rules = {"game": game} | {name: rng.choice(values) for name, values in choices.items()} | fixed
    if fixed.get("teams"):
        rules["players"] = 4
    rules["teams"] = rules["teams"] and rules["players"] == 4
    if rules.get("free_take") and rules.get("take_fine", "off") != "off":
        del rules["free_take" if "take_fine" in fixed else "take_fine"]
    # These have their own generator, so that a seed keeps its other options and its deals.
    later = random.Random(str(rules))
    rules.setdefault("max_hands", later.choice([None, None, 1, 20]))
    for name, values in SWAP_RULES.items() if house and game == "101" else ():
        rules.setdefault(name, later.choice(values))
    return {name: value for name, value in rules.items() if value is not None}
