"""Talking to the move server inside a test's own process."""

import asyncio
import json

import httpx
from prometheus_client.parser import text_string_to_metric_families

from okey_app.server.app import build_app
from okey_app.server.roster import Roster


def client_of(app):
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")


class Server:
    def __init__(self, **checkpoints):
        self.app = build_app(Roster(checkpoints))

    def send(self, method, path, **options):
        async def exchange():
            async with client_of(self.app) as client:
                return await client.request(method, path, **options)

        return asyncio.run(exchange())

    def post(self, body):
        return self.send("POST", "/v1/move", content=body)

    def ask(self, view, agent="champion", **keys):
        return self.post(json.dumps({"view": view, "agent": agent, **keys}))

    def moves(self, view, agent="champion", **keys):
        answer = self.ask(view, agent, **keys)
        assert answer.status_code == 200, answer.text
        return answer.json()["moves"]


def counts(answer, name):
    """The values of one metric of /metrics, by its only label."""
    families = text_string_to_metric_families(answer.text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return {label: sample.value for sample in samples for label in sample.labels.values()}


def refusal(answer):
    """The status, code and message of an answer, which must have the one form of all errors."""
    document = answer.json()
    assert list(document) == ["error"] and list(document["error"]) == ["code", "message"]
    return answer.status_code, *document["error"].values()
