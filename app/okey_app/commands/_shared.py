"""The options and the output that commands have in common."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from okey_env.rules import Rules

RulesOption = Annotated[
    str, typer.Option("--rules", help="A preset, such as classic, team or 101, or a TOML file.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="OPTION=VALUE", help="Change one rule option. May be repeated."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document, and no more.")]
SeedOption = Annotated[int, typer.Option("--seed", help="Fixes all that is left to chance.")]
WorkersOption = Annotated[
    int | None,
    typer.Option("--workers", help="Threads. They never change the result. [default: all cores]"),
]
MoveTimeoutOption = Annotated[
    float, typer.Option("--move-timeout", help="Seconds that a cmd: bot has for each answer.")
]
MOVE_TIMEOUT = 30.0
SPEC_HELP = (
    "random, easy, medium, hard, champion, master, a checkpoint or a run's folder, "
    "py:module:factory or cmd:COMMAND"
)


def chosen_rules(source: str, settings: list[str] | None) -> "Rules":
    from okey_env.rules import as_rules

    return as_rules(source, settings or ())


def print_json(document: object) -> None:
    print(json.dumps(document, allow_nan=False))


def output_aside() -> AbstractContextManager[object]:
    """Sends what a py: agent prints to standard error, where it cannot pass for a result."""
    return redirect_stdout(sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives `show(done, total)`. The bar is drawn on standard error, if that is a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
