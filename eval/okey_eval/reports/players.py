"""The ratings of a player base, as text and as CSV."""

import math
from pathlib import Path

from okey_env.formats.files import write_atomically
from okey_env.words import plural, quote
from okey_eval.mistakes.player_base import PlayerBase, PlayerLoss
from okey_eval.reports.ranking import csv_text, inert
from okey_eval.reports.wording import columns, with_interval

_MOST_SHOWN = 30


def as_text(base: PlayerBase) -> str:
    method = "nets' values" if base.quick else "rollouts"
    rows = [("player", "hands", "loss"), *map(_row, base.players[:_MOST_SHOWN])]
    lines = [
        f"{plural(len(base.players), 'player')} in {plural(base.hands, 'hand')} of {base.game}. "
        f"The loss is in points a hand against {base.reference}, by {method}.\n",
        *columns(rows),
    ]
    if (more := len(base.players) - _MOST_SHOWN) > 0:
        lines.append(f"and {more:,} more; --csv and --json have them all")
    return "\n".join(lines)


def _row(player: PlayerLoss) -> tuple[str, str, str]:
    name = player.name if player.name.isprintable() else quote(player.name)
    return name, f"{player.hands:,}", with_interval(player.loss, player.loss_ci95)


def write_csv(path: Path, base: PlayerBase) -> None:
    """A player with a single deal has no interval."""
    rows = ([inert(player.name), player.hands, *_figures(player)] for player in base.players)
    text = csv_text(["name", "hands", "loss", "low", "high"], rows)
    # JSON can spell half of a surrogate pair, and UTF-8 cannot.
    write_atomically(path, text.encode(errors="backslashreplace"), keep_earlier=True)


def _figures(player: PlayerLoss) -> list[object]:
    figures = (player.loss, *player.loss_ci95)
    return [round(each, 4) if math.isfinite(each) else None for each in figures]
