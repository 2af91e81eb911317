"""`okey plot`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from okey_app.commands._shared import JsonOption, expanded, print_json

EXAMPLE = "okey plot runs/* --out curves.pdf"


def command(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help="Folders of okey train.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The figure: .pdf, .svg or .png.")],
    axis: Annotated[
        str, typer.Option("--x", help="The horizontal axis: decisions, seconds or step.")
    ] = "decisions",
    labels: Annotated[
        list[str] | None,
        typer.Option("--label", help="A name for each curve, in the order of the runs."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Draw learning curves, with their 95% intervals.

    Runs that differ only in their seed become one curve.
    """
    from okey_env.formats.fields import one_of
    from okey_env.formats.files import write_atomically
    from okey_env.release import VERSION
    from okey_env.words import fold, plural
    from okey_eval.reports.wording import with_margin
    from okey_train import plot

    axis, file_format = one_of("--x", fold(axis), *plot.AXES), plot.format_of(out)
    curves = plot.curves_of(map(Path, expanded(runs)), axis, labels or ())
    write_atomically(out, plot.picture(curves, axis, file_format), keep_earlier=True)
    if as_json:
        listed = [
            {"label": label, "runs": [str(run.path) for run in members], axis: at.tolist()}
            | {
                name: [each if math.isfinite(each) else None for each in column.tolist()]
                for name, column in zip(("edge", "low", "high"), edges, strict=True)
            }
            for label, members, at, *edges in curves
        ]
        print_json({"okey_version": VERSION, "out": str(out), "curves": listed})
        return
    for curve in curves:
        edge, seeds = with_margin(curve.edge[-1], curve.high[-1]), plural(len(curve.runs), "seed")
        print(f"{curve.label}: ends at {edge}, from {seeds}")
    print(f"Wrote {out}.")
