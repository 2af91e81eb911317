"""`okey bench`."""

from typing import Annotated

import typer

from okey_app.commands._shared import JsonOption, output_aside, print_json, progress_bar

EXAMPLE = "okey bench --only environments,libraries"

_ONLY_HELP = (
    "Parts to run: environments, libraries, vector, scaling, baselines and training, which are "
    "the default; memory and startup, which take longer; or all."
)


def command(
    only: Annotated[list[str] | None, typer.Option(metavar="PARTS", help=_ONLY_HELP)] = None,
    seconds: Annotated[
        float, typer.Option(min=0.001, max=3600, help="The least time to measure each speed for.")
    ] = 2.0,
    as_json: JsonOption = False,
) -> None:
    """Measure speed, beside whichever other libraries are installed."""
    from okey_app.bench import report

    parts = report.chosen_parts(only or ())
    with output_aside(), progress_bar("measuring") as show:
        figures = report.take(parts, seconds, show)
    if as_json:
        print_json(report.as_document(figures))
    else:
        report.print_table(figures)
