"""Random mixes of the rule options, as the dicts that every `rules` argument accepts."""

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


def random_rules(rng, game=None, **fixed):
    """A valid mix of the options of a hand. `rng` is a `random.Random`; `fixed` options stay."""
    game = game or rng.choice(list(OF_ONE_GAME))
    choices = OF_BOTH_GAMES | OF_ONE_GAME[game]
    rules = {"game": game} | {name: rng.choice(values) for name, values in choices.items()} | fixed
    if fixed.get("teams"):
        rules["players"] = 4
    rules["teams"] = rules["teams"] and rules["players"] == 4
    return {name: value for name, value in rules.items() if value is not None}
