"""The size and speed of an exported champion, beside the same kernels on this machine."""

import gzip
import json
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from okey_agents.export.answering import choose
from okey_agents.export.bundle import Export
from okey_agents.export.package import write_package
from okey_agents.export.wire import Answer, Request
from okey_agents.export.workspace import WORKSPACE_BYTES
from okey_app.server.benchmark import champions_views
from okey_env import Rules
from okey_env.jit.addresses import address_here
from okey_env.jit.structs import bytes_in, new_rows
from studies.cells import figure
from studies.playing import GAMES

ROUNDS = 7
# It keeps the bytes of each request, so as to time the module's own function apart from `move`.
IN_NODE = """
import { readFileSync, writeFileSync } from "node:fs";
const requests = JSON.parse(readFileSync("requests.json")), size = Number(process.argv[2]);
const now = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
const timed = (work) => { const start = now(); work(); return now() - start; };
const began = now(), { loadBots } = await import("./bots/index.js"), bots = await loadBots();
bots.move(requests[0]);
const ready = now() - began, instantiate = WebAssembly.instantiate;

async function prepared() {
  let memory, choose, places;
  const kept = [];
  WebAssembly.instantiate = async (...given) => {
    const exports = { ...(await instantiate(...given)).exports };
    const name = Object.keys(exports).find((key) => key.endsWith("choose"));
    [memory, choose] = [exports.memory, exports[name]];
    exports[name] = (...at) => {
      kept.push(Buffer.from(memory.buffer.slice(at[0], at[0] + size)));
      return choose(...(places = at));
    };
    return { exports };
  };
  const watched = await loadBots(), bytes = new Uint8Array(memory.buffer);
  requests.forEach((request) => watched.move(request));
  writeFileSync("requests.bin", Buffer.concat(kept));
  const run = (request) => (bytes.set(request, places[0]), choose(...places));
  return { megabytes: bytes.length / 1e6, time: (some) => timed(() => some(kept).forEach(run)) };
}

const quick = await prepared();
WebAssembly.validate = () => false;
const slow = await prepared(), spent = { inside: 0, plain: 0, whole: 0 };
requests.forEach((request) => bots.move(request));
// By turns, so that a change in the machine's load meets all three alike.
for (let first = 0; first < requests.length; first += 100) {
  const some = (items) => items.slice(first, first + 100);
  spent.inside += quick.time(some);
  spent.plain += slow.time(some);
  spent.whole += timed(() => some(requests).forEach((request) => bots.move(request)));
}
console.log(JSON.stringify({ ready, megabytes: quick.megabytes, ...spent }));
"""


def native_milliseconds(linked, requests):
    answer, space = new_rows(Answer, 1), np.empty(WORKSPACE_BYTES, np.uint8)
    agents, written, work = map(address_here, (linked, answer, space))
    places = [address_here(request) for request in requests]
    assert choose(agents, places[0], 0, written, work, 0) == 0
    began = time.process_time()
    for place in places:
        choose(agents, place, 0, written, work, 0)
    return 1000 * (time.process_time() - began)


def _row(rules, folder):
    export = Export.of(["champion"], rules)
    views = (view.to_dict() | {"history": None} for view in champions_views(rules, 100))
    requests = [{"agent": "champion", "view": view} for view in views]
    write_package(export, folder / "bots", print)
    sizes = {f.name: len(gzip.compress(f.read_bytes())) for f in (folder / "bots").iterdir()}
    scripts = sum(size for name, size in sizes.items() if name.endswith(".js"))
    bare = scripts - sizes["wasm.js"] + sizes["bots.wasm"]
    (folder / "requests.json").write_text(json.dumps(requests))
    (folder / "time.mjs").write_text(IN_NODE)
    rounds = []
    for _ in range(ROUNDS):
        command = ["node", "time.mjs", str(bytes_in(Request))]
        figures = json.loads(subprocess.check_output(command, cwd=folder))
        written = np.fromfile(folder / "requests.bin", np.uint8).reshape(len(requests), -1)
        rounds.append(figures | {"native": native_milliseconds(export.linked(), written)})
    keys = ("ready", "megabytes", "inside", "whole")
    ready, megabytes, inside, whole = (median(r[key] for r in rounds) for key in keys)
    each = 1000 / len(requests)
    return {
        "Game": f"`{rules.game}`",
        "Download, gzipped": figure(scripts / 1000, "{:.0f} kB"),
        "That with `bare.js`": figure(bare / 1000, "{:.0f} kB"),
        "Loading and first answer": figure(ready, "{:.0f} ms"),
        "Memory": figure(megabytes, "{:.1f} MB"),
        "A turn": figure(inside * each, "{:.0f} µs"),
        "That over native code": figure(
            median(r["inside"] / r["native"] for r in rounds), "{:.1f} ×"
        ),
        "Without SIMD": figure(median(r["plain"] / r["inside"] for r in rounds), "{:.2f} ×"),
        "A turn, with reading the request": figure(whole * each, "{:.0f} µs"),
    }


def exports():
    for game in GAMES:
        with TemporaryDirectory() as folder:
            yield _row(Rules(game), Path(folder))
