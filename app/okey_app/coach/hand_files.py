"""One hand out of a file of records."""

from pathlib import Path
from typing import Any

from okey_env.errors import RecordError
from okey_env.game.records import read_games
from okey_env.words import plural


def chosen_hand(path: Path, hand: int) -> tuple[dict[str, Any], bool]:
    """The checked record of this hand, counted from 1, and whether the file goes on after it."""
    games, count = read_games(path), 0
    for count, (_, record, _) in enumerate(games, start=1):
        if count == hand:
            try:
                return record, next(games, None) is not None
            except RecordError:
                # Damage further on is no reason to refuse a whole hand.
                return record, True
    cause = f"has {plural(count, 'hand')}, and --hand is {hand}" if count else "has no record"
    raise RecordError(f"{path}: this file {cause}")
