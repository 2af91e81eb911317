"""A run's config: its keys, and their defaults."""

import re
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PlainSerializer,
    PlainValidator,
    create_model,
    field_validator,
    model_validator,
)

from okey_env.options import plain_word
from okey_env.rules import Rules, as_rules
from okey_env.tasks import TaskError, task_named
from okey_env.words import did_you_mean, either, quote
from okey_train.league import LeagueSettings
from okey_train.learners import LEARNERS
from okey_train.settings import Count, Positive, Settings

DEFAULT_MINUTES = 3.0
LENGTHS = ("minutes", "steps", "decisions")
OWN_SECTION = "learner_options"

RulesField = Annotated[
    Rules, PlainValidator(lambda source: as_rules(source)), PlainSerializer(Rules.to_dict)
]


class SelectSettings(Settings):
    opponent: str = Field(
        default="medium", description="the agent that checkpoints are measured against"
    )
    times: Count = Field(default=10, description="how often in a run, at even intervals")
    hands: Count = Field(default=4000, description="hands for each, on the same deals")
    final_hands: Count = Field(
        default=20_000, description="new hands on which the last weights meet the best earlier ones"
    )


class Config(Settings):
    format: Literal[1] = Field(default=1, description="the version of this file's format")
    task: Annotated[str, PlainValidator(lambda name: task_named(name).name)] | None = Field(
        default=None, description="a task of the benchmark"
    )
    rules: RulesField = Field(
        default=Rules.preset("classic"), description="a preset, a rule file, or a table of options"
    )
    learner: str = Field(
        default="ppo", description="which learner, and so which section, is used; or `module:Class`"
    )
    start_from: str | None = Field(
        default=None, description="a checkpoint, a run's folder, or a shipped net like `champion`"
    )
    seed: int = Field(
        default=0, description="fixes the first weights, the deals and the exploration"
    )
    minutes: Positive | None = Field(
        default=None, description="how long to train; 3 if no other length is set"
    )
    steps: Count | None = Field(default=None, description="or how many steps, for a repeatable run")
    decisions: Count | None = Field(default=None, description="or how many decisions with a choice")
    threads: Annotated[int, Field(ge=1, le=1024)] = Field(
        default=1, description="threads of a process"
    )
    save_seconds: Positive = Field(
        default=30.0, description="seconds between two saves for `--resume`"
    )
    select: SelectSettings = SelectSettings()
    league: LeagueSettings = LeagueSettings()
    learner_options: dict[str, Any] = Field(
        default={}, description="the section of a `module:Class` learner"
    )

    @field_validator("learner")
    @classmethod
    def _known_learner(cls, name: str) -> str:
        if re.fullmatch(r"\w[\w.]*:\w+", name.strip()):
            return name.strip()
        if plain_word(name) not in LEARNERS:
            choices, hint = either([*LEARNERS, "module:Class"]), did_you_mean(name, LEARNERS)
            raise ValueError(f"the learner must be {choices}, not {quote(name)}{hint}")
        return plain_word(name)

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        if len(given := [quote(key) for key in LENGTHS if getattr(self, key)]) > 1:
            raise ValueError(f"give {either(given[:2])}, not both")
        return self

    @model_validator(mode="wrap")
    @classmethod
    def _with_what_its_task_fixes(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        """The rules, and those keys of the learner's section that are named as its options."""
        stated = validate(given)
        if stated.task is None or not isinstance(given, dict):
            return stated
        task, name = task_named(stated.task), stated.learner_section
        task.check(stated.model_dump(include={"rules"}, exclude_unset=True))
        filled: dict[str, Any] = {"rules": task.rules}
        if isinstance(section := getattr(stated, name), Settings):
            try:
                task.check(said := section.model_dump(exclude_unset=True))
            except TaskError as error:
                raise TaskError(str(error), f"{name}.{error.option}") from None
            fixed = task.options.keys() & type(section).model_fields
            filled[name] = type(section)(**said | {key: task.options[key] for key in fixed})
            filled[name].model_fields_set.intersection_update(said)
        # What only follows from the task does not count as stated, so another may take its place.
        config = stated.model_copy(update=filled)
        config.model_fields_set.intersection_update(given)
        return config

    @property
    def learner_section(self) -> str:
        return self.learner if self.learner in LEARNERS else OWN_SECTION

    @property
    def unused_sections(self) -> set[str]:
        return {*LEARNERS, OWN_SECTION} - {self.learner_section}

    def progress(self, steps: int, decisions: int, seconds: float) -> float:
        if self.steps:
            return min(steps / self.steps, 1)
        if self.decisions:
            return min(decisions / self.decisions, 1)
        return min(seconds / 60 / (self.minutes or DEFAULT_MINUTES), 1)

    def to_dict(self) -> dict[str, Any]:
        """Every key that has a value, but for the sections of other learners."""
        return self.model_dump(exclude_none=True, exclude=self.unused_sections)

    def flat(self) -> dict[str, object]:
        """The same, with a section's keys by their dotted names."""
        flat: dict[str, object] = {}
        for key, value in self.to_dict().items():
            is_section = isinstance(value, dict)
            flat |= {f"{key}.{name}": value[name] for name in value} if is_section else {key: value}
        return flat


@cache
def config_type() -> type[Config]:
    """Config, with a section for each learner."""
    sections: dict[str, Any] = {
        name: (learner.settings_type, learner.settings_type()) for name, learner in LEARNERS.items()
    }
    return create_model("Config", __base__=Config, **sections)
