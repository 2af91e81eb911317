"""`okey rank`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from okey_app.commands._shared import (
    MOVE_TIMEOUT,
    SPEC_HELP,
    JsonOption,
    MoveTimeoutOption,
    RulesOption,
    SeedOption,
    SetOption,
    WorkersOption,
    chosen_rules,
    output_aside,
    print_json,
    progress_bar,
)

EXAMPLE = "okey rank random easy medium hard --rules 101 --hands 4000 --out ranking"


def command(
    agents: Annotated[
        list[str], typer.Argument(metavar="A B ...", help=f"Two or more of: {SPEC_HELP}.")
    ],
    rules: RulesOption = "classic",
    settings: SetOption = None,
    hands: Annotated[int, typer.Option(help="Hands for each pair, each way round.")] = 4000,
    seed: SeedOption = 0,
    out: Annotated[
        Path | None,
        typer.Option(
            help="A folder for JSON, CSV and an HTML report. A stopped run goes on there."
        ),
    ] = None,
    workers: WorkersOption = None,
    move_timeout: MoveTimeoutOption = MOVE_TIMEOUT,
    as_json: JsonOption = False,
) -> None:
    """Rate agents by a tournament.

    Every pair plays the same deals, both ways round. Under torchrun, the processes share the
    deals and the result is the same.
    """
    from okey_eval.play.schedule import Schedule
    from okey_eval.process_group import joined_group
    from okey_eval.ranking.folder import REPORT
    from okey_eval.ranking.ratings import rank
    from okey_eval.ranking.tables import as_text
    from okey_eval.ranking.tournament import Tournament

    schedule = Schedule(chosen_rules(rules, settings), hands, seed)
    with joined_group() as group, progress_bar("hands") as show, output_aside():
        edges = Tournament(agents, schedule, group).play(out, workers, move_timeout, show)
    if not group.leads:
        return
    ranking = rank(agents, schedule, edges)
    if as_json:
        print_json(ranking.to_dict())
    else:
        print(as_text(ranking))
    if out is not None:
        from okey_eval.ranking.report import write_report

        write_report(ranking, out)
        print(f"\nReport: {out / REPORT}", file=sys.stderr if as_json else sys.stdout)
