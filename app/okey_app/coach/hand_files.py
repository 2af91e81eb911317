"""One hand out of a file of records."""

from pathlib import Path
from typing import Any

from okey_env.errors import RecordError
from okey_env.formats.records import UsableGames
from okey_env.words import plural


def chosen_hand(path: Path, hand: int | None) -> tuple[dict[str, Any], bool]:
    """The record of this hand, or else of the first good one, and whether the file goes on.

    Hands count from 1. A bad line counts as one, so that mending it moves no other hand.
    """
    games, count = UsableGames(path), 0
    lines = games.lines()
    for count, found in enumerate(lines, start=1):
        if found and hand in (None, count):
            games.warn()
            return found[1], any(True for _ in lines)
        if count == hand and games.last_error:
            raise games.last_error
    if games.first_errors and not games.usable:
        raise games.first_errors[0]
    cause = f"has {plural(count, 'hand')}, and --hand is {hand}" if count else "has no record"
    raise RecordError(f"{path}: this file {cause}")
