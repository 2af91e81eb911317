"""One agent against another."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from okey_agents.outside import MOVE_TIMEOUT
from okey_env.errors import OkeyError
from okey_env.game.records import record_writer
from okey_env.rules import RulesLike, as_rules
from okey_eval.play.players import Entrant, name_of
from okey_eval.play.schedule import Schedule
from okey_eval.play.workers import Workers
from okey_eval.result import Evaluation, Tally
from okey_eval.statistics import Numbers

_A_AGAINST_B = (0, 1)


def evaluate(
    a: Entrant,
    b: Entrant,
    rules: RulesLike = "classic",
    hands: int = 10_000,
    seed: int = 0,
    *,
    matches: int | None = None,
    adjust: bool = False,
    independent: bool = False,
    records: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    move_timeout: float = MOVE_TIMEOUT,
    _purpose: str = "eval",
    _watch: Callable[[Tally], None] | None = None,
) -> Evaluation:
    """Play A in one seat, or one team, against B in the others, through every seat.

    A and B are agent specs, or objects with `act(view)`. `hands`, or `matches` in its place,
    is rounded up to a whole number of deals. The options are those of `okey eval`.
    """
    wanted = hands if matches is None else matches
    schedule = Schedule(as_rules(rules), wanted, seed, matches is not None, independent, _purpose)
    tally = Tally((name_of(a), name_of(b)), schedule, adjust)
    with Workers((a, b), schedule, workers, move_timeout) as crew, _keeping(records) as keep:
        firsts = schedule.chunks(crew.chunk_size(_A_AGAINST_B))
        for played in crew.play(_A_AGAINST_B, firsts, adjust=adjust, recorded=records is not None):
            keep(played.records)
            tally.add(played)
            if _watch:
                _watch(tally)
    return tally.result()


def edges_by_deal(
    a: Entrant,
    b: Entrant,
    rules: RulesLike,
    hands: int,
    seed: int = 0,
    *,
    purpose: str = "eval",
    workers: int | None = None,
) -> Numbers:
    """A's edge on each deal. One seed and purpose give any agents the same deals."""
    schedule = Schedule(as_rules(rules), hands, seed, purpose=purpose)
    with Workers((a, b), schedule, workers) as crew:
        firsts = schedule.chunks(crew.chunk_size(_A_AGAINST_B))
        return np.concatenate([played.edges for played in crew.play(_A_AGAINST_B, firsts)])


@contextmanager
def _keeping(
    path: str | os.PathLike[str] | None,
) -> Iterator[Callable[[Iterable[Mapping[str, Any]]], None]]:
    """Writes records. A run that a bot or Ctrl-C stops keeps those of its finished deals."""
    if path is None:
        yield lambda _: None
        return
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        cause = "it is a folder" if Path(path).is_dir() else "its folder does not exist"
        raise OkeyError(f"cannot write records to {path}: {cause}")
    with ExitStack() as file:
        write, written = file.enter_context(record_writer(path)), 0

        def keep(records: Iterable[Mapping[str, Any]]) -> None:
            nonlocal written
            for record in records:
                write(record)
                written += 1

        try:
            yield keep
        except (Exception, KeyboardInterrupt):
            if written:
                file.close()
            raise
