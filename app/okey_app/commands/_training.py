"""What `okey train` and `okey exploit` have in common."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from okey_app.commands._shared import TASK_HELP

if TYPE_CHECKING:
    from okey_train.config import Config
    from okey_train.state import RunStatus

INTERRUPTED = 130

MinutesOption = Annotated[
    float | None, typer.Option(help="How long the run trains in all, not counting compiling.")
]
StepsOption = Annotated[
    int | None, typer.Option(help="Or a number of steps, which makes the run repeatable.")
]
DecisionsOption = Annotated[
    int | None, typer.Option(help="Or a number of decisions that had a choice.")
]
SetKeyOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Change a rule option, or with a dotted name such as ppo.width a key of the config. "
        "May be repeated.",
    ),
]
TaskOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"{TASK_HELP}. It fixes the rules, and what a policy sees."),
]
DeviceOption = Annotated[str, typer.Option(help="Where the net learns: cpu, cuda or cuda:N.")]
StartOption = Annotated[
    str | None, typer.Option(help="Begin from a checkpoint, a run's folder or champion.")
]


@contextmanager
def training_display(config: "Config") -> Iterator[Callable[["RunStatus"], None]]:
    """On standard error: a line for each measurement and, in a terminal, a progress bar."""
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    from okey_eval.reports.wording import with_margin

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[speed]}"))
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    shown: int | None = None

    def watch(status: "RunStatus") -> None:
        nonlocal shown
        if shown is None:
            shown = len(status.curve) - 1
            bar.add_task("training", total=1, speed="")
            bar.start()
            if status.step:
                console.print(f"Resuming from step {status.step:,}.")
        for point in status.curve[shown:]:
            console.print(
                f"{point.seconds:6.0f} s {point.decisions:13,} decisions   edge against "
                f"{config.select.opponent} {with_margin(point.edge, point.high)}"
            )
        shown = len(status.curve)
        speed = f"{status.decisions / (status.seconds or 1):,.0f} decisions a second"
        done = status.progress(config)
        bar.update(bar.task_ids[0], completed=done, speed=speed)

    try:
        yield watch
    finally:
        if bar.live.is_started:
            bar.stop()
