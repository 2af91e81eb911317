"""The routes, and which thread does what."""

import asyncio
from collections.abc import Mapping

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from okey_app.server import limits
from okey_app.server.refusals import Reason, RefusalError
from okey_app.server.request import read_question
from okey_app.server.roster import SEARCHER, Roster
from okey_app.server.schema import Health, MoveAnswer, describe_request, refusal_responses
from okey_env.words import quote

MOVE_PATH = "/v1/move"
# A view of an ordinary hand is far shorter, and is read sooner than a thread could be woken.
_QUICK_BODY_BYTES = 16 * 1024


def build_app(roster: Roster) -> FastAPI:
    app = FastAPI(
        title="Okey moves",
        version="1",
        description="Opponents for an Okey game server. Each request holds all that is needed.",
        # Those pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={RefusalError: _refused, HTTPException: _no_route},
    )
    searching = CapacityLimiter(limits.MAX_SEARCHING)
    admitted = asyncio.Semaphore(limits.MAX_SEARCHING + limits.MAX_WAITING)

    @app.post(
        MOVE_PATH, operation_id="move", response_model=MoveAnswer, responses=refusal_responses()
    )
    async def move(request: Request) -> Response:
        """An agent's turn, as far as its next draw or its end."""
        body = await _body_of(request)
        is_quick = len(body) <= _QUICK_BODY_BYTES
        question = (
            read_question(body) if is_quick else await to_thread.run_sync(read_question, body)
        )
        if question.agent != SEARCHER:
            return JSONResponse({"moves": roster.answer(question)})
        if admitted.locked():
            raise RefusalError(Reason.BUSY)
        async with admitted:
            moves = await to_thread.run_sync(roster.answer, question, limiter=searching)
        return JSONResponse({"moves": moves})

    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """A worker answers nothing, this included, until its agents are warm."""
        return Health(status="ok", agents=roster.names)

    describe_request(app.openapi(), MOVE_PATH)
    return app


async def _body_of(request: Request) -> bytes:
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(limits.MAX_BODY_SECONDS):
            async for piece in request.stream():
                body += piece
                _check_size(len(body))
    except (TimeoutError, ClientDisconnect):
        message = f"the body did not arrive whole within {limits.MAX_BODY_SECONDS} seconds"
        raise RefusalError(Reason.TOO_SLOW, message) from None
    return bytes(body)


def _check_size(size: int) -> None:
    if size > limits.MAX_BODY_BYTES:
        raise RefusalError(Reason.TOO_LARGE, f"a body has at most {limits.MAX_BODY_BYTES:,} bytes")


def _error(reason: Reason, message: str, headers: Mapping[str, str] | None = None) -> Response:
    # JSON can spell half of a surrogate pair, and UTF-8 cannot.
    printable = message.encode(errors="backslashreplace").decode()
    return JSONResponse(
        {"error": {"code": reason.code, "message": printable}}, reason.status, headers
    )


async def _refused(_: Request, refusal: RefusalError) -> Response:
    return _error(refusal.reason, str(refusal))


async def _no_route(request: Request, error: HTTPException) -> Response:
    wrong_method = error.status_code == Reason.METHOD_NOT_ALLOWED.status
    asked = quote(f"{request.method} {request.scope['path']}")
    return _error(
        Reason.METHOD_NOT_ALLOWED if wrong_method else Reason.NOT_FOUND,
        f"there is no {asked}; use POST {MOVE_PATH}, GET /health or GET /openapi.json",
        error.headers,
    )
