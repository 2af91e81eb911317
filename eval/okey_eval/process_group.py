"""The processes that `torchrun` started, or this one alone, which then needs no torch."""

import os
import socket
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from okey_env.errors import OkeyError

T = TypeVar("T")

_VARIABLES = ("RANK", "MASTER_ADDR", "MASTER_PORT")
# Work may take any time, so a heartbeat, and not a timeout, tells a lost process from a slow one.
_LONGEST_WORK = timedelta(days=365)
_LONGEST_SILENCE = timedelta(minutes=2)
_BEAT_SECONDS = 1.0
_GRACE_SECONDS = 5.0
_LOST = "another process has stopped, or its machine cannot be reached"


@dataclass(frozen=True)
class ProcessGroup:
    """All processes must make the same calls in the same order. Alone, the calls cost nothing."""

    device: str = "cpu"
    rank: int = 0
    size: int = 1
    local_size: int = 1  # the processes on this machine
    _group: Any = None

    @property
    def leads(self) -> bool:
        """Only the first process reads and writes a folder, so machines need no common disk."""
        return self.rank == 0

    def gather(self, item: T) -> list[T]:
        """Every process's item, by rank."""
        items = [item] * self.size
        self.call("all_gather_object", items, item)
        return items

    def broadcast(self, item: T) -> T:
        """The first process's item."""
        items = [item]
        self.call("broadcast_object_list", items, 0)
        return items[0]

    def call(self, collective: str, *arguments: object) -> None:
        """One of `torch.distributed`'s functions, over this group."""
        if self.size > 1:
            from torch import distributed

            try:
                getattr(distributed, collective)(*arguments, group=self._group)
            except RuntimeError as error:
                raise OkeyError(f"{_LOST}: {error}") from None


ALONE = ProcessGroup()


@contextmanager
def joined_group(device: str = "cpu") -> Iterator[ProcessGroup]:
    if not _is_launched():
        yield ProcessGroup(device)
        return
    from torch import distributed
    from torch.distributed.rendezvous import rendezvous

    try:
        store, rank, size = next(rendezvous("env://", timeout=_LONGEST_SILENCE))
        if interface := _interface(store, rank, size):
            os.environ.setdefault("GLOO_SOCKET_IFNAME", interface)
        distributed.init_process_group(
            "gloo", store=store, rank=rank, world_size=size, timeout=_LONGEST_SILENCE
        )
    except (RuntimeError, ValueError, OSError) as error:
        raise OkeyError(f"cannot join the other processes: {error}") from None
    try:
        with _heartbeat():
            backend = "gloo" if device == "cpu" else "cpu:gloo,cuda:nccl"
            group = distributed.new_group(timeout=_LONGEST_WORK, backend=backend)
            yield ProcessGroup(device, rank, size, int(os.getenv("LOCAL_WORLD_SIZE", "1")), group)
    finally:
        distributed.destroy_process_group()


def _is_launched() -> bool:
    """Clusters set WORLD_SIZE for programs that `torchrun` did not start, too."""
    if os.getenv("WORLD_SIZE", "1") in ("", "1"):
        return False
    if missing := [name for name in _VARIABLES if not os.getenv(name)]:
        notice = f"WORLD_SIZE is set but {missing[0]} is not, so this process works alone"
        warnings.warn(f"{notice}; start it with torchrun to share the work", stacklevel=1)
    return not missing


def _interface(store: Any, rank: int, size: int) -> str | None:
    """The one that leads to the other machines.

    Gloo would go by the host's name, which Debian and Ubuntu resolve to 127.0.1.1.
    """
    import psutil

    own = _address_towards(os.environ["MASTER_ADDR"])
    store.set(f"okey/address/{rank}", own)
    if _is_loopback(own):
        # This is the first machine, known by such a name. The others know their addresses.
        others = (store.get(f"okey/address/{other}").decode() for other in range(size))
        own = _address_towards(next((each for each in others if not _is_loopback(each)), own))
    for name, addresses in psutil.net_if_addrs().items():
        if any(each.address == own for each in addresses):
            return name
    return None


def _address_towards(host: str) -> str:
    family, kind, _, _, place = socket.getaddrinfo(host, 1, type=socket.SOCK_DGRAM)[0]
    with socket.socket(family, kind) as probe:
        probe.connect(place)  # For UDP this looks up the route, and sends nothing.
        return str(probe.getsockname()[0])


def _is_loopback(address: str) -> bool:
    return address.startswith("127.") or address == "::1"


@contextmanager
def _heartbeat() -> Iterator[None]:
    """Ends this process if another falls silent, since nothing can wake a waiting collective."""
    import torch

    leaving = threading.Event()

    def beat() -> None:
        leavers = torch.zeros(1)
        try:
            while not leavers.item():
                leavers.fill_(leaving.wait(_BEAT_SECONDS))
                torch.distributed.all_reduce(leavers)
        except RuntimeError:
            if not leaving.wait(_GRACE_SECONDS):
                print(f"okey: {_LOST}; what was saved can be resumed", file=sys.stderr, flush=True)
                os._exit(2)

    thread = threading.Thread(target=beat, name="okey-heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        leaving.set()
        thread.join()
