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
            "android-arm64, android-x64, ios-arm64 or ios-simulator-arm64. May be repeated. "
            "[default: this machine's]",
        ),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(help="Of the npm package, and in the manifest. [default: okey-bots-GAME]"),
    ] = None,
) -> None:
    """Write the game and its agents, for a program that has no Python.

    It holds the game of --rules, and plays it under those options or any others.
    """
    from okey_agents.export.bundle import Export
    from okey_agents.export.folders import require_free
    from okey_agents.export.libraries import write_libraries
    from okey_agents.export.linker import platforms_named
    from okey_agents.export.package import write_package
    from okey_env.errors import OkeyError

    def show(step: str) -> None:
        print(f"{step} ...", file=sys.stderr, flush=True)

    require_free(out)
    export = Export.of(expanded(agents), chosen_rules(rules, settings), name)
    if target is Target.C:
        write_libraries(export, platforms_named(platforms or ()), out, show)
    elif platforms:
        raise OkeyError("--platform is for --target c; the JavaScript package runs anywhere")
    else:
        write_package(export, out, show)
    start = "okey_bot.h" if target is Target.C else "README.md"
    print(f"Wrote {', '.join(export.agents)} to {out}, where {start} shows how to play a hand.")
