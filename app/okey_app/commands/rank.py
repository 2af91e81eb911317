"""`okey rank`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from okey_app.commands._shared import (
    SPEC_HELP,
    DealsSeedOption,
    JsonOption,
    ResumeOption,
    RulesOption,
    SetOption,
    WorkersOption,
    chosen_rules,
    expanded,
    output_aside,
    print_json,
    progress_bar,
    with_bot_options,
)

EXAMPLE = "okey rank random easy medium hard --rules 101 --hands 4000 --out ranking"


@with_bot_options
def command(
    agents: Annotated[
        list[str], typer.Argument(metavar="A B ...", help=f"Two or more of: {SPEC_HELP}.")
    ],
    rules: RulesOption = "classic",
    settings: SetOption = None,
    hands: Annotated[int, typer.Option(help="Hands for each pair, each way round.")] = 4000,
    seed: DealsSeedOption = None,
    resume: ResumeOption = False,
    out: Annotated[
        Path | None,
        typer.Option(
            help="A folder for JSON, CSV and an HTML report. A stopped run goes on there."
        ),
    ] = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    **bots: Any,
) -> None:
    """Rate agents by a tournament.

    Every pair plays the same deals, both ways round. Under torchrun, the processes share the
    deals and the result is the same. NAME=SPEC gives an agent a name.
    """
    from okey_agents.outside import BotSettings
    from okey_agents.spec import parse_all
    from okey_eval.play.schedule import Schedule
    from okey_eval.process_group import joined_group
    from okey_eval.ranking.ratings import rank
    from okey_eval.ranking.tournament import Tournament
    from okey_eval.reports.ranking import REPORT, as_text, write_report

    specs = parse_all(expanded(agents))
    schedule = Schedule.of(specs, chosen_rules(rules, settings), hands, seed)
    with joined_group() as group, progress_bar("hands") as show, output_aside():
        tournament = Tournament(specs, schedule, group)
        edges = tournament.play(out, workers, BotSettings(**bots), show, resume)
    if not group.leads:
        return
    ranking = rank(tournament.names, tournament.schedule, edges, tournament.replaced)
    if as_json:
        print_json(ranking.to_dict())
    else:
        print(as_text(ranking))
    if out is not None:
        write_report(ranking, out)
        print(f"\nReport: {out / REPORT}", file=sys.stderr if as_json else sys.stdout)
