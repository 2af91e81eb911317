"""How fast the environments, the trainer and the server are. Measure on an idle machine."""

import os
import subprocess
import sys

from okey_app.server.benchmark import own_server, rounds
from studies.cells import figure
from studies.playing import ROOT, okey


def _bench(parts, seconds=1.5):
    return okey("bench", "--only", parts, "--seconds", seconds)["figures"]


def _named(each):
    form = "{:,.0f}" if each["value"] >= 100 else "{:.2f}"
    return {"What": each["name"], "Figure": figure(each["value"], f"{form} {each['unit']}")}


def environments():
    for each in _bench("environments,libraries", 0.75):
        yield {
            "Environment": each["name"],
            "Decisions a second": figure(round(each["value"], -2), "{:,.0f}"),
            "Hands a second": figure(each["hands_per_second"], "{:,.0f}"),
            "Over OpenSpiel's": figure(each["times_yardstick"], "{:.1f} ×"),
        }


def vector_environment():
    figures = _bench("vector", 0.75)
    for ours, sync, ratio in zip(figures[::3], figures[1::3], figures[2::3], strict=True):
        game, _, encoding = ours["name"].split(", ")
        yield {
            "Learner steps a second": f"{game}, {encoding}",
            "`OkeyVector-v0`": figure(round(ours["value"], -2), "{:,.0f}"),
            "`SyncVectorEnv`": figure(round(sync["value"], -2), "{:,.0f}"),
            "Ratio": figure(ratio["value"], "{:.1f} ×"),
        }


def scaling():
    yield from map(_named, _bench("scaling,baselines,memory"))


def startup():
    yield from map(_named, _bench("startup"))


def serving():
    with own_server("--workers", "2") as server:
        for game, searchers in (("classic", 0), ("101", 0), ("101", 2)):
            taken = list(rounds(*server, game, "champion", 16, searchers, seconds=20))
            rates = [each.requests_a_second for each in taken]
            yield {
                "Game": f"`{game}`",
                "Callers that keep `master` searching": searchers,
                "Requests a second": f"{min(rates):,.0f} to {max(rates):,.0f}",
                "99th percentile": figure(max(each.tail for each in taken), "{:.0f} ms"),
                "Memory after 5 s": figure(taken[0].mebibytes, "{:.0f} MiB"),
                "After 20 s": figure(taken[-1].mebibytes, "{:.0f} MiB"),
            }


def slowest_views():
    for agent in ("champion", "champion-1"):
        command = [sys.executable, "tests/slowest_view.py", agent, "--seconds", "60"]
        settings = os.environ | {"PYTHONPATH": "tests/support"}
        climbs = subprocess.check_output(command, cwd=ROOT, env=settings, text=True).splitlines()[0]
        slowest = max(map(float, climbs.split()[1:]))
        yield {"Agent": f"`{agent}`", "Slowest turn found": figure(slowest, "{:.0f} ms")}
