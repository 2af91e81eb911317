"""Keeps pages of other origins from driving the table, reading it or framing it."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse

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


def refusal(status: int, code: str, message: str) -> JSONResponse:
    return JSONResponse({"error": {"code": code, "message": message}}, status)


def _is_own_page(request: Request) -> bool:
    host = request.headers.get("host", "")
    if host.partition(":")[0] not in _OWN_NAMES:
        return False
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    return PAGE_HEADER in request.headers or not request.url.path.startswith("/api/")


async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    if not _is_own_page(request):
        return refusal(403, "foreign_origin", "the table answers only its own page, on 127.0.0.1")
    response = await answer(request)
    response.headers.update(_HEADERS)
    return response
