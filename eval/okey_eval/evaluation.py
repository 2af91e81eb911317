"""One agent against another."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from okey_agents.outside import MOVE_TIMEOUT
from okey_agents.specs import Entrant, name_of
from okey_env.game.records import record_writer
from okey_env.rules import RulesLike, as_rules
from okey_eval.play.chunk import Played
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
    writer = nullcontext() if records is None else record_writer(records)
    with writer as write, Workers((a, b), schedule, workers, move_timeout) as crew:
        firsts = schedule.chunks(crew.chunk_size(_A_AGAINST_B))
        chunks = crew.play(_A_AGAINST_B, firsts, adjust=adjust, recorded=records is not None)
        for played in _saved(chunks, write) if write else chunks:
            tally.add(played)
            if _watch:
                _watch(tally)
    return tally.result()


def _saved(chunks: Iterable[Played], write: Callable[..., None]) -> Iterator[Played]:
    """What has been written of each chunk, so that a full disk leaves report and file agreeing."""
    for played in chunks:
        try:
            write(*played.records)
        except OSError:
            records, deals = iter(played.records), 0
            with suppress(OSError):
                for hands in played.by_deal("hands"):
                    write(*islice(records, int(hands)))
                    deals += 1
            if deals:
                # The counts behind the habits are the whole chunk's, and are used only as rates.
                places = None if played.places is None else played.places[:deals]
                outcomes, luck = played.outcomes[:deals], played.luck[:deals]
                yield replace(played, outcomes=outcomes, luck=luck, places=places)
            raise
        yield played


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
