"""The table's web application, and running it on this machine's loopback address."""

import asyncio
import mimetypes
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from okey_app.table.routes import api
from okey_app.table.session import Session
from okey_env.errors import OkeyError, RecordError

HOST = "127.0.0.1"
STATIC = Path(__file__).with_name("static")
# Any other name that leads here is a page's own, pointed at this machine (DNS rebinding).
_OWN_NAMES = ("127.0.0.1", "localhost")
# No other origin can add a header without asking first, and it is never answered.
PAGE_HEADER = "X-Okey-Table"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

# Windows may have .js down as plain text, and a browser runs no module of that type.
mimetypes.add_type("text/javascript", ".js")


def build_app(session: Session) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        session.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.session, app.state.lock = session, asyncio.Lock()
    app.middleware("http")(_guard)
    app.exception_handler(OkeyError)(_bad_input)
    app.exception_handler(RequestValidationError)(_bad_request)
    app.include_router(api)
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


def listen(port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise OkeyError(f"cannot use port {port}: {cause}; choose another with --port") from None
    # Connections inherit this. Without it each answer's body waits 40 ms for its headers' ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}/"


def server_for(session: Session) -> uvicorn.Server:
    return uvicorn.Server(uvicorn.Config(build_app(session), log_level="warning"))


def _bad_input(_: Request, error: OkeyError) -> Response:
    """The page has words for the codes of the rules and of the table, and none for a record's."""
    code = "bad_input" if isinstance(error, RecordError) else getattr(error, "code", "bad_input")
    return _refusal(400, code, str(error))


def _bad_request(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return _refusal(400, "bad_request", f"{first['loc'][-1]}: {first['msg']}")


def _refusal(status: int, code: str, message: str) -> JSONResponse:
    return JSONResponse({"error": {"code": code, "message": message}}, status)


def _is_own_page(request: Request) -> bool:
    host = request.headers.get("host", "")
    if host.partition(":")[0] not in _OWN_NAMES:
        return False
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    return PAGE_HEADER in request.headers or not request.url.path.startswith("/api/")


async def _guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """Keeps pages of other origins from driving the table, reading it or framing it."""
    if not _is_own_page(request):
        return _refusal(403, "foreign_origin", "the table answers only its own page, on 127.0.0.1")
    response = await answer(request)
    response.headers.update(_HEADERS)
    return response
