"""How strong the shipped agents are."""

import time

from okey_agents import load
from okey_app.server.benchmark import champions_views
from okey_eval import evaluate
from okey_eval.statistics import mean_of
from studies.cells import edge, estimated, figure, with_interval
from studies.playing import PRESETS, SEED, edges_by_deal, okey, wins_by_deal

_HANDS = {"classic": 90_000, "team": 60_000, "101": 48_000, "team101": 16_000}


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


def _gain(edges, others, rules, hands, adjust=False):
    """Over `champion-1`, whose edge against itself is zero on every deal."""
    if others != "champion-1":
        edges = edges - edges_by_deal("champion-1", others, rules, hands, adjust)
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
        gain = _gain(edges_by_deal("champion", others, rules, hands), others, rules, hands)
        yield {"Rules": f"`{rules}`", "Other seats": f"`{others}`", "Hands": hands, "Gain": gain}


def master_gains():
    for rules, others, hands in (
        ("101", "medium", 4000),
        ("101", "champion-1", 4000),
        ("cezali", "champion-1", 2000),
        ("salon-101.toml", "champion-1", 2000),
        ("team101", "champion-1", 9600),
        ("katlamali", "champion-1", 9600),
        ("masabasi", "champion-1", 6400),
        ("101, players=2", "champion-1", 6400),
    ):
        master, champion = (
            edges_by_deal(agent, others, rules, hands, adjust=True)
            for agent in ("master", "champion")
        )
        yield {
            "Rules": f"`{rules}`",
            "Other seats": f"`{others}`",
            "Hands": hands,
            "Gain over `champion-1`": _gain(master, others, rules, hands, adjust=True),
            "Gain over `champion`": estimated(mean_of(master - champion)),
        }


def searcher(rules, seed, rollouts):
    master = load("master", rules, seed)
    master.bot |= {"rollouts": int(rollouts)}
    return master


def search_time():
    hands = 3200
    champion = edges_by_deal("champion", "medium", "101", hands, adjust=True)
    for rollouts in (20, 75, 300, 1200):
        spec = f"py:{__name__}:searcher:{rollouts}"
        yield {
            "Rollouts": rollouts,
            "A decision that is searched": figure(_search_milliseconds(spec), "{:.0f} ms"),
            "Hands": hands,
            "Gain over `champion`": estimated(
                mean_of(edges_by_deal(spec, "medium", "101", hands, adjust=True) - champion)
            ),
        }


def _search_milliseconds(spec):
    """The mean over the decisions that take long enough to have had a search."""
    master, times = load(spec, "101"), []
    for view in champions_views("101", 12):
        began = time.process_time()
        master.decide(view.knowledge)
        times.append(1000 * (time.process_time() - began))
    searched = [each for each in times if each > 1]
    return sum(searched) / len(searched)


def champion_costs():
    for game in ("classic", "101"):
        agents = [load(name, game) for name in ("champion", "champion-1")]
        knowledge, seconds = agents[0].knowledge_of(list(champions_views(game, 200))), [[], []]
        for _ in range(9):
            for agent, times in zip(agents, seconds, strict=True):
                began = time.process_time()
                agent.decide(knowledge)
                times.append(time.process_time() - began)
        new, old = map(min, seconds)
        size = sum(each.nbytes for each in agents[0].checkpoint.weights.values())
        yield {
            "Game": f"`{game}`",
            "Weights": figure(size / 1000, "{:.0f} kB"),
            "A decision": figure(1e6 * new / len(knowledge), "{:.0f} µs"),
            "That over `champion-1`'s": figure(new / old, "{:.2f} ×"),
        }


def match_play():
    for rules, matches in (
        ("classic", 40_000),
        ("team", 8000),
        ("101, hands=1", 16_000),
        ("101, hands=3", 32_000),
        ("team101, hands=3", 8000),
        ("masabasi, max_hands=none", 8000),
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
