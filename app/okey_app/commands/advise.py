"""`okey advise`."""

from dataclasses import asdict
from typing import Annotated

import typer

from okey_app.commands._shared import (
    JsonOption,
    RulesOption,
    SeedOption,
    SetOption,
    chosen_rules,
    print_json,
)

EXAMPLE = (
    'okey advise --indicator Y5 --rack "R1 R2 R3 R7 Y9 Y10 B4 B5 B6 B12 K2 K8 K9 O" --left K10'
)


def command(
    indicator: Annotated[str, typer.Option(metavar="TILE", help="The tile that is turned up.")],
    rack: Annotated[
        str, typer.Option(metavar="TILES", help='Such as "R7 red 8 kırmızı 9 okey". K is black.')
    ],
    rules: RulesOption = "classic",
    settings: SetOption = None,
    left: Annotated[
        str | None, typer.Option(metavar="TILE", help="The discard that you could take.")
    ] = None,
    table: Annotated[
        list[str] | None,
        typer.Option(metavar="MELDS", help='101: everybody\'s melds, as "R4 O R6; Y7 B7 K7".'),
    ] = None,
    opened: Annotated[
        str | None,
        typer.Option(metavar="runs|pairs", help="101: how you opened. A short rack implies runs."),
    ] = None,
    discards: Annotated[
        str, typer.Option(metavar="TILES", help="Any other tiles that lie in the piles.")
    ] = "",
    stock: Annotated[
        int | None, typer.Option(help="The tiles left in the stock. [default: as in mid-hand]")
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """The best move in a position that you type.

    A rack of 14 tiles (21 in 101) has yet to draw, and one with a tile more has drawn. A shorter
    rack in 101 has opened: it has yet to draw if you give --left, and else it has drawn.
    """
    from okey_app.coach import advise
    from okey_app.coach.printing import advice_lines, rack_in_words
    from okey_app.coach.typed_position import typed_view

    view, notes = typed_view(
        chosen_rules(rules, settings),
        indicator,
        rack,
        left=left,
        table=table or (),
        discards=discards,
        opened=opened,
        stock=stock,
    )
    advice = advise(view, seed)
    if as_json:
        print_json(asdict(advice) | {"rack_in_words": rack_in_words(view), "notes": notes})
    else:
        print(*advice_lines(view, advice, notes), sep="\n")
