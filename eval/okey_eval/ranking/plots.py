"""The report's pictures."""

import io
import warnings

import numpy as np
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from okey_eval.ranking.ratings import Ranking
from okey_eval.ranking.tables import decimals_of
from okey_eval.summary import shortened

_INK = "#1f5c8b"
_WIDTH = 7.0
_DOTS_PER_INCH = 200


def ratings_picture(ranking: Ranking) -> bytes:
    agents, form = ranking.agents, f"+.{decimals_of(ranking)}f"
    figure = Figure((_WIDTH, 0.8 + 0.45 * len(agents)), layout="constrained")
    axes = figure.subplots()
    axes.axvline(0, color="0.7", linewidth=1)
    for row, agent in enumerate(agents):
        axes.plot(agent.rating_ci95, (row, row), "|-", color=_INK, markersize=10)
        axes.plot(agent.rating, row, "o", color=_INK, markersize=4)
        axes.text(agent.rating, row - 0.2, format(agent.rating, form), ha="center", fontsize=9)
    axes.set_yticks(range(len(agents)), _labels(ranking), parse_math=False)
    axes.set_ylim(len(agents) - 0.5, -0.7)
    axes.margins(x=0.1)
    axes.set_xlabel("rating, in points a hand, with its 95% interval")
    axes.grid(axis="y", color="0.93")
    axes.spines[["top", "right"]].set_visible(False)
    return _png(figure)


def pairs_picture(ranking: Ranking) -> bytes:
    count, form = len(ranking.agents), f"+.{decimals_of(ranking)}f"
    edges = np.full((count, count), np.nan)
    edges[~np.eye(count, dtype=bool)] = [pair.edge for pair in ranking.pairs]
    figure = Figure((max(_WIDTH, 2.5 + 0.6 * count), 0.8 + 0.5 * count), layout="constrained")
    axes = figure.subplots()
    # Twice the range keeps every cell pale enough for black text.
    shade = CenteredNorm(halfrange=2 * float(np.nanmax(np.abs(edges))) or 1.0)
    axes.imshow(edges, cmap="RdBu", norm=shade, aspect="auto")
    for row, column in np.argwhere(~np.isnan(edges)).tolist():
        axes.text(column, row, format(edges[row, column], form), ha="center", va="center")
    axes.set_yticks(range(count), _labels(ranking), parse_math=False)
    axes.set_xticks(range(count), [f"{place}." for place in range(1, count + 1)])
    axes.set_xlabel("against")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return _png(figure)


def _labels(ranking: Ranking) -> list[str]:
    return [f"{n}. {shortened(agent.name)}" for n, agent in enumerate(ranking.agents, start=1)]


def _png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        # The tables beside the picture show a name that its font cannot.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format="png", dpi=_DOTS_PER_INCH, metadata={"Software": None})
    return picture.getvalue()
