"""`okey score`."""

from typing import Annotated

import typer

from okey_app.commands._shared import (
    SPEC_HELP,
    TASK_HELP,
    DealsSeedOption,
    JsonOption,
    WorkersOption,
    output_aside,
    print_json,
    progress_bar,
)

EXAMPLE = "okey score hard --task duel101-v1"


def command(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=f"One of: {SPEC_HELP}.")],
    task: Annotated[str, typer.Option(metavar="NAME", help=f"{TASK_HELP}.")],
    hands: Annotated[
        int | None,
        typer.Option(help="Hands against each opponent. [default: for a score to within 0.05]"),
    ] = None,
    seed: DealsSeedOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score an agent on a task of the benchmark: medium has 0, and champion-2 has 1."""
    from okey_eval.reports.wording import with_interval
    from okey_eval.scoring import ONE, ZERO, score

    with progress_bar("hands") as show, output_aside():
        result = score(agent, task, hands, seed, workers=workers, _watch=show)
    if as_json:
        print_json(result.to_dict())
        return
    print(
        f"{result.agent} scores {with_interval(result.score, result.score_ci95)} on {result.task}, "
        f"where {ZERO} has 0 and {ONE} has 1.\n"
        f"Its edge in points a hand, over {result.hands:,} hands each on seed {result.seed}:\n"
        f"  against {ZERO:10}  {with_interval(result.edge, result.edge_ci95)}\n"
        f"  against {ONE:10}  {with_interval(result.edge_champion, result.edge_champion_ci95)}"
    )
