"""What the training loop asks of a learner."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import torch

from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.loading import load_checkpoint
from okey_agents.protocol import Agent
from okey_env.errors import OkeyError
from okey_env.rules import Rules
from okey_eval.process_group import ProcessGroup
from okey_train.league import League
from okey_train.settings import Settings

_LARGEST_WEIGHT = 1e4
_DIVERGED = "training has diverged: try a lower learning rate. The run's last save stands"


@dataclass(frozen=True)
class Setup:
    """`seed` is for deals and exploration. It differs between processes, and after a resume.

    Torch's own generator is seeded alike in every process while a learner is built.
    `start` holds the weights to begin from, which the learner checks and loads itself.
    """

    rules: Rules
    seed: int
    group: ProcessGroup
    league: League
    start: Checkpoint | None = None


class Update(NamedTuple):
    """What one step learned from in this process, and its curves, such as `loss/value`."""

    decisions: int
    metrics: dict[str, float]


class Learner(ABC):
    """`net` holds all that is trained. It and `optimizer` are saved, and restored on a resume.

    Building a learner should compile its kernels, since the clock starts afterwards.
    """

    settings_type: ClassVar[type[Settings]]
    net: torch.nn.Module
    optimizer: torch.optim.Optimizer

    def __init__(self, settings: Any, setup: Setup) -> None:
        self.setup = setup

    @abstractmethod
    def update(self, progress: float) -> Update:
        """Play and learn for one step. `progress` goes from 0 to 1 over the run.

        Every process must call `descend` equally often.
        """

    @abstractmethod
    def checkpoint(self) -> Checkpoint:
        """A copy of the weights that an agent needs."""

    def agent(self, checkpoint: Checkpoint) -> Agent:
        """The agent of one of this learner's checkpoints."""
        return load_checkpoint(checkpoint, self.setup.rules, self.setup.seed)

    def descend(self, loss: torch.Tensor, rate: float, max_norm: float = float("inf")) -> None:
        """One step of the optimiser, on the mean gradient of all processes."""
        self.optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        parameters = [each for group in self.optimizer.param_groups for each in group["params"]]
        self.setup.group.average_gradients(parameters)
        if not torch.nn.utils.clip_grad_norm_(parameters, max_norm, foreach=True).isfinite():
            raise OkeyError(_DIVERGED)
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.step()

    def check_weights(self) -> None:
        """Before they play or are saved: a finite gradient can still make a net overflow."""
        if not all((each.abs() < _LARGEST_WEIGHT).all() for each in self.net.parameters()):
            raise OkeyError(_DIVERGED)
