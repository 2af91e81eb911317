"""The files that a finished tournament leaves: JSON, CSV and one self-contained page."""

import base64
import json
from html import escape
from pathlib import Path

from okey_env.files import write_atomically
from okey_eval.ranking import folder, plots, tables
from okey_eval.ranking.ratings import RESAMPLES, Ranking

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Okey ranking</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
       max-width: 50rem; margin: 2rem auto; padding: 0 1rem; }}
h1, h2 {{ margin: 2rem 0 0; }}
h1 + p, h2 + p {{ margin-top: 0.2rem; color: #4d5866; }}
img {{ width: 100%; }}
.scrolls {{ overflow-x: auto; }}
table {{ border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }}
th, td {{ padding: 0.3rem 0.6rem; border-bottom: 1px solid #dde2e8; text-align: right; }}
td {{ white-space: nowrap; }}
th:first-child {{ text-align: left; min-width: 6rem; overflow-wrap: anywhere; }}
tbody th {{ font-weight: normal; }}
</style>
</head>
<body>
<h1>Okey ranking</h1>
<p>{heading}</p>
<h2>Ratings</h2>
<p>{ratings_caption}.</p>
{ratings_picture}
{ratings}
<h2>Pairs</h2>
<p>{pairs_caption}, in points a hand. ± is a 95% interval.</p>
{pairs_picture}
{pairs}
{circles}
<h2>Method</h2>
<p>An agent's edge is its own points a hand less the mean of its opponents', signed so that more
is better. Every pair plays the same deals, and each deal is played with the row's agent in every
seat. Ratings are fitted by least squares to (edge(A, B) − edge(B, A)) / 2. Their intervals are
percentiles of {resamples:,} resamples of whole deals. A rating holds for this field of agents:
a much weaker one in it rewards whoever beats that one by the most.</p>
</body>
</html>
"""


def write_report(ranking: Ranking, out: Path) -> None:
    files = {
        folder.RANKING: json.dumps(ranking.to_dict(), indent=2) + "\n",
        folder.REPORT: page(ranking),
        # Last, since a spreadsheet that has one open may keep it from being replaced.
        folder.RATINGS: tables.ratings_csv(ranking),
        folder.PAIRS: tables.pairs_csv(ranking),
    }
    for name, text in files.items():
        write_atomically(out / name, text.encode(errors="replace"))


def page(ranking: Ranking) -> str:
    return _PAGE.format(
        heading=escape(tables.heading(ranking)),
        ratings_caption=escape(tables.ratings_caption(ranking)),
        ratings_picture=_image(plots.ratings_picture(ranking), "The ratings of the table below"),
        ratings=_table(tables.rating_rows(ranking)),
        pairs_caption=escape(tables.PAIRS_CAPTION),
        pairs_picture=_image(plots.pairs_picture(ranking), "The edges of the table below"),
        pairs=_table(tables.pair_rows(ranking)),
        circles="".join(f"<p>{escape(note)}</p>" for note in tables.circle_notes(ranking)),
        resamples=RESAMPLES,
    )


def _image(png: bytes, description: str) -> str:
    return f'<img alt="{description}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'


def _table(rows: list[list[str]]) -> str:
    head = _cells("th", rows[0])
    body = "\n".join(f"<tr>{_cells('th', row[:1])}{_cells('td', row[1:])}</tr>" for row in rows[1:])
    table = f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table>"
    return f'<div class="scrolls">{table}</div>'


def _cells(tag: str, texts: list[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
