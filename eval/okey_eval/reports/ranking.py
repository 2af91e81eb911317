"""The files that a finished tournament leaves: JSON, CSV and one self-contained page."""

import json
from html import escape
from pathlib import Path

from okey_env.formats.files import write_atomically
from okey_eval.ranking.ratings import RESAMPLES, Ranking
from okey_eval.reports import listings, pages
from okey_eval.reports.pages import element

RANKING, RATINGS, PAIRS, REPORT = FILES = "ranking.json", "ratings.csv", "pairs.csv", "report.html"
_METHOD = f"""An agent's edge is its own points a hand less the mean of its opponents', signed so
that more is better. Every pair plays the same deals, and each deal is played with the agent in
every seat. Ratings are fitted by least squares to the leads, (edge(A, B) − edge(B, A)) / 2. A
lopsided pair counts for little, since a hopeless agent loses about as much to everyone. The
intervals are percentiles of {RESAMPLES:,} resamples of whole deals."""
_AHEAD, _BEHIND = "31 119 180", "214 96 77"
_DEEPEST_SHADE = 0.45  # still pale enough for black text


def write_report(ranking: Ranking, out: Path) -> None:
    write_atomically(out / RANKING, json.dumps(ranking.to_dict(), indent=2) + "\n")
    write_atomically(out / REPORT, page(ranking))
    # Last, since a spreadsheet that has one open may keep it from being replaced.
    write_atomically(out / RATINGS, listings.ratings_csv(ranking).encode(errors="replace"))
    write_atomically(out / PAIRS, listings.pairs_csv(ranking).encode(errors="replace"))


def page(ranking: Ranking) -> bytes:
    ratings = [(agent.rating, agent.rating_ci95) for agent in ranking.agents]
    parts = [
        element("p", listings.heading(ranking)),
        element("p", ranking.verdict, "verdict"),
        *(element("p", note) for note in listings.notes(ranking)),
        element("h2", "Ratings"),
        element("p", f"{listings.ratings_caption(ranking)}."),
        pages.plotted_table(listings.rating_rows(ranking), ratings),
        element("h2", "Pairs"),
        element("p", f"{listings.PAIRS_CAPTION}, in points a hand. ± is a 95% interval."),
        _pairs(ranking),
        element("h2", "Method"),
        element("p", _METHOD),
    ]
    return pages.page("Okey ranking", parts)


def _pairs(ranking: Ranking) -> str:
    names, (head, *rows) = [agent.name for agent in ranking.agents], listings.pair_rows(ranking)
    edges = {(pair.a, pair.b): pair.edge for pair in ranking.pairs}
    widest = max(map(abs, edges.values())) or 1.0

    def cell(a: str, b: str, text: str) -> str:
        edge = edges.get((a, b), 0.0)
        # The root keeps close pairs from fading beside a lopsided one.
        depth = _DEEPEST_SHADE * (abs(edge) / widest) ** 0.5
        shade = f"background: rgb({_AHEAD if edge > 0 else _BEHIND} / {depth:.2f})"
        return f'<td data-against="{escape(b)}" style="{shade}">{text}</td>'

    body = [
        element("th", label) + "".join(map(cell, [a] * len(names), names, texts))
        for a, (label, *texts) in zip(names, rows, strict=True)
    ]
    return pages.table("pairs", "".join(element("th", text) for text in head), body)
