"""All that a resume needs, in one file, so that its parts always belong together."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import torch

from okey_agents.nets import value
from okey_agents.nets.checkpoint import Checkpoint, CheckpointError, Tensors, pack, unpack
from okey_agents.nets.torch_nets import as_numpy
from okey_env.release import VERSION
from okey_train.config import Config
from okey_train.learners.base import Learner


class Measured(NamedTuple):
    """A checkpoint's edge on the deals that are kept for choosing among them."""

    step: int
    decisions: int
    seconds: float
    edge: float
    low: float
    high: float


@dataclass
class RunStatus:
    """How far a run has come. `seconds` leaves out starting up and compiling."""

    step: int = 0
    decisions: int = 0
    seconds: float = 0.0
    measuring_seconds: float = 0.0
    curve: list[Measured] = field(default_factory=list)
    best: Measured | None = None
    is_settled: bool = False

    def progress(self, config: Config) -> float:
        return config.progress(self.step, self.decisions, self.seconds)


def pack_state(status: RunStatus, learner: Learner) -> bytes:
    tensors = {f"net/{name}": as_numpy(each) for name, each in learner.net.state_dict().items()}
    for index, weights in enumerate(learner.setup.league.past):
        tensors |= {f"past.{index:06}/{name}": tensor for name, tensor in weights.items()}
    header: dict[str, Any] = {"standing": asdict(status), "okey_version": VERSION}
    header["optimizer"] = _as_json(learner.optimizer.state_dict(), tensors)
    if learner.setup.start:
        own = learner.checkpoint()
        header["start"] = {"kind": own.kind, "encoding": own.input_version, "net": own.net}
        tensors |= {f"start/{name}": tensor for name, tensor in own.weights.items()}
    return pack(header, tensors)


def _as_json(value: Any, tensors: Tensors) -> Any:
    """An optimiser's state may nest in any way. Its tensors are moved out, and named instead."""
    if isinstance(value, torch.Tensor):
        tensors[f"optimizer/{len(tensors)}"] = as_numpy(value)
        return {"tensor": str(len(tensors) - 1)}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {"items": [[key, _as_json(each, tensors)] for key, each in value.items()]}
    return [_as_json(each, tensors) for each in value] if isinstance(value, list | tuple) else value


def _from_json(value: Any, tensors: dict[str, torch.Tensor]) -> Any:
    if isinstance(value, list):
        return [_from_json(each, tensors) for each in value]
    if not isinstance(value, dict):
        return value
    if "tensor" in value:
        return tensors[value["tensor"]]
    return {key: _from_json(each, tensors) for key, each in value["items"]}


class State:
    def __init__(self, content: bytes, source: object) -> None:
        header, tensors = unpack(content, source)
        if "standing" not in header:
            raise CheckpointError(f"{source} is not the state of a run")
        saved = RunStatus(**header["standing"])
        curve, best = [Measured(*row) for row in saved.curve], saved.best
        self.status = replace(saved, curve=curve, best=Measured(*best) if best else None)
        self._source, self._start = source, header.get("start")
        self._optimizer = header.get("optimizer")
        self._groups: dict[str, Tensors] = defaultdict(dict)
        for key, tensor in sorted(tensors.items()):
            group, _, name = key.partition("/")
            self._groups[group][name] = tensor

    @property
    def past_selves(self) -> list[Tensors]:
        return [weights for group, weights in self._groups.items() if group.startswith("past.")]

    def start(self, config: Config) -> Checkpoint | None:
        """For a run that began from a checkpoint, one of its own with the same shape of net."""
        if self._start:
            kind, version, net = (self._start[key] for key in ("kind", "encoding", "net"))
            return Checkpoint(kind, config.rules, version, net, self._groups["start"])
        if config.start_from is None or config.learner != "td":
            return None
        # The first release stored no shape. Its TD had one version of inputs, and this net first.
        weights = {name[2:]: each for name, each in self._groups["net"].items() if name[:2] == "0."}
        hidden = [len(weights[f"{layer}.bias"]) for layer in range(len(weights) // 2 - 1)]
        return Checkpoint(value.KIND, config.rules, 1, {"hidden": hidden}, weights)

    def restore(self, learner: Learner) -> None:
        try:
            self._load_into(learner)
        except (RuntimeError, ValueError) as error:
            raise CheckpointError(f"{self._source} does not fit the net: {error}") from None

    def _load_into(self, learner: Learner) -> None:
        from pytorch_optimizer import SOAP

        weights, optimizer = self._torch("net"), learner.optimizer
        if self._optimizer:
            optimizer.load_state_dict(_from_json(self._optimizer, self._torch("optimizer")))
        elif isinstance(optimizer, SOAP):
            # Before release 0.3 the moments were Adam's, and PPO's critic was another net.
            kept = {name: each for name, each in weights.items() if not name.startswith("critic.")}
            weights = learner.net.state_dict() | kept
        else:
            # Those releases kept a group of tensors for each parameter.
            numbers = [int(name[10:]) for name in self._groups if name.startswith("optimizer.")]
            moments = {number: self._torch(f"optimizer.{number}") for number in numbers}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        learner.net.load_state_dict(weights)

    def _torch(self, group: str) -> dict[str, Any]:
        return {name: torch.tensor(tensor) for name, tensor in self._groups[group].items()}
