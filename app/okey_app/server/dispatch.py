"""Which thread works on a request, and for how long."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from typing import Any, TypeVar

from okey_app.coach import review
from okey_app.server import limits
from okey_app.server.refusals import Reason, RefusalError
from okey_app.server.request import Question, read_question, read_review_question
from okey_app.server.roster import Answer, Roster

T = TypeVar("T")

_BRIEF_THREADS = 8
# Ordinary work is done sooner than this.
_BRIEF_SECONDS = 0.003


class CallerLeftError(Exception):
    """Nobody waits for the answer any more."""


class Dispatcher:
    """The event loop does no agent's work, and searches never take the threads of the rest."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._brief = ThreadPoolExecutor(_BRIEF_THREADS, "answer")
        self._searching = ThreadPoolExecutor(limits.MAX_SEARCHING, "search")
        self._reviewing = ThreadPoolExecutor(limits.MAX_REVIEWING, "review")
        self._searches = self._reviews = 0

    async def answer(
        self, body: bytes, arrival: float, until_gone: Callable[[], Awaitable[object]]
    ) -> tuple[Question, Answer]:
        """`arrival` is by `time.perf_counter`, and `until_gone()` ends when the caller has left."""
        question, answer = await self._briefly(lambda: self._answer_unless_search(body))
        if answer:
            return question, answer
        if self._searches >= limits.MAX_SEARCHING + limits.MAX_WAITING:
            raise RefusalError(Reason.BUSY)
        self._searches += 1
        gone = asyncio.ensure_future(until_gone())
        try:
            return question, await self._search(question, arrival, gone)
        finally:
            self._searches -= 1
            gone.cancel()

    async def review(self, body: bytes, until_gone: Callable[[], Awaitable[object]]) -> Answer:
        """A review takes seconds, so it has threads of its own."""
        asked = await self._briefly(lambda: read_review_question(body))
        if self._reviews >= limits.MAX_REVIEWING + limits.MAX_WAITING_REVIEWS:
            raise RefusalError(Reason.BUSY)
        self._reviews += 1
        job = self._reviewing.submit(review, asked.record, asked.seat, asked.seed)
        found = asyncio.wrap_future(job)
        gone: asyncio.Future[Any] = asyncio.ensure_future(until_gone())
        try:
            await asyncio.wait([found, gone], return_when=asyncio.FIRST_COMPLETED)
            if job.cancel():
                raise CallerLeftError
            return asdict(await found)
        finally:
            self._reviews -= 1
            gone.cancel()

    def _answer_unless_search(self, body: bytes) -> tuple[Question, Answer | None]:
        question = read_question(body)
        is_search = self._roster.searches(question.agent)
        return question, None if is_search else self._roster.answer(question)

    async def _briefly(self, work: Callable[[], T]) -> T:
        job = self._brief.submit(work)
        # A loop that went on at once would fight the thread for the interpreter's lock. Beside
        # searches it must, or it would note the arrival of the next ones late.
        if not self._searches:
            with suppress(TimeoutError):
                return job.result(_BRIEF_SECONDS)
        return await asyncio.wrap_future(job)

    async def _search(
        self, question: Question, arrival: float, gone: asyncio.Future[Any]
    ) -> Answer:
        due = arrival + question.time_ms / 1000 if question.time_ms else math.inf
        job = self._searching.submit(self._search_until, question, due, gone.done)
        found = asyncio.wrap_future(job)
        patience = due - time.perf_counter() if question.time_ms else None
        await asyncio.wait([found, gone], timeout=patience, return_when=asyncio.FIRST_COMPLETED)
        if gone.done():
            found.cancel()
            raise CallerLeftError
        if job.cancel():
            # Its time ran out before a thread was free.
            return await self._briefly(lambda: self._roster.answer(question, lambda: 0))
        return await found

    def _search_until(self, question: Question, due: float, is_gone: Callable[[], bool]) -> Answer:
        began = time.perf_counter()

        def time_left() -> float:
            # Those who wait for a thread have deadlines too, so each takes only its share.
            share = limits.MAX_SEARCHING / max(self._searches, limits.MAX_SEARCHING)
            return 0 if is_gone() else began + share * (due - began) - time.perf_counter()

        return self._roster.answer(question, time_left)
