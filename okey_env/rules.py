"""A table's rules, from a preset, a dict or a TOML file."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from okey_env.core.state import RuleSet
from okey_env.errors import RulesError
from okey_env.formats.toml_files import read_toml
from okey_env.jit.structs import new
from okey_env.options import (
    DEFAULTS,
    OPTIONS,
    PRESETS,
    OptionError,
    checked,
    plain_word,
    preset_options,
    read_setting,
)
from okey_env.words import quote

FILE_FORMAT = 1


@dataclass(frozen=True, init=False, repr=False)
class Rules:
    """The game and its options, validated. The other game's options hold their defaults."""

    game: str
    players: int
    teams: bool
    last_discard: bool
    indicator_drawable: bool
    indicator_pair: bool
    visible_discards: str
    max_turns: int
    ace_high: bool
    show_after_draw: bool
    one_colour: str
    counted: bool
    show_points: int
    red_black_doubles: bool
    threshold: int
    min_pairs: int
    raising: str
    free_take: bool
    okey_swap: bool
    layoff_limit: int | None
    playable_penalty: int
    okey_penalty: int
    unopened_penalty: int
    finisher_doubles: str
    wait_after_opening: bool
    extra_pairs: int | None
    layoff_cap: int | None
    layoff_cap_per: str
    set_swap: str
    pair_swap: bool
    take_fine: str
    swap_fine: int
    bonus_points: int | None
    bonus_pairs: int | None
    playable_swap: bool
    held_okey: str
    in_one_go: str
    pairs_finish_doubles: bool
    max_multiplier: int | None
    stock_out: str
    start_points: int
    limit: int
    at_limit: str
    hands: int | None
    max_hands: int | None

    def __init__(self, /, game: str, **options: Any) -> None:
        game = checked("game", game)
        chosen = {name: checked(name, value, game) for name, value in options.items()}
        self.__dict__.update(DEFAULTS[game] | chosen)
        if self.teams and self.players != 4:
            raise OptionError(f'"teams" needs 4 players, and "players" is {self.players}', "teams")
        if self.free_take and self.take_fine != "off":
            reason = 'fines a tile that is taken to open, and with "free_take" any may be taken'
            raise OptionError(f'"take_fine" {reason}', "take_fine")

    @classmethod
    def preset(cls, name: str, /, **options: Any) -> "Rules":
        """A preset, with any options changed."""
        return cls(**preset_options(name) | options)

    @classmethod
    def from_dict(cls, source: object) -> "Rules":
        """Rules as a record or a view gives them: options or a preset's name, never a file."""
        if isinstance(source, Rules):
            return source
        if isinstance(source, str | int):
            return cls(**preset_options(source))
        if not isinstance(source, Mapping):
            raise RulesError(f"rules must be a preset's name or options, not {quote(source)}")
        options: dict[str, Any] = {}
        for key, value in source.items():
            name = plain_word(key) or quote(key)
            if name in options:
                raise OptionError(f"{quote(name)} is given twice", name)
            options[name] = value
        if "preset" in options:
            options = preset_options(options.pop("preset")) | options
        if "game" not in options:
            for name, value in options.items():
                checked(name, value)
            raise RulesError('the rules need a "game", "classic" or "101", or a "preset"')
        return cls(**options)

    def to_dict(self) -> dict[str, Any]:
        """The game, and the options that differ from its defaults."""
        return dict(self._changes)

    def in_full(self) -> dict[str, Any]:
        """Every option of the game, for a program that does not know the defaults."""
        names = (name for name, option in OPTIONS.items() if option.game in (None, self.game))
        return {name: getattr(self, name) for name in names}

    def replace(self, /, **options: Any) -> "Rules":
        return Rules(**self._changes | options)

    def resuming(self, stored: "Rules") -> "Rules":
        """The rules for a stored run: these, or its own if they lack only masabasi's hand limit."""
        if stored.max_hands or self != stored.replace(max_hands=PRESETS["masabasi"]["max_hands"]):
            return self
        warnings.warn('going on under the stored rules, which have no "max_hands"', stacklevel=1)
        return stored

    @property
    def tracks_turn(self) -> bool:
        """Whether legal moves depend on which melds were laid, or grew, in this turn."""
        return self.extra_pairs is not None or self.layoff_cap is not None

    @cached_property
    def _changes(self) -> dict[str, Any]:
        values = ((name, getattr(self, name)) for name in OPTIONS)
        changes = {name: value for name, value in values if value != DEFAULTS[self.game][name]}
        return {"game": self.game} | changes

    @cached_property
    def compiled(self) -> RuleSet:
        """The options as the kernels read them. Shared, so never write to it."""
        return _compile(self)

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{name}={value!r}' for name, value in self._changes.items())})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules.from_dict, (self._changes,)


# A server reads the same few rules from every request.
@lru_cache(256)
def _compile(rules: Rules) -> RuleSet:
    record = new(RuleSet)
    for name, option in OPTIONS.items():
        value = getattr(rules, name)
        number = option.low - 1 if value is None else value
        setattr(record, name, option.words.index(value) if option.words else number)
    return record


RulesLike: TypeAlias = Rules | str | Mapping[str, Any] | os.PathLike[str]


def as_rules(source: RulesLike, settings: Iterable[str] = ()) -> Rules:
    """Rules from whatever names them, with each `option=value` of `settings` applied."""
    rules = _read_file(Path(source)) if _is_file(source) else Rules.from_dict(source)  # type: ignore[arg-type]
    changes = dict(map(read_setting, settings))
    return rules.replace(**changes) if changes else rules


def _is_file(source: object) -> bool:
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    if plain_word(source) in PRESETS:
        return False
    return bool(re.search(r"[./\\]", source)) or os.path.isfile(source)  # noqa: PTH113


def _read_file(path: Path) -> Rules:
    file = read_toml(path, RulesError, 'threshold = 51, raising = "all" or teams = true')
    try:
        for key in [key for key in file.values if plain_word(key) == "format"]:
            if (version := file.values.pop(key)) != FILE_FORMAT:
                reason = f"format {quote(version)} is unknown; write format = {FILE_FORMAT}"
                raise OptionError(reason, "format")
        return Rules.from_dict(file.values)
    except RulesError as error:
        raise RulesError(f"{file.place(getattr(error, 'option', None))}: {error}") from None
