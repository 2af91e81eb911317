"""`okey review`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from okey_app.commands._shared import JsonOption, SeedOption, print_json

EXAMPLE = "okey review hands.jsonl --seat 0"


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .jsonl or .jsonl.gz file.")],
    seat: Annotated[int, typer.Option(help="The seat to judge, from 0.")],
    hand: Annotated[
        int | None, typer.Option(min=1, help="Which hand of the file, from 1. [default: the first]")
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Show the key moments of one seat's hand.

    Up to three clear mistakes, each with the better move and what it was worth. A move is judged
    only on what the seat could see when it was made.
    """
    from okey_app.coach import review
    from okey_app.coach.printing import review_lines
    from okey_app.coach.reviewing import chosen_hand

    record, has_more = chosen_hand(file, hand)
    result = review(record, seat, seed)
    if has_more and hand is None:
        print(f"okey: this is the first hand of {file}; --hand chooses another", file=sys.stderr)
    if as_json:
        print_json(asdict(result))
    else:
        print(*review_lines(result), sep="\n")
