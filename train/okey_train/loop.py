"""The training loop, which is the same for every learner."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

import torch

from okey_agents.nets.checkpoint import Checkpoint, Tensors
from okey_agents.spec import parse
from okey_env.core.chance import key_for
from okey_env.errors import OkeyError
from okey_env.formats.files import write_atomically
from okey_env.tasks import task_named
from okey_env.words import quote
from okey_eval.process_group import ALONE, ProcessGroup, joined_group
from okey_train.config import Config
from okey_train.config_files import config_of, learner_of, resuming, starting
from okey_train.curves import Curves
from okey_train.league import League
from okey_train.learners.base import Learner, Setup
from okey_train.run_folder import RunFolder
from okey_train.selection import Selection
from okey_train.state import RunStatus, State, pack_state

Watch = Callable[[RunStatus], None]

# Torchrun passes a signal on, so that one Ctrl-C may arrive twice within this time.
_ECHO_SECONDS = 1.0


def train(
    config: Config,
    out: Path,
    *,
    resume: bool = False,
    device: str = "cpu",
    watch: Watch = lambda _: None,
) -> RunStatus | None:
    """Train until the config's length is reached, or Ctrl-C is pressed.

    Under `torchrun`, every process but the first returns None.
    """
    folder = RunFolder(out)
    with ExitStack() as opened:
        group = opened.enter_context(joined_group(_device(device)))
        if group.leads:
            if resume and (stored := folder.stored_config()):
                config = resuming(config, stored)
            elif start := _start(config):
                config = starting(config, start)
            opened.enter_context(folder.claimed(config, resume))
        saved = folder.state.read_bytes() if group.leads and folder.state.exists() else None
        saved, options = group.broadcast((saved, config.to_dict()))
        config = config_of(options)
        state = None if saved is None else State(saved, folder.state)
        status = state.status if state else RunStatus()
        opened.enter_context(own_torch(config, group.device))
        learner = opened.enter_context(built_learner(config, group, state))
        keeper = None
        if group.leads:
            keeper = opened.enter_context(closing(_Keeper(config, folder, learner, status)))
            watch(status)
        with _stop_on_signals() as stop:
            _run(config, learner, status, keeper, watch, stop)
    return status if group.leads else None


@contextmanager
def built_learner(
    config: Config, group: ProcessGroup = ALONE, state: State | None = None
) -> Iterator[Learner]:
    step = state.status.step if state else 0
    seed = key_for(f"learner {group.rank} from {step}", config.seed) % 2**63
    with closing(League(config.league, config.rules, seed)) as league:
        learner_type, settings = learner_of(config)
        # What `start_from` names may have changed or gone since the run began.
        start = state.start(config) if state else _start(config)
        task = task_named(config.task) if config.task else None
        learner = learner_type(settings, Setup(config.rules, seed, group, league, start, task))
        learner.check_parts()
        if task:
            learner.check_task(task)
        if start:
            learner.start_from(start)
        if state:
            state.restore(learner)
            for weights in state.past_selves:
                _admit(learner, weights)
        # What a net draws later, for dropout say, should differ between processes and resumes.
        torch.manual_seed(seed)
        yield learner


def _run(
    config: Config,
    learner: Learner,
    status: RunStatus,
    keeper: "_Keeper | None",
    watch: Watch,
    stop: threading.Event,
) -> None:
    group, league = learner.setup.group, learner.setup.league
    group.gather(None)  # The others wait for the first measurement here, before the clock starts.
    began, stopping = time.perf_counter() - status.seconds, False
    while (progress := status.progress(config)) < 1 and not stopping:
        step_began = time.perf_counter()
        if config.league.past_share and status.step % config.league.past_every == 0:
            _admit(learner, learner.checkpoint().weights)
        league.rotate()
        decisions, metrics = learner.update(progress)
        learner.check_weights()
        # All must agree on when to stop, so all go by the first one's clock.
        now = time.perf_counter()
        reports = group.gather((int(decisions), now - began, stop.is_set()))
        counts, clocks, stops = zip(*reports, strict=True)
        learned, status.seconds, stopping = sum(counts), clocks[0], any(stops)
        status.step += 1
        status.decisions += learned
        status.is_settled = False
        if keeper:
            keeper.record({**metrics, "speed/decisions_a_second": learned / (now - step_began)})
            watch(status)
    if keeper:
        keeper.finish(is_complete=progress >= 1)
        watch(status)


class _Keeper:
    """The first process's extra work: curves, measurements and saves."""

    def __init__(
        self, config: Config, folder: RunFolder, learner: Learner, status: RunStatus
    ) -> None:
        self._config, self._folder = config, folder
        self._learner, self._status = learner, status
        self._selection = Selection(config, folder, learner)
        # A mistyped opponent or an unfit net should be refused before the folder holds a run.
        parse(config.select.opponent).player(config.rules).close()
        if status.best is None:
            learner.agent(learner.checkpoint())
        folder.begin(config)
        self._curves = Curves(folder.curves, status.decisions)
        self._selection.recover(status)
        if status.best is None:
            self._measure()
        self._save()

    def record(self, metrics: dict[str, float]) -> None:
        status = self._status
        self._curves.add(status.decisions, metrics)
        if self._selection.is_due(status):
            began = time.perf_counter()
            self._measure()
            status.measuring_seconds += time.perf_counter() - began
            self._save()
        elif time.perf_counter() - self._saved_at >= self._config.save_seconds:
            self._save()

    def finish(self, is_complete: bool) -> None:
        status = self._status
        self._save()
        if status.curve[-1].step != status.step:
            self._measure()
        if is_complete and not status.is_settled:
            self._selection.settle(status)
        self._save()

    def close(self) -> None:
        self._curves.close()

    def _measure(self) -> None:
        point = self._selection.measure(self._status)
        self._curves.add(point.decisions, {f"edge/{self._config.select.opponent}": point.edge})

    def _save(self) -> None:
        write_atomically(self._folder.state, pack_state(self._status, self._learner))
        self._folder.publish(self._status, self._selection.best)
        self._saved_at = time.perf_counter()


def _device(name: str) -> str:
    kind, _, number = name.strip().lower().partition(":")
    if kind not in ("cpu", "cuda") or not (number or "0").isdecimal():
        raise OkeyError(f"the device must be cpu, cuda or cuda:N, not {quote(name)}")
    if kind == "cpu":
        return "cpu"
    index = int(number or os.environ.get("LOCAL_RANK", "0"))
    if index >= (found := torch.cuda.device_count()):
        raise OkeyError(
            f"cannot train on cuda:{index}: torch {torch.__version__} finds {found or 'no'} GPUs"
        )
    torch.cuda.set_device(index)
    return f"cuda:{index}"


def _start(config: Config) -> Checkpoint | None:
    if config.start_from is None:
        return None
    if (spec := parse(config.start_from)).modifiers:
        raise OkeyError(f"start_from takes a plain net, and {spec.text} has more to it")
    return spec.checkpoint(config.rules)


def _admit(learner: Learner, weights: Tensors) -> None:
    agent = learner.agent(replace(learner.checkpoint(), weights=weights))
    learner.setup.league.admit(weights, agent)


@contextmanager
def own_torch(config: Config, device: str = "cpu") -> Iterator[None]:
    """Torch's threads and generator are set for the run, and put back after it."""
    threads = torch.get_num_threads()
    torch.set_num_threads(config.threads)
    try:
        with torch.random.fork_rng([] if device == "cpu" else [device]):
            torch.manual_seed(key_for("weights", config.seed))
            yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def _stop_on_signals() -> Iterator[threading.Event]:
    """Ctrl-C, or a scheduler's SIGTERM, lets the step end. A second one stops at once."""
    stop, first = threading.Event(), 0.0

    def on_signal(*_: object) -> None:
        nonlocal first
        if not stop.is_set():
            first = time.perf_counter()
            stop.set()
        elif time.perf_counter() - first >= _ECHO_SECONDS:
            raise KeyboardInterrupt

    with ExitStack() as restoring:
        # Only the main thread gets signals.
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                restoring.callback(signal.signal, number, signal.signal(number, on_signal))
        yield stop
