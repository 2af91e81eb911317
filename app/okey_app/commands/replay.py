"""`okey replay`."""

from pathlib import Path
from typing import Annotated

import typer

from okey_app.commands._shared import JsonOption

EXAMPLE = "okey replay hands.jsonl --moves"


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .jsonl or .jsonl.gz file.")],
    moves: Annotated[bool, typer.Option("--moves", help="Show each deal and its turns.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Check and show records.

    Every move is played again, and each result is checked. At a bad line it stops with status 2,
    having shown the hands before it.
    """
    from okey_app.replay import print_as_json, print_as_text

    if as_json:
        print_as_json(file)
    else:
        print_as_text(file, moves)
