"""`okey dataset`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from okey_app.commands._shared import JsonOption, print_json

EXAMPLE = "okey dataset hands.jsonl --out hands.npz --encoding 2"


def command(
    records: Annotated[Path, typer.Argument(metavar="FILE", help="Records, one hand a line.")],
    out: Annotated[Path, typer.Option(metavar="FILE.npz", help="Where the arrays go.")],
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this player's decisions.")
    ] = None,
    encoding: Annotated[int, typer.Option(help="The version of the observations: 1 or 2.")] = 1,
    actions: Annotated[str, typer.Option(help="planned or atomic.")] = "planned",
    state: Annotated[
        bool, typer.Option("--state", help="Add the array state, which has the hidden tiles.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Turn records into numpy arrays, with one row for each decision.

    The arrays are observation, action_mask, action, seat, hand and edge.
    """
    from okey_env import Encoding
    from okey_env.formats.played_hands import PlayedHands
    from okey_env.release import VERSION
    from okey_env.words import fold, plural
    from okey_train.dataset import write_dataset
    from okey_train.recorded import RecordedHands

    encoding_for = partial(Encoding, actions=fold(actions), encoding=encoding)
    played = PlayedHands(records, agent)
    hands = RecordedHands(played, is_atomic=encoding_for("101").is_atomic)
    rows = write_dataset(hands, out, encoding_for, state)
    if as_json:
        counts = {"hands": played.count, "decisions": rows, "plans": hands.plans}
        left_out = played.games.skipped + played.left_out.total()
        counts |= {"unmatched_turns": hands.unplanned, "skipped_hands": left_out}
        print_json({"out": str(out), **counts, "okey_version": VERSION})
        return
    print(f"Wrote {plural(rows, 'decision')} of {plural(played.count, 'hand')} to {out}.")
    if hands.plans or hands.unplanned:
        print(f"Table moves matched {plural(hands.plans, 'planned action')}.")
    if hands.unplanned:
        print(
            f"Those of {plural(hands.unplanned, 'turn')} matched none, and are left out; "
            "--actions atomic keeps every move."
        )
