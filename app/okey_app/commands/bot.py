"""`okey bot`."""

import sys
from typing import Annotated

import typer

from okey_app.commands._shared import SPEC_HELP, SeedOption, output_aside

EXAMPLE = 'okey eval "cmd:okey bot hard" medium --hands 200'


def command(
    agent: Annotated[str, typer.Argument(metavar="A", help=f"The agent: {SPEC_HELP}.")],
    seed: SeedOption = 0,
) -> None:
    """Serve an agent as a cmd: bot.

    Each line of standard input is a view, and is answered with one line: the moves of the turn
    as far as its next draw, joined by ";", or "error: ..." for a line that cannot be played.
    """
    from okey_agents.outside.serving import answer_lines

    answers = sys.stdout
    with output_aside():
        for answer in answer_lines(agent, seed, sys.stdin.buffer):
            print(answer, file=answers, flush=True)
