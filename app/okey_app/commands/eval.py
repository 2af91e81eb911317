"""`okey eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from okey_app.commands._shared import (
    SPEC_HELP,
    DealsSeedOption,
    IndependentOption,
    JsonOption,
    PartnerOption,
    ReportOption,
    RulesOption,
    SetOption,
    WorkersOption,
    chosen_rules,
    output_aside,
    print_json,
    progress_bar,
    with_bot_options,
)

if TYPE_CHECKING:
    from okey_eval.result import Tally

EXAMPLE = "okey eval medium easy --rules 101 --hands 20000"
HANDS = 10_000


@with_bot_options
def command(
    a: Annotated[str, typer.Argument(metavar="A", help=f"The agent to measure: {SPEC_HELP}.")],
    b: Annotated[
        str | None, typer.Argument(metavar="[B]", help="The agent in the other seats.")
    ] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="SPEC", help="In place of B. Repeat it to fill the seats after A's."),
    ] = None,
    partner: PartnerOption = None,
    rules: RulesOption = "classic",
    settings: SetOption = None,
    hands: Annotated[
        int | None,
        typer.Option(
            help="Hands to play, rounded up to whole deals. [default: 10000, unless --minutes]"
        ),
    ] = None,
    matches: Annotated[int | None, typer.Option(help="Whole matches, in place of --hands.")] = None,
    minutes: Annotated[
        float | None, typer.Option(help="End at whole deals after this time, at the latest.")
    ] = None,
    seed: DealsSeedOption = None,
    adjust: Annotated[
        bool, typer.Option("--adjust", help="Add an edge that is corrected for luck.")
    ] = False,
    by_decisions: Annotated[
        bool,
        typer.Option(
            "--by-decisions",
            help="Add an edge that needs far fewer hands, and the leaks. Each hand takes longer.",
        ),
    ] = False,
    reference: Annotated[
        str | None,
        typer.Option(metavar="SPEC", help="The agent to judge decisions by. [default: medium]"),
    ] = None,
    report: ReportOption = None,
    independent: IndependentOption = False,
    records: Annotated[
        Path | None, typer.Option(help="Save every hand in this .jsonl or .jsonl.gz file.")
    ] = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    **bots: Any,
) -> None:
    """Measure A's edge over B, in points a hand.

    A plays one seat, or one team, and B the others. Each deal is played with A in every seat.
    NAME=SPEC gives an agent a name.
    """
    from okey_env.errors import OkeyError
    from okey_eval import evaluate
    from okey_eval.play.by_decisions import REFERENCE
    from okey_eval.play.schedule import MOST_HANDS
    from okey_eval.reports.leaks import require_writable

    if (b is None) == (not field):
        raise OkeyError("name the opponents either as B or with --field")
    if (reference or report) and not by_decisions:
        raise OkeyError("--reference and --report need --by-decisions")
    if report:
        require_writable(report)
    if hands is None:
        hands = HANDS if minutes is None else MOST_HANDS
    so_far: Tally | None = None
    has_ended, is_endless = False, hands == MOST_HANDS and not matches

    def watch(tally: "Tally") -> None:
        nonlocal so_far
        so_far = tally
        done, total = tally.progress
        show(done, None if is_endless else total)

    try:
        with progress_bar("matches" if matches else "hands") as show, output_aside():
            evaluate(
                a,
                field or str(b),
                chosen_rules(rules, settings),
                hands,
                seed,
                partner=partner,
                matches=matches,
                minutes=minutes,
                adjust=adjust,
                by_decisions=by_decisions,
                reference=reference or REFERENCE,
                independent=independent,
                records=records,
                workers=workers,
                _watch=watch,
                **bots,
            )
        has_ended = True
    finally:
        if so_far is not None:
            _report(so_far, has_ended, report, as_json)


def _report(tally: "Tally", has_ended: bool, report: Path | None, as_json: bool) -> None:
    """After a failure or a signal too, with the deals that were finished."""
    from okey_eval.play.schedule import MOST_HANDS
    from okey_eval.reports.leaks import write_leaks
    from okey_eval.reports.summary import heading, summary, verdict_by_decisions

    result, (done, total) = tally.result(), tally.progress
    is_complete = has_ended or done == total
    if as_json:
        print_json(result.to_dict() | {"complete": is_complete})
    else:
        if not is_complete:
            planned = f" of {total:,}" if total < MOST_HANDS else ""
            print(f"Stopped after {done:,}{planned}. The results so far:\n")
        print(summary(result, tally.deals))
    if report and result.leaks is not None:
        verdict, reference = verdict_by_decisions(result, tally.deals), str(result.reference)
        write_leaks(report, heading(result), verdict, result.leaks, reference, tally.deals)
