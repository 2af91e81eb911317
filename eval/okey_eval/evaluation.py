"""One agent against another."""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from okey_agents.outside import MOVE_TIMEOUT, BotSettings
from okey_agents.outside.agent import STOP
from okey_agents.spec import AgentLike, parse
from okey_env.errors import OkeyError
from okey_env.formats.records import record_writer
from okey_env.rules import RulesLike, as_rules
from okey_eval.mistakes.judge import not_quick
from okey_eval.play.by_decisions import REFERENCE, JudgedChunk
from okey_eval.play.chunk import Chunk, Played
from okey_eval.play.schedule import field_of, require_own_names
from okey_eval.play.workers import Workers
from okey_eval.result import Evaluation, Tally


def evaluate(
    a: AgentLike,
    b: AgentLike | Sequence[AgentLike],
    rules: RulesLike = "classic",
    hands: int = 10_000,
    seed: int | None = None,
    *,
    partner: AgentLike | None = None,
    matches: int | None = None,
    minutes: float | None = None,
    adjust: bool = False,
    by_decisions: bool = False,
    reference: str | os.PathLike[str] = REFERENCE,
    independent: bool = False,
    records: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    move_timeout: float = MOVE_TIMEOUT,
    startup_timeout: float | None = None,
    bot_logs: str | os.PathLike[str] | None = None,
    on_failure: str = "stop",
    _purpose: str = "eval",
    _watch: Callable[[Tally], None] | None = None,
) -> Evaluation:
    """Play A in one seat, or one team, against B in the others, through every seat.

    A and B are agent specs, or objects with `act(view)`; a list as B fills the other seats in the
    order of play. `hands`, or `matches` in its place, is rounded up to a whole number of deals.
    With `minutes` it ends sooner, if that time is up first.
    The options are those of `okey eval`. `seed` is 0 by default, or random with an outside agent.
    """
    if minutes is not None and not 0 < minutes < math.inf:
        raise OkeyError(f"the minutes must be above 0, not {minutes}")
    rules, wanted = as_rules(rules), hands if matches is None else matches
    field = field_of(rules, [a], b, partner)
    schedule = field.schedule(
        rules, wanted, seed, matches=matches is not None, independent=independent, purpose=_purpose
    )
    logs = None if bot_logs is None else Path(bot_logs)
    bots = BotSettings(move_timeout, startup_timeout, logs, on_failure)
    if by_decisions and schedule.matches:
        raise OkeyError("judging by decisions needs single hands, and not matches")
    references = [parse(reference)] if by_decisions else []
    specs, kind = [*field.specs, *references], JudgedChunk if by_decisions else Chunk
    require_own_names(specs)
    for spec in specs[1:]:
        if by_decisions and spec.is_outside:
            raise not_quick(spec.name)
    tally = Tally(field, schedule, adjust, on_failure != STOP, *references)
    writer = nullcontext() if records is None else record_writer(records)
    with writer as write, Workers(field._replace(specs=specs), schedule, workers, bots) as pool:
        due = time.monotonic() + 60 * (minutes or math.inf)
        chunks = pool.play_all(
            kind, minutes is not None, adjust=adjust, recorded=records is not None
        )
        for played in _saved(chunks, write) if write else chunks:
            tally.add(played)
            if _watch:
                _watch(tally)
            if time.monotonic() >= due:
                break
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
