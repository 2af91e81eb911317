"""A ranking as text, and the files that a finished tournament leaves: JSON, CSV and a page."""

import csv
import io
import json
from collections.abc import Iterable
from pathlib import Path

from okey_env.formats.files import write_atomically
from okey_eval.play.forfeits import forfeit_notes
from okey_eval.ranking.ratings import RESAMPLES, Ranking
from okey_eval.reports.pages import page
from okey_eval.reports.wording import columns, decimals_for, rules_in_words, shortened

PAIRS_CAPTION = "The edge of each agent, in one seat or team, against another in the rest"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
RANKING, RATINGS, PAIRS, REPORT = FILES = "ranking.json", "ratings.csv", "pairs.csv", "report.html"
_AHEAD, _BEHIND = "31 119 180", "214 96 77"
_DEEPEST_SHADE = 0.45  # still pale enough for black text


def heading(ranking: Ranking) -> str:
    return (
        f"{rules_in_words(ranking.rules)}; {ranking.hands:,} hands for each pair, each way round; "
        f"seed {ranking.seed}"
    )


def ratings_caption(ranking: Ranking) -> str:
    return f"Ratings in points a hand, with {ranking.anchor or 'their mean'} at zero"


def decimals_of(ranking: Ranking) -> int:
    return decimals_for(max(pair.edge_ci95[1] - pair.edge for pair in ranking.pairs))


def rating_rows(ranking: Ranking) -> list[list[str]]:
    form = f"+.{decimals_of(ranking)}f"
    rows = [["agent", "rating", "95% interval"]]
    for place, agent in enumerate(ranking.agents, start=1):
        low, high = agent.rating_ci95
        interval = "fixed" if agent.name == ranking.anchor else f"{low:{form}} to {high:{form}}"
        rows.append([f"{place}. {agent.name}", f"{agent.rating:{form}}", interval])
    return rows


def pair_rows(ranking: Ranking) -> list[list[str]]:
    decimals, names = decimals_of(ranking), [agent.name for agent in ranking.agents]
    cells = {}
    for pair in ranking.pairs:
        margin = pair.edge_ci95[1] - pair.edge
        cells[pair.a, pair.b] = f"{pair.edge:+.{decimals}f} ± {margin:.{decimals}f}"
    rows = [["against", *(f"{place}. {shortened(b, 16)}" for place, b in enumerate(names, 1))]]
    for place, a in enumerate(names, start=1):
        rows.append([f"{place}. {a}", *(cells.get((a, b), "") for b in names)])
    return rows


def notes(ranking: Ranking) -> list[str]:
    return forfeit_notes(ranking.replaced) + [
        f"A circle of wins, which ratings cannot show: {a} beats {b}, {b} beats {c}, {c} beats {a}."
        for a, b, c in ranking.circles
    ]


def as_text(ranking: Ranking) -> str:
    parts = [
        [heading(ranking)],
        [f"{ratings_caption(ranking)}:", *columns(rating_rows(ranking))],
        [f"{PAIRS_CAPTION}:", *columns(pair_rows(ranking))],
        [*notes(ranking), ranking.verdict],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def ratings_csv(ranking: Ranking) -> str:
    rows = ([inert(agent.name), agent.rating, *agent.rating_ci95] for agent in ranking.agents)
    return csv_text(["name", "rating", "rating_low", "rating_high"], rows)


def pairs_csv(ranking: Ranking) -> str:
    rows = ([inert(pair.a), inert(pair.b), pair.edge, *pair.edge_ci95] for pair in ranking.pairs)
    return csv_text(["a", "b", "edge", "edge_low", "edge_high"], rows)


def inert(name: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    is_risky = name.startswith(_FORMULA_STARTS) or name.lstrip().startswith(_FORMULA_STARTS)
    return "'" + name if is_risky else name


def csv_text(header: list[str], rows: Iterable[list[object]]) -> str:
    text = io.StringIO()
    # Quoted names also stay whole where a spreadsheet splits at semicolons.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([header, *rows])
    return text.getvalue()


def write_report(ranking: Ranking, out: Path) -> None:
    write_atomically(out / RANKING, json.dumps(ranking.to_dict(), indent=2) + "\n")
    write_atomically(out / REPORT, _page(ranking))
    # Last, since a spreadsheet that has one open may keep it from being replaced.
    write_atomically(out / RATINGS, ratings_csv(ranking).encode(errors="replace"))
    write_atomically(out / PAIRS, pairs_csv(ranking).encode(errors="replace"))


def _page(ranking: Ranking) -> bytes:
    edges = {(pair.a, pair.b): pair.edge for pair in ranking.pairs}
    widest = max(map(abs, edges.values())) or 1.0

    def shade(a: str, b: str) -> str:
        edge = edges.get((a, b), 0.0)
        # The root keeps close pairs from fading beside a lopsided one.
        depth = _DEEPEST_SHADE * (abs(edge) / widest) ** 0.5
        return f"rgb({_AHEAD if edge > 0 else _BEHIND} / {depth:.2f})"

    ratings = [(agent.rating, agent.rating_ci95) for agent in ranking.agents]
    texts = {"heading": heading(ranking), "verdict": ranking.verdict, "notes": notes(ranking)}
    captions = {"ratings_caption": ratings_caption(ranking), "pairs_caption": PAIRS_CAPTION}
    helpers = {"rating_rows": rating_rows, "pair_rows": pair_rows, "shade": shade}
    values = texts | captions | helpers
    return page("ranking", ranking=ranking, ratings=ratings, resamples=RESAMPLES, **values)
