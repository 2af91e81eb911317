"""How strong the shipped agents are."""

from okey_env.options import LARGEST, OPTIONS
from okey_eval import evaluate
from okey_eval.statistics import mean_of
from studies.cells import edge, estimated, figure, with_interval
from studies.playing import PRESETS, SEED, edges_by_deal, okey, wins_by_deal

_HANDS = {"classic": 90_000, "team": 60_000, "101": 48_000, "team101": 16_000}
_EXTREME_HANDS = {"classic": 8000, "101": 4000}
_NO_SWITCH = ("game", "at_limit")  # one chooses the game, and the other changes no single hand
_EXTREMES = {
    "101": {
        "players": (2, 3),
        "max_turns": (1, 6, 12),
        "threshold": (1, 151, 181, LARGEST),
        "min_pairs": (1, 10),
        "unopened_penalty": (0, LARGEST),
        "playable_penalty": (0, LARGEST),
        "okey_penalty": (0, LARGEST),
        "swap_fine": (LARGEST,),
        "bonus_points": (1,),
        "bonus_pairs": (1,),
        "layoff_limit": (1,),
        "layoff_cap": (1,),
        "extra_pairs": (0,),
        "max_multiplier": (1,),
    },
    "classic": {"players": (2, 3), "max_turns": (1, 20, 30), "show_points": (0, LARGEST)},
}


def strength():
    for rules, hands in _HANDS.items():
        row = {"Rules": f"`{rules}`", "Hands": hands}
        for agent in ("hard", "champion-1", "champion"):
            row[f"`{agent}`"] = edge(evaluate(agent, "medium", rules, hands, SEED))
        won = evaluate("champion", "medium", rules, matches=1000, seed=SEED)
        margin = won.match_win_rate_ci95[1] - won.match_win_rate
        yield row | {
            "`champion`'s wins in 1,000 matches": figure(won.match_win_rate, "{:.0%}", margin)
        }


def baselines():
    names = ("hard", "medium", "easy", "random")
    for rules in PRESETS:
        ranking = okey("rank", *names, "--rules", rules, "--hands", 20_000, "--seed", SEED)
        ratings = {each["name"]: each for each in ranking["agents"]}
        yield {"Rules": f"`{rules}`"} | {
            f"`{name}`": with_interval(ratings[name]["rating"], ratings[name]["rating_ci95"])
            for name in names
            if name != "medium"
        }


def _gain(others, rules, hands):
    """The champion's over `champion-1`, whose edge against itself is zero on every deal."""
    edges = edges_by_deal("champion", others, rules, hands)
    if others != "champion-1":
        edges = edges - edges_by_deal("champion-1", others, rules, hands)
    return estimated(mean_of(edges))


def champion_gains():
    for rules, others, hands in (
        ("101", "medium", 120_000),
        ("101", "champion-1", 80_000),
        ("cezali", "champion-1", 16_000),
        ("salon-101.toml", "champion-1", 16_000),
        ("team101", "champion-1", 32_000),
        ("katlamali", "champion-1", 32_000),
        ("masabasi", "champion-1", 12_000),
        ("101, players=2", "champion-1", 24_000),
        ("classic", "champion-1", 200_000),
        ("team", "champion-1", 100_000),
        ("counted", "champion-1", 40_000),
    ):
        gain = _gain(others, rules, hands)
        yield {"Rules": f"`{rules}`", "Other seats": f"`{others}`", "Hands": hands, "Gain": gain}


def _against_baselines(game, name, value, hands):
    row = {"Rules": f"`{game}, {name}={str(value).lower()}`"}
    for others in ("medium", "hard"):
        result = evaluate("champion", others, {"game": game, name: value}, hands, SEED)
        row[f"Against `{others}`"] = edge(result)
    return row


def extremes():
    """Each option that is a number, at those ends of its range that are not its default."""
    for game, settings in _EXTREMES.items():
        for name, values in settings.items():
            for value in values:
                yield _against_baselines(game, name, value, _EXTREME_HANDS[game])


def switches():
    """Each other value of each option that is a word or a switch."""
    for game, hands in _EXTREME_HANDS.items():
        for name, option in OPTIONS.items():
            is_switch = isinstance(option.default, bool)
            values = (not option.default,) if is_switch else option.words[1:]
            for value in values if option.game in (None, game) and name not in _NO_SWITCH else ():
                yield _against_baselines(game, name, value, hands)


def match_play():
    for rules, matches in (
        ("classic", 40_000),
        ("team", 8000),
        ("101, hands=1", 16_000),
        ("101, hands=3", 32_000),
        ("team101, hands=3", 8000),
        ("masabasi", 8000),
    ):
        for_match, for_points = (
            wins_by_deal(agent, "champion", rules, matches)
            for agent in ("champion:match", "champion")
        )
        gain = mean_of(100 * (for_match - for_points))
        yield {
            "Rules": f"`{rules}`",
            "Matches": matches,
            "`champion` wins": figure(for_points.mean(), "{:.1%}"),
            "`champion:match` wins": figure(for_match.mean(), "{:.1%}"),
            "More wins in a hundred": figure(gain.mean, "{:+.1f}", gain.margin),
        }


def skills():
    levels = (-1, -0.5, 0, 0.25, 0.5, 0.75, 1)
    agents = {"`easy`": "easy"} | {f"{n}".replace("-", "−"): f"champion@{n}" for n in levels}
    for rules, hands in (("classic", 40_000), ("101", 16_000), ("cezali", 16_000)):
        yield {"Rules": f"`{rules}`", "Hands": hands} | {
            heading: edge(evaluate(spec, "medium", rules, hands, SEED))
            for heading, spec in agents.items()
        }


def styles():
    for rules, hands in (("101", 32_000), ("classic", 40_000)):
        for style in ("", ":hasty", ":bold", ":careful"):
            result = evaluate(f"champion{style}", "medium", rules, hands, SEED)
            play = result.play[0]
            yield {
                "Rules": f"`{rules}`",
                "Agent": f"`champion{style}`",
                "Hands": hands,
                "Edge": edge(result),
                "Turns to open": figure(play["turns_to_open"], "{:.2f}") if rules == "101" else "",
                "Turns to finish": figure(play["turns_to_finish"], "{:.2f}"),
                "Doubled finishes": figure(play["doubled_finish_rate"], "{:.1%}"),
                "Discards taken": figure(play["taken_rate"], "{:.1%}"),
            }


def opponents():
    """What the table's lobby needs besides the studies of plain Classic and 101."""
    modifiers = ("@-1", "@0.3", "@0.6", ":careful", ":bold", ":hasty", "")
    hands = {"team": 16_000, "counted": 12_000}
    hands |= dict.fromkeys(("team101", "katlamali", "cezali", "masabasi"), 6000)
    for spec in ("easy", "hard", *(f"champion{modifier}" for modifier in modifiers)):
        yield {"Agent": f"`{spec}`"} | {
            f"`{rules}`": edge(evaluate(spec, "medium", rules, count, SEED))
            for rules, count in hands.items()
        }


def partners():
    for agent in ("champion", "easy"):
        yield {"With `easy` as its partner": f"`{agent}`"} | {
            f"`{rules}`": edge(evaluate(agent, "medium", rules, 8000, SEED, partner="easy"))
            for rules in ("team", "team101")
        }
