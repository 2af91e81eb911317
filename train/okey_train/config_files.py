"""Configs as TOML: finding, reading and writing them, with errors that name the line."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, get_origin

import tomli_w
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from okey_env.errors import OkeyError
from okey_env.options import OPTIONS, plain_word
from okey_env.toml_files import read_toml
from okey_env.words import did_you_mean, either, quote
from okey_train.config import Config, config_type
from okey_train.learners import LEARNERS

Place = tuple[str, ...]


class ConfigError(OkeyError):
    """A config that cannot be read, or has an unknown key or a bad value."""

    def __init__(self, message: str, place: Place = ()) -> None:
        super().__init__(message)
        self.place = place


def shipped_configs() -> dict[str, Path]:
    root = Path(__file__).parents[1]
    folder = root / "okey_configs" if (root / "okey_configs").is_dir() else root.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def read_config(source: str | os.PathLike[str]) -> Config:
    """A TOML file, or the name of a shipped config."""
    file = read_toml(_find(os.fspath(source)), ConfigError, 'minutes = 2.5 or rules = "team"')
    try:
        return _whole(config_of(_folded(file.values, config_type())))
    except ConfigError as error:
        raise ConfigError(f"{file.place(*error.place)}: {error}") from None


def _whole(config: Config) -> Config:
    """A file that would quietly train something other than what it describes is refused."""
    if not config.model_fields_set:
        raise ConfigError('the file has no keys; the least is one such as rules = "classic"')
    for name in config.model_fields_set & (LEARNERS.keys() - {config.learner}):
        advice = f'write learner = "{name}" above the first section, or remove [{name}]'
        raise ConfigError(
            f'[{name}] is unused, as the learner is "{config.learner}"; {advice}', (name,)
        )
    return config


def config_of(options: Mapping[str, Any]) -> Config:
    try:
        return config_type().model_validate(options)
    except ValidationError as errors:
        raise _explained(errors.errors()[0]) from None


def changed(config: Config, **changes: Any) -> Config:
    """With the changes that are not None. `minutes` and `steps` replace each other."""
    given = {key: value for key, value in changes.items() if value is not None}
    lengths = {"minutes": None, "steps": None} if given.keys() & {"minutes", "steps"} else {}
    return config_of(config.model_dump(exclude_none=True) | lengths | given)


def config_text(config: Config) -> str:
    return tomli_w.dumps(config.to_dict())


def _find(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    shipped = shipped_configs()
    if path := shipped.get(name.strip().lower().removesuffix(".toml")):
        return path
    hint = did_you_mean(name, shipped) or f"; the names are {', '.join(shipped)}"
    raise ConfigError(f"{name} is neither a config file nor the name of a shipped config{hint}")


def _sections(model: type[BaseModel]) -> dict[str, type[BaseModel]]:
    defaults = {name: field.default for name, field in model.model_fields.items()}
    return {name: type(value) for name, value in defaults.items() if isinstance(value, BaseModel)}


def _folded(options: dict[str, Any], model: type[BaseModel], place: Place = ()) -> dict[str, Any]:
    """With keys and fixed words in any letter case, and with hyphens for underscores."""
    folded: dict[str, Any] = {}
    for key, value in options.items():
        name = plain_word(key)
        if name in folded:
            raise ConfigError(f"{quote(name)} is given twice", (*place, name))
        section = _sections(model).get(name) if isinstance(value, dict) else None
        if (
            name in model.model_fields
            and get_origin(model.model_fields[name].annotation) is Literal
        ):
            value = plain_word(value) if isinstance(value, str) else value
        folded[name] = _folded(value, section, (*place, name)) if section else value
    return folded


def _explained(error: ErrorDetails) -> ConfigError:
    place = tuple(part for part in error["loc"] if isinstance(part, str))
    if error["type"] == "extra_forbidden":
        return ConfigError(f"unknown key {quote(place[-1])}{_suggestion(place)}", place)
    if error["type"] == "value_error":
        cause = error["ctx"]["error"]
        option = getattr(cause, "option", None)
        return ConfigError(str(cause), (*place, option) if option else place)
    wanted = error["msg"].removeprefix("Input ")
    if error["type"] == "model_type":
        wanted = f"should be a section, [{place[-1]}]"
    return ConfigError(f"{quote(place[-1])} {wanted}, not {quote(error['input'])}", place)


def _suggestion(place: Place) -> str:
    key, top = place[-1], config_type()
    homes = {"above the first section": top} | {
        f"under [{name}]": section for name, section in _sections(top).items()
    }
    if found := [where for where, home in homes.items() if key in home.model_fields]:
        return f" here; it belongs {either(found)}"
    if key in OPTIONS:
        return " here; it belongs under [rules]"
    keys = homes.get(f"under [{place[0]}]", top).model_fields
    return did_you_mean(key, keys) or f"; the keys here are {', '.join(keys)}"
