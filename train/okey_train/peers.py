"""The processes that `torchrun` starts. Alone, every call here costs nothing."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import distributed

from okey_env.errors import OkeyError
from okey_env.words import quote


@dataclass(frozen=True)
class Peers:
    """All processes must make the same calls in the same order."""

    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Only the first process reads and writes the run's folder."""
        return self.rank == 0

    def average_gradients(self, parameters: Iterable[torch.Tensor]) -> None:
        if self.size == 1:
            return
        gradients = []
        for parameter in parameters:
            if parameter.requires_grad:
                if parameter.grad is None:
                    parameter.grad = torch.zeros_like(parameter)
                gradients.append(parameter.grad)
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        distributed.all_reduce(flat)
        means = torch.split(flat.div_(self.size), [gradient.numel() for gradient in gradients])
        for gradient, mean in zip(gradients, means, strict=True):
            gradient.copy_(mean.view_as(gradient))

    def total(self, numbers: Sequence[float]) -> list[float]:
        """Each number, summed over the processes."""
        if self.size == 1:
            return list(numbers)
        sums = torch.tensor(numbers, dtype=torch.float64, device=self.device)
        distributed.all_reduce(sums)
        return sums.tolist()

    def share(self, content: bytes) -> bytes:
        """The first process's bytes, so that machines need no common disk."""
        if self.size == 1:
            return content
        length = int(self.total([len(content) * self.leads])[0])
        if not length:
            return b""
        buffer = bytearray(content if self.leads else length)
        tensor = torch.frombuffer(buffer, dtype=torch.uint8).to(self.device)
        distributed.broadcast(tensor, 0)
        return tensor.cpu().numpy().tobytes()


@contextmanager
def joined(device_name: str) -> Iterator[Peers]:
    device = _device(device_name)
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Peers(device)
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Peers(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


def _device(name: str) -> torch.device:
    kind, _, number = name.strip().lower().partition(":")
    if kind not in ("cpu", "cuda") or not (number or "0").isdecimal():
        raise OkeyError(f"the device must be cpu, cuda or cuda:N, not {quote(name)}")
    if kind == "cpu":
        return torch.device("cpu")
    index = int(number or os.environ.get("LOCAL_RANK", "0"))
    if index >= (found := torch.cuda.device_count()):
        raise OkeyError(
            f"cannot train on cuda:{index}: torch {torch.__version__} finds {found or 'no'} GPUs"
        )
    torch.cuda.set_device(index)
    return torch.device("cuda", index)
