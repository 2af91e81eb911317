"""The options and the output that commands have in common."""

import inspect
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from glob import glob
from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
DealsSeedOption = Annotated[
    int | None,
    typer.Option("--seed", help="Fixes the deals. [default: 0; random with a py: or cmd: agent]"),
]
ResumeOption = Annotated[
    bool,
    typer.Option(
        "--resume", help="Go on in --out with agents that cannot be verified, such as py: and cmd:."
    ),
]
WorkersOption = Annotated[
    int | None,
    typer.Option("--workers", help="Threads. They never change the result. [default: all cores]"),
]
IndependentOption = Annotated[
    bool, typer.Option("--independent", help="Repeat no deal. A py: or cmd: agent implies it.")
]
ReportOption = Annotated[
    Path | None, typer.Option("--report", metavar="FILE", help="Write the leaks as an HTML page.")
]
PartnerOption = Annotated[
    str | None,
    typer.Option("--partner", metavar="SPEC", help="With teams. [default: the agent itself]"),
]
_SECONDS_BETWEEN_LINES = 10.0
TASK_HELP = "A task of the benchmark, such as classic-v1, 101-v1 or duel101-v1"
SPEC_HELP = (
    "random, easy, medium, hard, champion, master, a checkpoint or a run's folder, "
    "py:module:factory or cmd:COMMAND"
)


def _bot_options(
    move_timeout: Annotated[
        float, typer.Option(help="Seconds that a cmd: bot has for each answer.")
    ] = 30.0,
    startup_timeout: Annotated[
        float | None,
        typer.Option(
            help="Seconds for a cmd: bot's start and first answer. [default: 30, or --move-timeout]"
        ),
    ] = None,
    bot_logs: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep each cmd: bot's standard error here.")
    ] = None,
    on_failure: Annotated[
        str,
        typer.Option(
            metavar="stop|forfeit|SPEC",
            help="When a py: or cmd: bot fails: stop, or let this agent play that turn. "
            "forfeit lets random.",
        ),
    ] = "stop",
) -> None:
    """The fields of `BotSettings`."""


def with_bot_options(command: Any) -> Any:
    """Typer has no groups of options, so put them in the place of the command's `**bots`."""
    *own, _ = inspect.signature(command).parameters.values()
    added = inspect.signature(_bot_options).parameters.values()
    command.__signature__ = inspect.Signature([*own, *added])
    command.__annotations__ |= _bot_options.__annotations__
    return command


def chosen_rules(source: str, settings: list[str] | None) -> "Rules":
    from okey_env.rules import as_rules

    return as_rules(source, settings or ())


def expanded(words: list[str]) -> list[str]:
    """With wildcards replaced by the paths that match, which no shell on Windows does."""
    matches = ([] if lexists(word) else sorted(glob(word)) for word in words)  # noqa: PTH207
    return [each for word, found in zip(words, matches, strict=True) for each in found or [word]]


def print_json(document: object) -> None:
    print(json.dumps(document, allow_nan=False))


def output_aside() -> AbstractContextManager[object]:
    """Sends what a py: agent prints to standard error, where it cannot pass for a result."""
    return redirect_stdout(sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """Gives `show(done, total)`. It writes to standard error: a bar, or lines for a log."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    if not console.is_terminal:
        with progress_line() as log:
            yield lambda done, total: log(
                f"{label}: {done:,}" + (f" of {total:,}" if total else "")
            )
        return
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, transient=True)
    with bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Gives `show(text)`. A terminal has one line that changes; a log gets one now and then."""
    from rich.console import Console
    from rich.text import Text

    console, shown_at = Console(stderr=True), time.monotonic()

    def log(text: str) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at > _SECONDS_BETWEEN_LINES:
            print(text, file=sys.stderr, flush=True)
            shown_at = time.monotonic()

    if console.is_terminal:
        with console.status("starting") as status:
            yield lambda text: status.update(Text(text))
    else:
        yield log
