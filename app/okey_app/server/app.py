"""The routes, and the web origins that may call them."""

import asyncio
import re
import time
from collections.abc import Mapping, Sequence

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from okey_app.coach.reviewing import Review
from okey_app.server import limits
from okey_app.server.dispatch import CallerLeftError, Dispatcher
from okey_app.server.metrics import MEDIA_TYPE, Metrics
from okey_app.server.refusals import Reason, RefusalError
from okey_app.server.roster import Roster
from okey_app.server.schema import (
    Health,
    MoveAnswer,
    MoveRequest,
    ReviewRequest,
    describe_request,
    refusal_responses,
)
from okey_env.errors import OkeyError
from okey_env.words import quote

MOVE_PATH, REVIEW_PATH = "/v1/move", "/v1/review"
_METHODS = ("GET", "HEAD", "POST")
# The status that proxies log when a caller has left. Nobody receives it.
_CALLER_LEFT = 499
_ORIGIN = re.compile(r"([a-z][a-z0-9+.-]*)://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?/?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def build_app(roster: Roster, origins: Sequence[str] = ()) -> FastAPI:
    app = FastAPI(
        title="Okey moves",
        version="1",
        description="Opponents for an Okey game server. Each request holds all that is needed.",
        # Those pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={HTTPException: _no_route},
    )
    if origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=_METHODS, allow_headers=["*"]
        )
    dispatcher, metrics = Dispatcher(roster), Metrics()

    @app.post(
        MOVE_PATH, operation_id="move", response_model=MoveAnswer, responses=refusal_responses()
    )
    async def move(request: Request) -> Response:
        """An agent's turn, as far as its next draw or its end."""
        arrival = time.perf_counter()
        try:
            body = await _body_of(request)
            # After the body, the only message that can come is that the caller has left.
            question, answer = await dispatcher.answer(body, arrival, request.receive)
        except RefusalError as refusal:
            metrics.unanswered(refusal.reason.code)
            return _error(refusal.reason, str(refusal))
        except CallerLeftError:
            metrics.unanswered("caller_left")
            return Response(status_code=_CALLER_LEFT)
        metrics.answered(roster.listed_name(question.agent), time.perf_counter() - arrival)
        return JSONResponse(answer)

    @app.post(
        REVIEW_PATH, operation_id="review", response_model=Review, responses=refusal_responses()
    )
    async def review(request: Request) -> Response:
        """The key moments of one seat's hand, as `okey review --json` prints them."""
        try:
            return JSONResponse(await dispatcher.review(await _body_of(request), request.receive))
        except RefusalError as refusal:
            return _error(refusal.reason, str(refusal))
        except CallerLeftError:
            return Response(status_code=_CALLER_LEFT)

    @app.head("/health", include_in_schema=False)
    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """A worker answers nothing, this included, until its agents are warm."""
        return Health(status="ok", agents=roster.names)

    @app.get("/metrics", operation_id="metrics", response_class=PlainTextResponse)
    def counts() -> Response:
        """The requests of all workers and their times, in Prometheus's text format."""
        return Response(metrics.text(), media_type=MEDIA_TYPE)

    describe_request(app.openapi(), MOVE_PATH, MoveRequest)
    describe_request(app.openapi(), REVIEW_PATH, ReviewRequest)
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


async def _no_route(request: Request, error: HTTPException) -> Response:
    wrong_method = error.status_code == Reason.METHOD_NOT_ALLOWED.status
    asked = quote(f"{request.method} {request.scope['path']}")
    return _error(
        Reason.METHOD_NOT_ALLOWED if wrong_method else Reason.NOT_FOUND,
        f"there is no {asked}; use POST {MOVE_PATH} or {REVIEW_PATH}, "
        "or GET /health, /metrics or /openapi.json",
        error.headers,
    )


def read_origin(text: str) -> str:
    """A browser's origin must match to the letter, so a near miss would fail only there."""
    if text.strip() == "*":
        return "*"
    if not (found := _ORIGIN.fullmatch(text.strip().lower())):
        raise OkeyError(
            "--cors needs * or an origin in ASCII with no path, such as https://example.com or "
            f"http://localhost:5173, not {quote(text)}"
        )
    scheme, host, port = found.groups("")
    return f"{scheme}://{host}{'' if port == _DEFAULT_PORTS.get(scheme) else port}"
