"""`okey play`: the table in a browser."""

from typing import Annotated

import typer

from okey_app.commands._shared import RulesOption, SetOption, chosen_rules

EXAMPLE = "okey play --rules 101 --agent runs/mine"


def command(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="On 127.0.0.1. With 0, any free port.")
    ] = 8101,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    agents: Annotated[
        list[str] | None,
        typer.Option("--agent", metavar="SPEC", help="Offer this opponent too. May be repeated."),
    ] = None,
    rules: RulesOption = "classic",
    settings: SetOption = None,
    seed: Annotated[
        int | None, typer.Option(help="Deal every match from this seed, not at random.")
    ] = None,
) -> None:
    """Play against any agents at a table in your browser."""
    import threading
    import webbrowser

    from okey_app.table import server
    from okey_app.table.live_match import LiveMatch
    from okey_app.table.menu import Menu
    from okey_app.table.session import Session

    table_rules = chosen_rules(rules, settings)
    with server.listen(port) as listener:
        # A wrong spec should fail here, not later in the browser.
        for spec in agents or ():
            LiveMatch("", table_rules, [spec] * (table_rules.players - 1)).close()
        address = server.address(listener)
        print(f"The table is at {address} (Ctrl-C closes it)", flush=True)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.server_for(Session(Menu(agents or (), table_rules), seed)).run([listener])
