"""What the training loop asks of a learner."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import torch

from okey_agents.nets import policy
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.torch_nets import (
    is_lazy,
    load_weights,
    try_out,
    twin_of,
    uncompiled,
    weights_of,
)
from okey_agents.protocol import Agent
from okey_agents.spec import net_agent
from okey_env.encoding import Encoding
from okey_env.errors import OkeyError
from okey_env.rules import Rules
from okey_env.tasks import Task
from okey_eval.process_group import ProcessGroup
from okey_train.league import League, SelfPlayEnv
from okey_train.settings import Settings

_LARGEST_WEIGHT = 1e4
# A larger one would overflow in the optimiser, before the check of the weights.
_LARGEST_RATE = 1e30
_DIVERGED = "training has diverged: try a lower learning rate. The run's last save stands"


@dataclass(frozen=True)
class Setup:
    """`seed` is for deals and exploration. It differs between processes, and after a resume.

    Torch's own generator is seeded alike in every process while a learner is built.
    `start` holds the weights to begin from.
    """

    rules: Rules
    seed: int
    group: ProcessGroup
    league: League
    start: Checkpoint | None = None
    task: Task | None = None


class Update(NamedTuple):
    """What one step learned from in this process, and its curves, such as `loss/value`."""

    decisions: int
    metrics: dict[str, float]


def soap(net: torch.nn.Module, weight_decay: float) -> torch.optim.Optimizer:
    """Adam in the eigenvectors of each matrix's gradient covariances (Vyas and others, 2024).

    For nets as small as ours a step costs a few milliseconds, and teaches far more than Adam's.
    """
    from pytorch_optimizer import SOAP  # It takes seconds, which a refused config should not wait.

    optimizer: torch.optim.Optimizer = SOAP(
        net.parameters(),
        betas=(0.9, 0.99),
        weight_decay=weight_decay,
        precondition_frequency=10,
        max_precondition_dim=512,
        eps=1e-7,
    )
    return optimizer


class Learner(ABC):
    """`net` holds all that is trained. It and `optimizer` are saved, and restored on a resume.

    Building a learner should compile its kernels, since the clock starts afterwards.
    """

    settings_type: ClassVar[type[Settings]] = Settings
    # If not, the run's agent is the checkpoint with the best measured edge.
    keeps_last: ClassVar[bool] = False
    net: torch.nn.Module
    optimizer: torch.optim.Optimizer
    encoding: Encoding  # which `net` reads, unless the learner makes its own checkpoints

    def __init__(self, settings: Any, setup: Setup) -> None:
        self.settings, self.setup = settings, setup
        self.rules, self.device = setup.rules, setup.group.device

    @classmethod
    def default_rules(cls, settings: Any) -> Rules | None:
        """The rules for `okey train`, where neither the config nor the command line names any."""
        return None

    @classmethod
    def settings_of(cls, start: Checkpoint) -> dict[str, Any]:
        """Those that a new run takes from the net that it starts from, unless it states others."""
        return {}

    def self_play(self, tables: int, **options: Any) -> SelfPlayEnv:
        """A `BatchEnv` of this run's rules, task and deals, where the league has its own seats."""
        if task := self.setup.task:
            task.check(options)
            options |= task.options
        env = SelfPlayEnv(self.setup.league, tables, self.setup.seed, **options)
        self.encoding = env.encoding
        return env

    @abstractmethod
    def update(self, progress: float) -> tuple[int, Mapping[str, float]]:
        """Play and learn for one step. `progress` goes from 0 to 1 over the run.

        It returns the fields of an `Update`. Every process must call `descend` equally often.
        """

    def checkpoint(self) -> Checkpoint:
        """A copy of the weights that an agent needs. By default `net` is a policy net."""
        encoding, net_type = self.encoding, type(uncompiled(self.net))
        shape = {"actions": encoding.actions, "hints": encoding.hints, "options": {}}
        shape["name"] = f"{net_type.__module__}:{net_type.__name__}"
        return Checkpoint(policy.KIND, self.rules, encoding.version, shape, weights_of(self.net))

    def agent(self, checkpoint: Checkpoint) -> Agent:
        """The agent of one of this learner's checkpoints."""
        if checkpoint.kind != policy.KIND:
            return net_agent(checkpoint, self.rules, self.setup.seed)
        twin = twin_of(self.net)
        return policy.load_policy(
            checkpoint, self.rules, self.setup.seed, lambda _: twin, self.device
        )

    def start_from(self, checkpoint: Checkpoint) -> None:
        """Take the weights that the run begins from. A learner may read `setup.start` instead."""
        if type(self).checkpoint is Learner.checkpoint:
            checkpoint.require(policy.KIND, self.rules, [self.encoding.version])
            load_weights(self.net, checkpoint)

    def descend(self, loss: torch.Tensor, rate: float, max_norm: float = float("inf")) -> None:
        """One step of the optimiser, on the mean gradient of all processes.

        `rate` is that of the fastest group of parameters. The others keep their ratios to it.
        """
        self.optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        parameters = [each for group in self.optimizer.param_groups for each in group["params"]]
        if self.setup.group.size > 1:
            _average_gradients(parameters, self.setup.group)
        if not torch.nn.utils.clip_grad_norm_(parameters, max_norm).isfinite():
            raise OkeyError(_DIVERGED)
        groups = self.optimizer.param_groups
        fastest = max(float(group.setdefault("initial_lr", group["lr"])) for group in groups)
        for group in groups:
            group["lr"] = min(float(rate), _LARGEST_RATE) * (
                float(group["initial_lr"]) / fastest if fastest else 1
            )
        self.optimizer.step()

    def check_parts(self) -> None:
        makes_checkpoints = type(self).checkpoint is not Learner.checkpoint
        for part in ("net", "optimizer", *(() if makes_checkpoints else ("encoding",))):
            if not hasattr(self, part):
                raise OkeyError(f"the __init__ of {type(self).__name__} must set self.{part}")
        if is_lazy(self.net) and hasattr(self, "encoding"):
            try_out(uncompiled(self.net), self.encoding)

    def check_task(self, task: Task) -> None:
        """A value net sees no observation, so it takes only the rules of a task with hints."""
        if hasattr(self, "encoding"):
            task.check(self.encoding.options, "the learner's net")
        elif not task.hints and self.checkpoint().kind != policy.KIND:
            raise OkeyError(
                f"the task {task.name} allows no solvers, and a value net's inputs come from them: "
                "train a policy net, or choose a task with hints"
            )

    def check_weights(self) -> None:
        """Before they play or are saved: a finite gradient can still make a net overflow."""
        largest = [each.detach().abs().amax() for each in self.net.parameters() if each.numel()]
        if not torch.stack(largest).amax() < _LARGEST_WEIGHT:
            raise OkeyError(_DIVERGED)


def _average_gradients(parameters: list[torch.Tensor], group: ProcessGroup) -> None:
    trained = [each for each in parameters if each.requires_grad]
    gradients = [torch.zeros_like(each) if each.grad is None else each.grad for each in trained]
    flat = torch.cat([gradient.flatten() for gradient in gradients])
    group.call("all_reduce", flat)
    means = torch.split(flat.div_(group.size), [each.numel() for each in trained])
    for parameter, gradient, mean in zip(trained, gradients, means, strict=True):
        parameter.grad = gradient.copy_(mean.view_as(gradient))
