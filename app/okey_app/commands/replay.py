"""`okey replay`."""

from pathlib import Path
from typing import Annotated

import typer

from okey_app.commands._shared import JsonOption, SetOption

EXAMPLE = "okey replay hands.jsonl --moves"
DIFFERS = 1


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .jsonl or .jsonl.gz file.")],
    moves: Annotated[bool, typer.Option("--moves", help="Show each deal and its turns.")] = False,
    rules: Annotated[
        str | None,
        typer.Option(help="A preset or a TOML file to check under. [default: each record's own]"),
    ] = None,
    settings: SetOption = None,
    keep_going: Annotated[
        bool,
        typer.Option(
            "--keep-going", help="Check all, and count each kind of difference. Status 1 if any."
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Check and show records.

    Every move is played again, and each result is checked. Without --keep-going it stops at a bad
    line with status 2, having shown the hands before it.
    """
    from okey_app.replay import checked_hands, print_as_json, print_as_text, print_differences

    hands = checked_hands(file, rules, settings or ())
    if keep_going:
        if not print_differences(hands, moves, as_json):
            raise typer.Exit(DIFFERS)
    elif as_json:
        print_as_json(hands)
    else:
        print_as_text(hands, moves)
