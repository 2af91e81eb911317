"""`okey export`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from okey_app.commands._shared import RulesOption, SetOption, chosen_rules, expanded

EXAMPLE = "okey export easy champion house=runs/house --rules 101 --target js --out bots"


class Target(StrEnum):
    JS = "js"
    C = "c"


def command(
    agents: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT...",
            help="Baselines, champion, master, or a value net's run or checkpoint. "
            "NAME=SPEC names one.",
        ),
    ],
    target: Annotated[
        Target, typer.Option(case_sensitive=False, help="An npm package, or a C library.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    rules: RulesOption = "classic",
    settings: SetOption = None,
    platforms: Annotated[
        list[str] | None,
        typer.Option(
            "--platform",
            help="For c: linux-x64, linux-arm64, windows-x64, macos-arm64, macos-x64, "
            "android-arm64 or ios-arm64. May be repeated. [default: this machine's]",
        ),
    ] = None,
) -> None:
    """Write agents that need no Python.

    They play the game of --rules, under whatever options a view names.
    """
    from okey_agents.export.bundle import Export
    from okey_agents.export.folders import require_free, write_libraries, write_package
    from okey_agents.export.linker import platforms_named
    from okey_env.errors import OkeyError

    def show(step: str) -> None:
        print(f"{step} ...", file=sys.stderr, flush=True)

    require_free(out)
    export = Export.of(expanded(agents), chosen_rules(rules, settings))
    if target is Target.C:
        write_libraries(export, platforms_named(platforms or ()), out, show)
    elif platforms:
        raise OkeyError("--platform is for --target c; the JavaScript package runs anywhere")
    else:
        write_package(export, out, show)
    start = "okey_bot.h" if target is Target.C else "README.md"
    print(f"Wrote {', '.join(export.agents)} to {out}, where {start} shows how to ask for a move.")
