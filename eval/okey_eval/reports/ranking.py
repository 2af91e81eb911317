"""The files that a finished tournament leaves: JSON, CSV and one self-contained page."""

import json
from pathlib import Path

from okey_env.formats.files import write_atomically
from okey_eval.ranking.ratings import RESAMPLES, Ranking
from okey_eval.reports import listings
from okey_eval.reports.pages import page

RANKING, RATINGS, PAIRS, REPORT = FILES = "ranking.json", "ratings.csv", "pairs.csv", "report.html"
_AHEAD, _BEHIND = "31 119 180", "214 96 77"
_DEEPEST_SHADE = 0.45  # still pale enough for black text


def write_report(ranking: Ranking, out: Path) -> None:
    write_atomically(out / RANKING, json.dumps(ranking.to_dict(), indent=2) + "\n")
    write_atomically(out / REPORT, _page(ranking))
    # Last, since a spreadsheet that has one open may keep it from being replaced.
    write_atomically(out / RATINGS, listings.ratings_csv(ranking).encode(errors="replace"))
    write_atomically(out / PAIRS, listings.pairs_csv(ranking).encode(errors="replace"))


def _page(ranking: Ranking) -> bytes:
    edges = {(pair.a, pair.b): pair.edge for pair in ranking.pairs}
    widest = max(map(abs, edges.values())) or 1.0

    def shade(a: str, b: str) -> str:
        edge = edges.get((a, b), 0.0)
        # The root keeps close pairs from fading beside a lopsided one.
        depth = _DEEPEST_SHADE * (abs(edge) / widest) ** 0.5
        return f"rgb({_AHEAD if edge > 0 else _BEHIND} / {depth:.2f})"

    ratings = [(agent.rating, agent.rating_ci95) for agent in ranking.agents]
    texts = {"heading": listings.heading(ranking), "verdict": ranking.verdict}
    helpers = {"listings": listings, "shade": shade, "resamples": RESAMPLES}
    return page("ranking", ranking=ranking, ratings=ratings, **texts, **helpers)
