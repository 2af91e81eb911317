"""Configs as TOML: finding, reading and writing them, with errors that name the line."""

import os
import warnings
from collections.abc import Iterable, Mapping
from inspect import isabstract
from pathlib import Path
from typing import Any, Literal, get_origin

import tomli_w
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.spec import imported
from okey_env.errors import OkeyError
from okey_env.formats.toml_files import parse_toml, read_toml
from okey_env.options import OPTIONS, plain_word
from okey_env.tasks import task_named
from okey_env.words import did_you_mean, either, quote
from okey_train.config import LENGTHS, OWN_SECTION, Config, config_type
from okey_train.learners import LEARNERS
from okey_train.learners.base import Learner
from okey_train.settings import Settings

Place = tuple[str, ...]

# The keys that `[ppo]` has lost, with the defaults that older runs have stored.
_RETIRED = {"critic_width": 64, "critic_planes": ["nearness", "seats", "turn", "openings"]}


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
        return _checked_file(config_of(_migrated(_folded(file.values, config_type()), source)))
    except ConfigError as error:
        raise ConfigError(f"{file.place(*error.place)}: {error}") from None


def _migrated(options: dict[str, Any], source: object) -> dict[str, Any]:
    """Without the keys of the central critic that PPO had before release 0.3."""
    for key, default in _RETIRED.items() if isinstance(options.get("ppo"), dict) else ():
        if options["ppo"].pop(key, default) != default:
            warnings.warn(f"{source}: PPO no longer has a use for {quote(key)}", stacklevel=1)
    return options


def resuming(config: Config, stored: Config) -> Config:
    """What the config leaves open stays as the run began, though the defaults may have changed."""
    if config.task and config.task != stored.task:
        raise ConfigError(
            f"cannot resume on the task {config.task}: the run began on {stored.task or 'none'}"
        )
    stated, options = _stated(config), stored.model_dump(exclude_none=True)
    options |= dict.fromkeys(LENGTHS) if stated.keys() & LENGTHS else {}
    for key, value in stated.items():
        options[key] = options[key] | value if key in _sections(config_type()) else value
    return config_of(options)


def starting(config: Config, start: Checkpoint) -> Config:
    """What the config leaves open about its net is as in the checkpoint that it starts from."""
    stated, section = _stated(config), config.learner_section
    taken = learner_of(config)[0].settings_of(start)
    if config.task:
        task_named(config.task).check(taken, f"the net of {config.start_from}")
    return config_of(stated | {section: taken | stated.get(section, {})}) if taken else config


def for_resuming(source: str) -> Config:
    """A config, less what the command line may have set when the run began.

    A shipped one may have changed since then, so only its learner, task and rules count.
    """
    stated = _stated(read_config(source))
    kept = {"learner", "task", "rules"}
    if _find(source).resolve() not in map(Path.resolve, shipped_configs().values()):
        kept = stated.keys() - {*LENGTHS, "seed", "start_from"}
    return config_of({key: stated[key] for key in stated.keys() & kept})


def _stated(config: Config) -> dict[str, Any]:
    return config.model_dump(exclude_unset=True, exclude_none=True)


def _checked_file(config: Config) -> Config:
    """A file that would quietly train something other than what it describes is refused."""
    if not config.model_fields_set:
        raise ConfigError('the file has no keys; the least is one such as rules = "classic"')
    for name in config.model_fields_set & config.unused_sections:
        learner = name if name in LEARNERS else "module:Class"
        advice = f'write learner = "{learner}" above the first section, or remove [{name}]'
        raise ConfigError(
            f'[{name}] is unused, as the learner is "{config.learner}"; {advice}', (name,)
        )
    return config


def config_of(options: Mapping[str, Any]) -> Config:
    try:
        return config_type().model_validate(options)
    except ValidationError as errors:
        raise _explained(errors.errors()[0], config_type()) from None


def changed(config: Config, **changes: Any) -> Config:
    """With the changes that are not None. One kind of length replaces another."""
    given = {key: value for key, value in changes.items() if value is not None}
    lengths = dict.fromkeys(LENGTHS) if given.keys() & LENGTHS else {}
    return config_of(_stated(config) | lengths | given)


def on_task(config: Config, task: str | None) -> Config:
    """With a command line's task, if any, in the place of the config's own task and rules."""
    if task is None:
        return config
    stated = _stated(config)
    stated.pop("rules", None)
    return config_of(stated | {"task": task})


def split_settings(settings: Iterable[str]) -> tuple[list[str], list[str]]:
    """A command line's `name=value`s: the rule options, and the config's keys, which are dotted."""
    rule_options, keys = [], []
    for setting in settings:
        section, dot, _ = setting.partition("=")[0].partition(".")
        if dot and plain_word(section) != "rules":
            keys.append(setting)
        elif homes := _homes_of(plain_word(section)):
            raise ConfigError(f"--set {setting}: a config's key needs its section: {either(homes)}")
        else:
            rule_options.append(setting.removeprefix(f"{section}.") if dot else setting)
    return rule_options, keys


def _homes_of(key: str) -> list[str]:
    sections = {} if key in OPTIONS else _sections(config_type())
    return [f"{name}.{key}" for name, section in sections.items() if key in section.model_fields]


def with_keys(config: Config, settings: Iterable[str]) -> Config:
    """With each `section.key=value`."""
    options, typed = _stated(config), {}
    for setting in settings:
        name, equals, text = setting.partition("=")
        if not equals:
            raise ConfigError(f"{quote(setting)} must be written key=value, such as ppo.width=64")
        section, *keys = name.split(".")
        typed[_put(options, config, plain_word(section), keys, text.strip())[:2]] = setting
    try:
        return config_of(_folded(options, config_type()))
    except ConfigError as error:
        culprit = typed.get(error.place[:2])
        raise ConfigError(f"--set {culprit}: {error}" if culprit else str(error)) from None


def _put(
    options: dict[str, Any], config: Config, section: str, keys: list[str], text: str
) -> Place:
    sections = {*_sections(config_type()), OWN_SECTION} - config.unused_sections
    if section not in sections:
        hint = (
            did_you_mean(section, sections) or f"; its sections are {', '.join(sorted(sections))}"
        )
        raise ConfigError(
            f'--set: a config for the learner "{config.learner}" has no [{section}]{hint}'
        )
    first = keys[0].strip() if section == OWN_SECTION else plain_word(keys[0])
    place, home = (section, first, *(key.strip() for key in keys[1:])), options
    present: Any = config.model_dump()
    for key in place[:-1]:
        home, present = home.setdefault(key, {}), present.get(key, {})
        if not isinstance(home, dict) or not isinstance(present, dict):
            raise ConfigError(f"--set {'.'.join(place)}: {quote(key)} has no keys of its own")
    try:
        (value,) = parse_toml(f"value = {text}").values()
    except (ValueError, RecursionError):
        # A shell takes the quotes off text.
        value = text
    keeps_text = isinstance(present.get(place[-1]), str) and not isinstance(value, str)
    home[place[-1]] = text if keeps_text else value
    return place


def learner_of(config: Config) -> tuple[type[Learner], Settings]:
    """The learner's class and its settings. Only this imports a `module:Class`."""
    if config.learner in LEARNERS:
        return LEARNERS[config.learner], getattr(config, config.learner)
    try:
        learner = imported(*config.learner.split(":"))
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ConfigError(f"cannot import the learner {config.learner}: {cause}") from error
    if not (isinstance(learner, type) and issubclass(learner, Learner)) or isabstract(learner):
        raise ConfigError(
            f"the learner {config.learner} must be a subclass of okey_train.Learner with update()"
        )
    try:
        return learner, learner.settings_type.model_validate(config.learner_options)
    except ValidationError as errors:
        fault = _explained(errors.errors()[0], learner.settings_type)
        raise ConfigError(f"[{OWN_SECTION}] of {config.learner}: {fault}") from None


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


def _explained(error: ErrorDetails, top: type[BaseModel]) -> ConfigError:
    place = tuple(part for part in error["loc"] if isinstance(part, str))
    if error["type"] == "extra_forbidden":
        return ConfigError(f"unknown key {quote(place[-1])}{_suggestion(place, top)}", place)
    if error["type"] == "value_error":
        cause = error["ctx"]["error"]
        option = getattr(cause, "option", None)
        return ConfigError(str(cause), (*place, *str(option).split(".")) if option else place)
    if error["type"] == "missing":
        return ConfigError(f"{quote(place[-1])} is needed", place)
    wanted = error["msg"].removeprefix("Input ")
    if error["type"] == "model_type":
        wanted = f"should be a section, [{place[-1]}]"
    return ConfigError(f"{quote(place[-1])} {wanted}, not {quote(error['input'])}", place)


def _suggestion(place: Place, top: type[BaseModel]) -> str:
    key = place[-1]
    homes = {"above the first section": top} | {
        f"under [{name}]": section for name, section in _sections(top).items()
    }
    if found := [where for where, home in homes.items() if key in home.model_fields]:
        return f" here; it belongs {either(found)}"
    if key in OPTIONS:
        return " here; it belongs under [rules]"
    keys = homes.get(f"under [{place[0]}]", top).model_fields
    return did_you_mean(key, keys) or f"; the keys here are {', '.join(keys)}"
