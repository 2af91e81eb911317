"""The size and speed of an exported champion, beside the same kernels on this machine."""

import gzip
import json
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from okey_agents.export.answering import WORKSPACE_BYTES, choose
from okey_agents.export.bundle import Export
from okey_agents.export.folders import write_package
from okey_agents.export.wire import Answer, Request
from okey_app.server.benchmark import champions_views
from okey_env import Rules
from okey_env.jit.addresses import address_here
from okey_env.jit.structs import bytes_in, new_rows
from studies.cells import figure
from studies.playing import GAMES

ROUNDS = 7
# It times the module's own function apart from `move`, and keeps the bytes that this was given.
IN_NODE = """
import { readFileSync, writeFileSync } from "node:fs";
const began = performance.now(), instantiate = WebAssembly.instantiate;
let inside = 0, memory, kept = [];
WebAssembly.instantiate = async (...given) => {
  const exports = { ...(await instantiate(...given)).instance.exports };
  const name = Object.keys(exports).find((key) => key.endsWith("choose")), choose = exports[name];
  memory = exports.memory;
  exports[name] = (at, ...more) => {
    kept?.push(Buffer.from(memory.buffer.slice(at, at + Number(process.argv[2]))));
    const start = performance.now(), code = choose(at, ...more);
    inside += performance.now() - start;
    return code;
  };
  return { instance: { exports } };
};
const bots = await (await import("./bots/index.js")).loadBots(), loaded = performance.now();
const requests = JSON.parse(readFileSync("requests.json")), asked = performance.now();
bots.move(requests[0]);
const ready = loaded - began + performance.now() - asked;
requests.slice(1).forEach((request) => bots.move(request));
writeFileSync("requests.bin", Buffer.concat(kept));
[kept, inside] = [null, 0];
const start = performance.now();
requests.forEach((request) => bots.move(request));
const [whole, megabytes] = [performance.now() - start, memory.buffer.byteLength / 1e6];
console.log(JSON.stringify({ ready, megabytes, inside, whole }));
"""


def native_milliseconds(linked, requests):
    answer, space = new_rows(Answer, 1), np.empty(WORKSPACE_BYTES, np.uint8)
    agents, written, work = map(address_here, (linked, answer, space))
    places = [address_here(request) for request in requests]
    assert choose(agents, places[0], 0, written, work, 0) == 0
    began = time.perf_counter()
    for place in places:
        choose(agents, place, 0, written, work, 0)
    return 1000 * (time.perf_counter() - began)


def _row(rules, folder):
    export = Export.of(["champion"], rules)
    views = (view.to_dict() | {"history": None} for view in champions_views(rules, 100))
    requests = [{"agent": "champion", "view": view} for view in views]
    write_package(export, folder / "bots", print)
    size = sum(len(gzip.compress(file.read_bytes())) for file in (folder / "bots").iterdir())
    (folder / "requests.json").write_text(json.dumps(requests))
    (folder / "time.mjs").write_text(IN_NODE)
    rounds = []
    for _ in range(ROUNDS):
        command = ["node", "time.mjs", str(bytes_in(Request))]
        figures = json.loads(subprocess.check_output(command, cwd=folder))
        written = np.fromfile(folder / "requests.bin", np.uint8).reshape(len(requests), -1)
        rounds.append(figures | {"native": native_milliseconds(export.linked(), written)})
    ready, megabytes, inside, whole, native = (median(r[key] for r in rounds) for key in rounds[0])
    each = 1000 / len(requests)
    return {
        "Game": f"`{rules.game}`",
        "Package, gzipped": figure(size / 1000, "{:.0f} kB"),
        "Loading and first answer": figure(ready, "{:.0f} ms"),
        "Memory": figure(megabytes, "{:.1f} MB"),
        "A turn": figure(inside * each, "{:.0f} µs"),
        "That over native code": figure(inside / native, "{:.1f} ×"),
        "A turn, with reading the request": figure(whole * each, "{:.0f} µs"),
    }


def exports():
    for game in GAMES:
        with TemporaryDirectory() as folder:
            yield _row(Rules(game), Path(folder))
