"""The `[ppo]` section of a config."""

from typing import Annotated, Literal

from pydantic import Field

from okey_agents.nets.policy import MOST_LAYERS
from okey_train.settings import Count, EncodingVersion, Positive, Settings, Share, Weight

Width = Annotated[int, Field(ge=1, le=16_384)]
Layers = Annotated[int, Field(ge=1, le=MOST_LAYERS)]


class PPOSettings(Settings):
    actions: Literal["planned", "atomic"] = Field(
        default="planned", description="as in the environments"
    )
    hints: bool = Field(default=True, description="as in the environments")
    encoding: EncodingVersion = Field(default=1, description="as in the environments")
    reward: Literal["edge", "points", "win"] = Field(
        default="edge", description="as in the environments"
    )
    episode: Literal["hand", "match"] = Field(default="hand", description="as in the environments")
    shaping: Weight = Field(default=2.0, description="as in the environments")
    net: str = Field(
        default="candidates", description="`candidates`, `flat`, `sequence` or `module:Class`"
    )
    width: Width = Field(default=32, description="of a built-in net's hidden layers")
    layers: Layers = Field(default=2, description="their number")
    net_options: dict[str, bool | int | float | str | list[int]] = Field(
        default={}, description="further keyword arguments for the net"
    )
    critic_width: Width = Field(default=64, description="of the critic's two hidden layers")
    critic_planes: list[str] = Field(
        default=["nearness", "seats", "turn", "openings"],
        min_length=1,
        description="the planes of `state()` that the critic sees, besides the rack's hints",
    )
    tables: Annotated[int, Field(ge=1, le=65_536)] = Field(
        default=256, description="tables in each process"
    )
    horizon: Annotated[int, Field(ge=16, le=4096)] = Field(
        default=64, description="actions at each table in one step"
    )
    epochs: Count = Field(default=1, description="passes over a step's decisions")
    minibatches: Count = Field(default=16, description="gradient steps in each pass")
    learning_rate: Positive = Field(default=4e-3, description="Adam's, at the start")
    final_learning_rate: Weight = Field(default=5e-5, description="at the end; it falls linearly")
    entropy: Weight = Field(default=0.02, description="the weight of the entropy bonus at first")
    final_entropy: Weight = Field(default=0.002, description="and at the end")
    discount: Share = Field(default=1.0, description="from a seat's decision to its next")
    gae_lambda: Share = Field(default=0.4, description="lower trusts the critic more")
    clip: Positive = Field(default=0.2, description="how far a probability may move in a step")
    value_weight: Weight = Field(default=1.0, description="the weight of the critic's loss")
    max_grad_norm: Positive = Field(default=1.0, description="longer gradients are cut to this")
