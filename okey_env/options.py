"""The table of rule options and presets, and the check of one option's value."""

import re
from numbers import Integral
from typing import Any, NamedTuple

from okey_env.errors import RulesError
from okey_env.words import did_you_mean, either, fold, nearest, quote

GAMES = ("classic", "101")
GAME_NAMES = {"classic": "Classic", "101": "101"}
# The kernels hold an option in 32 bits.
LARGEST = 1_000_000_000


class Option(NamedTuple):
    """A flag, a number between `low` and `high`, or one of `words` (compiled as its index).

    A number whose default is None may be none, which is compiled as one less than `low`.
    """

    default: bool | int | str | None
    game: str | None = None
    words: tuple[str, ...] = ()
    low: int = 0
    high: int = LARGEST
    only: tuple[int, ...] = ()  # if not every number between them will do


OPTIONS = {
    "game": Option("classic", words=GAMES),
    "players": Option(4, low=2, high=4),
    "teams": Option(False),
    "last_discard": Option(False),
    "indicator_drawable": Option(False),
    "indicator_pair": Option(False),
    "visible_discards": Option("all", words=("all", "neighbours", "top")),
    "max_turns": Option(200, low=1),
    "ace_high": Option(True, "classic"),
    "show_after_draw": Option(False, "classic"),
    "one_colour": Option("off", "classic", words=("off", "any", "red_black")),
    "counted": Option(False, "classic"),
    "show_points": Option(1, "classic"),
    "red_black_doubles": Option(False, "classic"),
    "threshold": Option(101, "101", low=1),
    "min_pairs": Option(5, "101", low=1, high=10),
    "raising": Option("off", "101", words=("off", "all", "opponents")),
    "free_take": Option(False, "101"),
    "okey_swap": Option(True, "101"),
    "layoff_limit": Option(None, "101", low=1),
    "playable_penalty": Option(101, "101"),
    "okey_penalty": Option(101, "101"),
    "unopened_penalty": Option(202, "101"),
    "finisher_doubles": Option("all", "101", words=("all", "okey")),
    "wait_after_opening": Option(False, "101"),
    "extra_pairs": Option(None, "101"),
    "layoff_cap": Option(None, "101", low=1),
    "layoff_cap_per": Option("end", "101", words=("end", "meld")),
    "set_swap": Option("all", "101", words=("all", "one")),
    "pair_swap": Option(True, "101"),
    "take_fine": Option("off", "101", words=("off", "flat", "tens", "tens_twenties")),
    "swap_fine": Option(0, "101"),
    "bonus_points": Option(None, "101", low=1),
    "bonus_pairs": Option(None, "101", low=1),
    "playable_swap": Option(False, "101"),
    "held_okey": Option("flat", "101", words=("flat", "scaled", "everyone")),
    "in_one_go": Option("first", "101", words=("first", "any", "off")),
    "pairs_finish_doubles": Option(True, "101"),
    "max_multiplier": Option(None, "101", low=1, high=4, only=(1, 2, 4)),
    "stock_out": Option("racks", "101", words=("racks", "plain", "okeys", "nothing")),
    "start_points": Option(20, low=-LARGEST),
    "limit": Option(0, low=-LARGEST),
    "at_limit": Option("end", words=("end", "eliminate")),
    "hands": Option(None, low=1),
    "max_hands": Option(None, low=1),
}

_CLASSIC_DEFAULTS: dict[str, Any] = {name: option.default for name, option in OPTIONS.items()}
DEFAULTS = {
    "classic": _CLASSIC_DEFAULTS,
    "101": _CLASSIC_DEFAULTS | {"game": "101", "ace_high": False, "start_points": 0, "limit": 1000},
}

PRESETS: dict[str, dict[str, Any]] = {
    "classic": {"game": "classic"},
    "team": {"game": "classic", "teams": True},
    "short": {"game": "classic", "start_points": 10, "show_after_draw": True},
    "counted": {"game": "classic", "counted": True, "start_points": 0, "hands": 5},
    "101": {"game": "101"},
    "team101": {"game": "101", "teams": True},
    "katlamali": {"game": "101", "raising": "all"},
    "cezali": {"game": "101", "take_fine": "tens", "swap_fine": 101},
    "masabasi": {
        "game": "101",
        "finisher_doubles": "okey",
        "limit": 101,
        "at_limit": "eliminate",
        "free_take": True,
        "playable_penalty": 0,
        "okey_penalty": 0,
        "max_hands": 20,
    },
}

# The options of each custom, by the names that Turkish tables know it by.
CUSTOMS = {
    "açma barajı": ("threshold", "min_pairs"),
    "açmama cezası": ("unopened_penalty",),
    "cezalı": ("take_fine", "swap_fine"),
    "çifte gitme": ("min_pairs", "extra_pairs"),
    "çiftten bitme": ("pairs_finish_doubles",),
    "el sayısı": ("hands", "max_hands"),
    "elde okey": ("held_okey",),
    "elden bitme": ("in_one_go",),
    "eşli": ("teams",),
    "gösterge": ("show_points", "show_after_draw", "indicator_pair"),
    "işlek": ("playable_penalty", "playable_swap"),
    "işleme": ("layoff_cap", "layoff_limit", "wait_after_opening"),
    "kafa": ("in_one_go", "bonus_points", "bonus_pairs"),
    "katlamalı": ("raising",),
    "okey atma": ("okey_penalty", "finisher_doubles"),
    "okey çalma": ("okey_swap", "set_swap", "pair_swap", "swap_fine"),
    "renkli": ("counted", "red_black_doubles", "one_colour"),
    "taş bitmesi": ("stock_out", "last_discard"),
    "tek renk": ("one_colour",),
    "yandan alma": ("take_fine", "free_take"),
}


class OptionError(RulesError):
    """A fault in one option, so that a rule file can point at its line."""

    def __init__(self, message: str, option: object = None) -> None:
        super().__init__(message)
        self.option = option


def plain_word(word: object) -> str:
    """A name as typed, in the spelling of these tables. TOML reads `game = 101` as a number."""
    if isinstance(word, str):
        return fold(word).strip().replace("-", "_")
    return "101" if isinstance(word, Integral) and int(word) == 101 else ""


def preset_options(name: object) -> dict[str, Any]:
    if plain_word(name) not in PRESETS:
        hint = did_you_mean(name, PRESETS) or f"; the presets are {', '.join(PRESETS)}"
        if re.search(r"_v\d+$", plain_word(name)):
            hint = "; a task of the benchmark is given as task=, or --task, and not as rules"
        raise OptionError(f"unknown preset {quote(name)}{hint}", "preset")
    return PRESETS[plain_word(name)]


def _suggestion(name: object) -> str:
    """The tail of the message about an unknown option: a near name, or a near custom's options."""
    customs = {fold(custom).replace(" ", "_"): custom for custom in CUSTOMS}
    # People shorten a custom to one of its words, as in `elden` or `baraj`.
    parts = {part: custom for key, custom in customs.items() for part in key.split("_")}
    customs |= {part: parts[part] for part in parts if part not in ("okey", "bitme", "el")}
    near = nearest(name, [*OPTIONS, *customs])
    if near not in customs:
        return did_you_mean(name, OPTIONS)
    return f"; for {customs[near]}, did you mean {either(map(quote, CUSTOMS[customs[near]]))}?"


def checked(name: str, value: object, game: str | None = None) -> Any:
    """The value as `Rules` holds it."""
    if name not in OPTIONS:
        raise OptionError(f"unknown option {quote(name)}{_suggestion(name)}", name)
    option = OPTIONS[name]
    if game and option.game and option.game != game:
        owner, other = GAME_NAMES[option.game], GAME_NAMES[game]
        raise OptionError(f'"{name}" is an option of {owner}, and the game is {other}', name)
    if option.words:
        if plain_word(value) in option.words:
            return plain_word(value)
        wanted = either(f'"{word}"' for word in option.words)
    elif isinstance(option.default, bool):
        if isinstance(value, bool):
            return value
        wanted = "true or false"
    else:
        if option.default is None and (value is None or plain_word(value) == "none"):
            return None
        # Some languages write every number with a fraction.
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, Integral) and not isinstance(value, bool):
            if int(value) in (option.only or range(option.low, option.high + 1)):
                return int(value)
        wanted = f"a whole number from {option.low:,} to {option.high:,}"
        wanted = either(map(str, option.only)) if option.only else wanted
        wanted += ', or "none"' if option.default is None else ""
    raise OptionError(f'"{name}" must be {wanted}, not {quote(value)}', name)


def read_setting(setting: str) -> tuple[str, Any]:
    """The name and the value in `option=value`, as typed on a command line."""
    name, equals, text = setting.partition("=")
    if not equals:
        raise RulesError(f"{quote(setting)} must be written option=value, such as players=3")
    text = text.strip().strip("\"'")
    if re.fullmatch(r"[+-]?[0-9]{1,30}", text):
        return plain_word(name), int(text)
    return plain_word(name), {"true": True, "false": False, "null": None}.get(fold(text), text)
