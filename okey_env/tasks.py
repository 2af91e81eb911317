"""The benchmark's tasks. A released one never changes: add the next version beside it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from okey_env.errors import OkeyError
from okey_env.rules import Rules, as_rules
from okey_env.words import did_you_mean, fold, quote

Parameters = ParamSpec("Parameters")
Made = TypeVar("Made")


class TaskError(OkeyError):
    """An option that contradicts the task."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


@dataclass(frozen=True)
class Task:
    """What a policy sees and does, and how it is scored. How it is trained is free."""

    name: str
    rules: Rules
    actions: str
    hints: bool
    champion_edge: float  # of champion-2 against medium: the edge that scores 1
    hands: int  # that give a score to within 0.05

    @property
    def options(self) -> dict[str, Any]:
        """The environments' options that it fixes, besides the rules."""
        seen = {"actions": self.actions, "hints": self.hints, "encoding": 2}
        return seen | {"episode": "hand", "reward": "edge"}

    def check(self, given: Mapping[str, Any], whose: str = "") -> None:
        """Refuse rules or options other than its own. `whose` says where they were found."""
        for name, fixed in ({"rules": self.rules} | self.options).items():
            value = given.get(name, fixed)
            value = as_rules(value) if name == "rules" else value
            if isinstance(value, np.ndarray) or value != fixed:
                own, other = (repr(v) if name == "rules" else quote(v) for v in (fixed, value))
                clash = f"and {whose} has {other}" if whose else f"so it cannot be {other}"
                raise TaskError(f"the task {self.name} fixes {name} as {own}, {clash}", name)


_CLASSIC, _101 = Rules.preset("classic"), Rules.preset("101")
# The last two columns come from `python scripts/measure.py task_units task_spreads`.
_TASKS = {
    task.name: task
    for task in (
        Task("classic-v1", _CLASSIC, "planned", True, 0.110, 56_000),
        Task("classic-raw-v1", _CLASSIC, "planned", False, 0.110, 56_000),
        Task("101-v1", _101, "planned", True, 24.0, 26_000),
        Task("101-raw-v1", _101, "atomic", False, 24.0, 26_000),
        Task("team101-v1", Rules.preset("team101"), "planned", True, 85.4, 9_000),
        Task("duel101-v1", _101.replace(players=2), "planned", True, 88.4, 5_500),
    )
}
TASKS = tuple(_TASKS)


def task_named(name: object) -> Task:
    word = fold(name).strip().replace("_", "-") if isinstance(name, str) else ""
    if word not in _TASKS:
        hint = did_you_mean(name, TASKS) or f"; the tasks are {', '.join(TASKS)}"
        raise OkeyError(f"unknown task {quote(name)}{hint}")
    return _TASKS[word]


def takes_task(make: Callable[Parameters, Made]) -> Callable[Parameters, Made]:
    """If it is called with a `task`, that gives the rules and options which the caller left out.

    Inside `make` it would be too late to tell a default from a value that contradicts the task.
    """
    parameters = inspect.signature(make).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())

    @wraps(make)
    def with_task(*places: Any, **named: Any) -> Made:
        if named.get("task") is not None:
            task = task_named(named["task"])
            task.check(given := dict(zip(parameters, places, strict=False)) | named)
            named["task"] = task.name
            for name, value in ({"rules": task.rules} | task.options).items():
                if name not in given and (takes_any or name in parameters):
                    named[name] = value
        return make(*places, **named)

    return with_task
