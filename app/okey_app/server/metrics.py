"""What the server has answered, for Prometheus."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"
# The library keeps its counts in files there, if this is set when it is first imported.
_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        own = None if _FOLDER in os.environ else self._registry
        if own is None:
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
        self._requests = Counter("okey_requests", "Requests for a move.", ["code"], registry=own)
        self._seconds = Histogram(
            "okey_request_seconds",
            "From the arrival of a request to its moves.",
            ["agent"],
            registry=own,
            buckets=_SECONDS,
        )

    def answered(self, agent: str, seconds: float) -> None:
        self._requests.labels("ok").inc()
        self._seconds.labels(agent).observe(seconds)

    def unanswered(self, code: str) -> None:
        self._requests.labels(code).inc()

    def text(self) -> bytes:
        return generate_latest(self._registry)


@contextmanager
def counted_together() -> Iterator[str]:
    """Workers that start in here add up their counts, those of the dead too, in this folder."""
    with tempfile.TemporaryDirectory(prefix="okey-metrics-") as folder:
        os.environ[_FOLDER] = folder
        yield folder
