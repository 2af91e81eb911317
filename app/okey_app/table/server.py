"""The table's web application, and running it on this machine's loopback address."""

import asyncio
import mimetypes
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from okey_app.table.guard import guard, refusal
from okey_app.table.room import Room
from okey_app.table.routes import api
from okey_env.errors import OkeyError

HOST = "127.0.0.1"
STATIC = Path(__file__).with_name("static")

# Windows may have .js down as plain text, and a browser runs no module of that type.
mimetypes.add_type("text/javascript", ".js")


def build_app(room: Room) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        room.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.room, app.state.door = room, asyncio.Lock()
    app.middleware("http")(guard)
    app.exception_handler(OkeyError)(_bad_input)
    app.exception_handler(RequestValidationError)(_bad_request)
    app.include_router(api)
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


def listen(port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise OkeyError(f"cannot use port {port}: {cause}; choose another with --port") from None


def address(listener: socket.socket) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}/"


def server_for(room: Room) -> uvicorn.Server:
    return uvicorn.Server(uvicorn.Config(build_app(room), log_level="warning"))


def _bad_input(_: Request, error: OkeyError) -> Response:
    return refusal(400, getattr(error, "code", "bad_input"), str(error))


def _bad_request(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return refusal(400, "bad_request", f"{first['loc'][-1]}: {first['msg']}")
