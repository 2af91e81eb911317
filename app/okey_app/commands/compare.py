"""`okey compare`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from okey_app.commands._shared import (
    SPEC_HELP,
    DealsSeedOption,
    IndependentOption,
    JsonOption,
    PartnerOption,
    ResumeOption,
    RulesOption,
    SetOption,
    WorkersOption,
    chosen_rules,
    output_aside,
    print_json,
    progress_line,
    with_bot_options,
)

if TYPE_CHECKING:
    from okey_eval.comparison import Comparison

EXAMPLE = "okey compare hard medium --rules 101 --require better"
NOT_SHOWN = 1


class Claim(StrEnum):
    BETTER = "better"
    NOT_WORSE = "not-worse"


@with_bot_options
def command(
    a: Annotated[str, typer.Argument(metavar="A", help=f"The new agent: {SPEC_HELP}.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The agent to compare it with.")],
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SPEC", help="The opponents. Repeat it to fill the seats. [default: medium]"
        ),
    ] = None,
    partner: PartnerOption = None,
    rules: RulesOption = "classic",
    settings: SetOption = None,
    margin: Annotated[
        float | None,
        typer.Option(help="Points a hand that count as equal. [default: reward_scale / 100]"),
    ] = None,
    hands: Annotated[int, typer.Option(help="The most hands that each plays.")] = 200_000,
    require: Annotated[
        Claim | None, typer.Option(help="Exit with status 1 unless this was shown of A.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the deals. A stopped run goes on there.")
    ] = None,
    seed: DealsSeedOption = None,
    resume: ResumeOption = False,
    independent: IndependentOption = False,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    **bots: Any,
) -> None:
    """Find out whether A is better than B.

    Both play the same deals against the same field, until the answer is sure. NAME=SPEC gives an
    agent a name.
    """
    from okey_agents.outside import BotSettings
    from okey_eval.comparison import Comparer
    from okey_eval.play.schedule import field_of
    from okey_eval.reports.wording import with_interval

    chosen = chosen_rules(rules, settings)
    seated = field_of(chosen, [a, b], field or "medium", partner)
    schedule = seated.schedule(chosen, hands, seed, independent=independent)
    comparer, is_complete = Comparer(seated, schedule, margin), False

    def watch(so_far: "Comparison") -> None:
        show(f"{so_far.hands:,} hands: {with_interval(so_far.difference, so_far.difference_ci95)}")

    try:
        with progress_line() as show, output_aside():
            comparer.play(out, workers, BotSettings(**bots), watch, resume)
        is_complete = True
    finally:
        if comparer.deals:
            _report(comparer.result(), is_complete, as_json)
    if require and not comparer.result().shows(require):
        raise typer.Exit(NOT_SHOWN)


def _report(result: "Comparison", is_complete: bool, as_json: bool) -> None:
    if as_json:
        print_json(result.to_dict() | {"complete": is_complete})
    else:
        print(("" if is_complete else "Stopped. The results so far:\n\n") + result.as_text())
