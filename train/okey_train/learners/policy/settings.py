"""The keys that the sections `[ppo]` and `[dmc]` of a config share."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from okey_agents.nets.policy import MOST_LAYERS
from okey_train.settings import Count, EncodingVersion, Positive, Settings, Share, Weight

SMALLEST_MINIBATCH = 2  # since advantages are divided by their spread

Width = Annotated[int, Field(ge=1, le=16_384)]
Layers = Annotated[int, Field(ge=1, le=MOST_LAYERS)]


class PolicySettings(Settings):
    actions: Literal["planned", "atomic"] = Field(
        default="planned", description="as in the environments"
    )
    hints: bool = Field(default=True, description="as in the environments")
    encoding: EncodingVersion = Field(default=2, description="1 if the config names another `net`")
    reward: Literal["edge", "points", "win"] = Field(
        default="edge", description="as in the environments"
    )
    episode: Literal["hand", "match"] = Field(default="hand", description="as in the environments")
    shaping: Weight = Field(default=2.0, description="as in the environments")
    net: str = Field(
        default="tiles", description="`tiles`, `candidates`, `flat`, `sequence` or `module:Class`"
    )
    width: Width = Field(default=32, description="of a built-in net's hidden layers")
    layers: Layers = Field(default=1, description="their number; 2 for the other built-in nets")
    net_options: dict[str, bool | int | float | str | list[int]] = Field(
        default={}, description="further keyword arguments for the net"
    )
    tables: Annotated[int, Field(ge=1, le=65_536)] = Field(
        default=256, description="tables in each process"
    )
    horizon: Annotated[int, Field(ge=16, le=4096)] = Field(
        default=64, description="actions at each table in one step"
    )
    epochs: Count = Field(default=1, description="passes over a step's decisions")
    minibatches: Count = Field(default=16, description="gradient steps in each pass")
    learning_rate: Positive = Field(default=8e-3, description="SOAP's, at the start")
    final_learning_rate: Weight = Field(default=5e-5, description="at the end; it falls linearly")
    guess_weight: Weight = Field(
        default=1.0, description="for `tiles` without hints: the weight of guessing them"
    )
    weight_decay: Share = Field(default=0.0, description="as in AdamW")
    discount: Share = Field(default=1.0, description="from a seat's decision to its next")
    max_grad_norm: Positive = Field(default=1.0, description="longer gradients are cut to this")

    @model_validator(mode="wrap")
    @classmethod
    def _with_defaults_for_its_net(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        """`tiles` reads only encoding 2, so `candidates` takes its place on encoding 1."""
        if not isinstance(given, dict):
            return validate(given)
        net = given.get("net", "tiles")
        net = "candidates" if net == "tiles" and given.get("encoding") == 1 else net
        defaults = {} if net == "tiles" else {"encoding": 1, "layers": 2}
        settings = validate(defaults | given | {"net": net})
        # A resume and a start must be able to tell what was stated from what only follows.
        settings.model_fields_set.intersection_update(given)
        return settings

    @model_validator(mode="after")
    def _minibatches_can_be_filled(self) -> Self:
        if (actions := self.tables * self.horizon) < SMALLEST_MINIBATCH * self.minibatches:
            raise ValueError(
                f"a step's {actions:,} actions are too few for {self.minibatches} minibatches: "
                'raise "tables" or "horizon"'
            )
        return self

    def scheduled(self, name: str, progress: float) -> float:
        """A setting that goes linearly to its `final_` one."""
        return float(
            (1 - progress) * getattr(self, name) + progress * getattr(self, f"final_{name}")
        )

    def of_the_environment(self) -> dict[str, Any]:
        guesses = self.net == "tiles" and self.guess_weight > 0
        options = self.model_dump(include={"actions", "encoding", "reward", "episode", "shaping"})
        return options | {"hints": self.hints or guesses}
