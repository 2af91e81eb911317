"""A connection that is closed when its headers do not arrive in time."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

from okey_app.server import limits


class Connection(H11Protocol):
    """Uvicorn times an idle connection only between an answer and the next byte."""

    _giving_up: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_headers()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.cycle is None or self.cycle.response_complete:
            self._await_headers()
        else:
            self._stop_waiting()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _await_headers(self) -> None:
        if self._giving_up is None:
            self._giving_up = self.loop.call_later(limits.MAX_HEADER_SECONDS, self.transport.close)

    def _stop_waiting(self) -> None:
        if self._giving_up is not None:
            self._giving_up.cancel()
            self._giving_up = None
