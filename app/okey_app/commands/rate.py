"""`okey rate`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from okey_app.commands._shared import (
    JsonOption,
    ReportOption,
    SeedOption,
    output_aside,
    print_json,
    progress_line,
)

if TYPE_CHECKING:
    from okey_eval.mistakes.player_base import PlayerBaseRater
    from okey_eval.mistakes.player_loss import Rater

EXAMPLE = "okey rate hands.jsonl --agent easy --report leaks.html"


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .jsonl or .jsonl.gz file.")],
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="The player, by its name in the records.")
    ] = None,
    seat: Annotated[int | None, typer.Option(min=0, help="The player, by its seat from 0.")] = None,
    everyone: Annotated[
        bool, typer.Option("--all", help="Every named player, in one pass and without leaks.")
    ] = False,
    quick: Annotated[
        bool,
        typer.Option("--quick", help="With --all: judge by the net's values, with no rollouts."),
    ] = False,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --all: write a row for each player.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            help="With --all: processes. They never change the result. [default: all cores]"
        ),
    ] = None,
    reference: Annotated[
        str, typer.Option(metavar="SPEC", help="The agent whose play counts as no loss.")
    ] = "champion-2",
    report: ReportOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Rate a player's recorded hands, and show where it lost points.

    Each move that the reference would not have made is played out against the reference's own.
    """
    from okey_env.errors import OkeyError
    from okey_eval.mistakes.player_base import PlayerBaseRater
    from okey_eval.mistakes.player_loss import Rater
    from okey_eval.reports.leaks import require_writable

    if everyone and (agent is not None or seat is not None or report):
        raise OkeyError("--agent, --seat and --report are for one player, and not for --all")
    if not everyone and (quick or csv or workers is not None):
        raise OkeyError("--quick, --csv and --workers need --all")
    if written := report or csv:
        require_writable(written)
        if written.exists() and file.exists() and written.samefile(file):
            raise OkeyError(f"{written} is the file of records; choose another name")
    if everyone:
        base = PlayerBaseRater(file, reference, quick, seed)
        with _rating(base, partial(_report_all, base, csv, as_json)) as show:
            base.play(workers, show)
    else:
        rater = Rater(file, agent, seat, reference)
        with _rating(rater, partial(_report_one, rater, report, as_json)) as show:
            rater.play(seed, show)


@contextmanager
def _rating(
    rater: "Rater | PlayerBaseRater", report: Callable[[bool], None]
) -> Iterator[Callable[[int], None]]:
    """Gives `show(hands)`. The rated hands are reported after a failure or a signal too."""
    is_complete = False
    try:
        with progress_line() as show, output_aside():
            yield lambda hands: show(f"hands rated: {hands:,}")
        is_complete = True
    except KeyboardInterrupt:
        rater.warn_so_far()
        raise
    finally:
        if rater.hands:
            report(is_complete)


def _report_all(
    rater: "PlayerBaseRater", csv: Path | None, as_json: bool, is_complete: bool
) -> None:
    from okey_eval.reports.players import as_text, write_csv

    result = rater.result()
    if as_json:
        print_json(result.to_dict() | {"complete": is_complete})
    else:
        print(("" if is_complete else "Stopped early. ") + as_text(result))
    if csv:
        write_csv(csv, result)


def _report_one(rater: "Rater", report: Path | None, as_json: bool, is_complete: bool) -> None:
    from okey_eval.reports.leaks import leak_lines, write_leaks

    result = rater.result()
    heading = ("" if is_complete else "Stopped early. ") + result.heading
    if as_json:
        print_json(result.to_dict() | {"complete": is_complete})
    else:
        leaks = leak_lines(result.leaks, result.reference, rater.deals)
        print(heading, "", result.verdict, "", *leaks, sep="\n")
    if report:
        write_leaks(report, heading, result.verdict, result.leaks, result.reference, rater.deals)
