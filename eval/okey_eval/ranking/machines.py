"""The processes that `torchrun` started, or this one alone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from okey_env.errors import OkeyError
from okey_eval.play.workers import usable_cores

T = TypeVar("T")

# A machine waits for the slowest one's chunk, and a lost machine is noticed without this.
_PATIENCE = timedelta(days=1)


@dataclass(frozen=True)
class Machines:
    rank: int = 0
    count: int = 1
    cores: int | None = None  # this process's share, where several run on one machine

    @property
    def leads(self) -> bool:
        """Only the first process reads and writes the folder, so it need not be shared."""
        return self.rank == 0

    def exchange(self, item: T) -> list[T]:
        """Every process's item, by rank. All of them must call this."""
        if self.count == 1:
            return [item]
        import torch.distributed

        items: list[Any] = [None] * self.count
        try:
            torch.distributed.all_gather_object(items, item)
        except RuntimeError as error:
            raise OkeyError(f"another process of the tournament has stopped: {error}") from None
        return items


ALONE = Machines()


@contextmanager
def joined_machines() -> Iterator[Machines]:
    if os.environ.get("WORLD_SIZE", "1") == "1" or "MASTER_ADDR" not in os.environ:
        yield ALONE
        return
    import torch.distributed

    torch.distributed.init_process_group("gloo", timeout=_PATIENCE)
    try:
        cores = max(usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", "1")), 1)
        yield Machines(torch.distributed.get_rank(), torch.distributed.get_world_size(), cores)
    finally:
        torch.distributed.destroy_process_group()
