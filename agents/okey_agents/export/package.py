"""An export as an npm package."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from okey_agents.export.bundle import Export
from okey_agents.export.declarations import NUMBERS, STRUCTS, WORDS, fields_of
from okey_agents.export.folders import (
    Progress,
    as_json,
    building,
    filled,
    templates_of,
    write_texts,
)
from okey_agents.export.linker import MATHS, WEB, WEB_WITH_SIMD, link_module
from okey_agents.nets.dense import evaluate
from okey_env.formats.view_input.partial import ABSENT
from okey_env.jit.objects import ImportedClock, kernel_file, object_file
from okey_env.jit.structs import bytes_in
from okey_env.options import OPTIONS, PRESETS, Option

_CLOCK = ImportedClock("okey_clock")
# Only the net's arithmetic gains from SIMD, so nothing else is compiled twice.
_GAINS_FROM_SIMD = (evaluate,)
# Changes that are nearer than so many bytes make one splice.
_NEAR = 64


def write_package(export: Export, out: Path, show: Progress) -> None:
    with building(out) as (folder, work):
        show("Compiling for WebAssembly")
        quick, plain = _modules(export, work)
        layout = _layout(export) | {"splices": list(_splices(quick, plain))}
        templates = templates_of("js")
        manifest = export.manifest(quick, json.dumps([layout, templates]).encode())
        wasm = quick + _empty_section(manifest["version"])
        (folder / "bots.wasm").write_bytes(wasm)
        values = {
            "layout.js": layout | {"bytes": len(wasm), "manifest": manifest},
            "wasm.js": b64encode(wasm).decode(),
        }
        texts = {name: f"export default {json.dumps(value)};\n" for name, value in values.items()}
        texts |= filled(templates, **_in_words(manifest))
        write_texts(folder, manifest, texts | {"package.json": as_json(_package(manifest))})


def _modules(export: Export, work: Path) -> Iterator[bytes]:
    """With SIMD, and without."""
    functions = export.functions(_CLOCK)
    (work / "all.o").write_bytes(object_file(functions, WEB, without=_GAINS_FROM_SIMD))
    for machine in (WEB_WITH_SIMD, WEB):
        (work / "net.o").write_bytes(kernel_file(_GAINS_FROM_SIMD, machine))
        yield link_module(work, ["all.o", "net.o"], functions, _CLOCK.symbol)


def _splices(old: bytes, new: bytes) -> Iterator[tuple[int, int, str]]:
    """The parts of `old` to replace, in order, and with what. Only the last changes the length."""
    before, after = np.frombuffer(old, np.uint8), np.frombuffer(new, np.uint8)
    shorter = min(len(old), len(new))
    head = int(np.flatnonzero(before[-shorter:] != after[-shorter:]).max(initial=-1)) + 1
    tail, changed = shorter - head, np.flatnonzero(before[:head] != after[:head])
    for run in np.split(changed, np.flatnonzero(np.diff(changed) > _NEAR) + 1):
        if len(run):
            yield int(run[0]), int(run[-1]) + 1, b64encode(new[run[0] : run[-1] + 1]).decode()
    yield head, len(old) - tail, b64encode(new[head : len(new) - tail]).decode()


def _empty_section(name: str) -> bytes:
    """A custom section, by whose short name the scripts know their own module."""
    return bytes([0, len(name) + 1, len(name)]) + name.encode()


def _package(manifest: dict[str, Any]) -> dict[str, Any]:
    return {
        "name": manifest["name"],
        "version": manifest["version"],
        "description": f"Okey's rules, and the bots {', '.join(manifest['agents'])}",
        "license": "MIT",
        "type": "module",
        "main": "./index.js",
        "types": "./index.d.ts",
        "exports": {".": {"types": "./index.d.ts", "default": "./index.js"}, "./*": "./*"},
    }


def _in_words(manifest: dict[str, Any]) -> dict[str, str]:
    """For the README and the types."""
    return {
        **{key: manifest[key] for key in ("name", "version", "release")},
        "game": manifest["rules"]["game"],
        "rules": json.dumps(manifest["rules"]),
        "agents": ", ".join(manifest["agents"]),
        "first": next(iter(manifest["agents"])),
        "options": "\n".join(f"  {name}?: {_type_of(option)};" for name, option in OPTIONS.items()),
        "presets": _union(list(PRESETS)),
        "parts": _union(WORDS["parts"]),
        "endings": _union(WORDS["endings"][1:]),
        "rule_codes": _union(WORDS["rules"][1:]),
        "codes": _union([code for code in WORDS["codes"][1:] if code != "illegal_move"]),
    }


def _kind_of(option: Option) -> str | tuple[str, ...]:
    if isinstance(option.default, bool):
        return "flag"
    return option.words or ("optional" if option.default is None else "number")


def _union(words: Sequence[str | None]) -> str:
    return " | ".join(map(json.dumps, words))


def _type_of(option: Option) -> str:
    kind, types = _kind_of(option), {"flag": "boolean", "optional": "number | null"}
    return types.get(kind, kind) if isinstance(kind, str) else _union(kind)


def _layout(export: Export) -> dict[str, object]:
    return {
        "game": export.rules.game,
        "agents": list(export.agents),
        "prefix": f"{export.library}_",
        "clock": _CLOCK.symbol,
        "maths": MATHS,
        "absent": ABSENT,
        "numbers": NUMBERS,
        "words": WORDS,
        "presets": PRESETS,
        "options": {
            name: {"kind": _kind_of(option), "game": option.game}
            for name, option in OPTIONS.items()
        },
        "sizes": {name: bytes_in(struct) for name, struct in STRUCTS.items()},
        "fields": {
            name: {each.name: (each.offset, each.kind) for each in fields_of(name)}
            for name in STRUCTS
        },
    }
