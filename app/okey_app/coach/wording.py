"""Tiles and points as a player would say them."""

from okey_env.notation.tiles import tile_in_words
from okey_env.rules import Rules


def spoken(tile: int, indicator: int) -> str:
    return f"the {tile_in_words(tile, indicator)}"


def points(value: float, rules: Rules, sign: str = "") -> str:
    """A Classic finish is worth 2 points, so there hundredths matter."""
    digits = 2 if rules.game == "classic" and not rules.counted else 1
    return f"{value:{sign}z.{digits}f}"
