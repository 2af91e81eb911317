"""An export's folder: an npm package, or a C header with its libraries."""

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from okey_agents.export.bundle import Export
from okey_agents.export.declarations import NUMBERS, STRUCTS, WORDS, constants, fields_of
from okey_agents.export.linker import (
    MATHS,
    PLATFORMS,
    WEB,
    link_library,
    link_module,
    require_linker,
)
from okey_env.errors import OkeyError
from okey_env.formats.view_input.partial import ABSENT
from okey_env.game.game import Game
from okey_env.jit.objects import CFunction, ImportedClock, Machine, object_file
from okey_env.jit.structs import bytes_in
from okey_env.options import OPTIONS, PRESETS, Option
from okey_env.release import VERSION

Progress = Callable[[str], None]

_CLOCK = ImportedClock("okey_clock")
_IN_C = {"float64": "double"}
_IN_C_SHARP = {"int8": "sbyte", "uint8": "byte", "int16": "short", "int64": "long"} | _IN_C


class _Template(Template):
    delimiter = "@"


def require_free(out: Path) -> None:
    if out.is_symlink() or (out.exists() and not (out.is_dir() and not any(out.iterdir()))):
        raise OkeyError(f"{out} already exists, and an export never overwrites; choose a new --out")


@contextmanager
def _building(out: Path) -> Iterator[tuple[Path, Path]]:
    """A folder that becomes `out` once it is whole, and one for the linker."""
    require_free(out)
    require_linker()
    out.parent.mkdir(parents=True, exist_ok=True)
    # An empty folder is filled, not replaced, since it may be a mount point or the working folder.
    home = out if out.is_dir() else out.parent
    with TemporaryDirectory(prefix=".okey-export-", dir=home) as temporary:
        (folder := Path(temporary, "export")).mkdir()
        yield folder, Path(temporary)
        for part in list(folder.iterdir()) if home is out else [folder]:
            require_free(place := out / part.relative_to(folder))
            part.rename(place)


def _compiled(
    functions: dict[str, CFunction], machines: dict[str, Machine], work: Path, show: Progress
) -> Iterator[tuple[str, Path]]:
    for name, machine in machines.items():
        show(f"Compiling for {name}")
        (file := work / f"{name}.o").write_bytes(object_file(functions, machine))
        yield name, file


def _fill(folder: Path, template: str, export: Export, name: str = "", **values: str) -> None:
    text = (resources.files("okey_agents.export") / "templates" / template).read_text("utf-8")
    symbols = {verb: export.symbol(verb) for verb in ("begin", "choose")}
    if not template.endswith(".js"):
        text = _Template(text).substitute(values | symbols, game=export.rules.game, version=VERSION)
    (folder / (name or template)).write_text(text, "utf-8")


def write_package(export: Export, out: Path, show: Progress) -> None:
    functions, game, agents = export.functions(_CLOCK), export.rules.game, list(export.agents)
    with _building(out) as (folder, work):
        for _, file in _compiled(functions, {"WebAssembly": WEB}, work, show):
            shutil.copyfile(link_module(file, functions, _CLOCK.symbol), folder / "bots.wasm")
        (folder / "layout.js").write_text(f"export default {json.dumps(_layout(export))};\n")
        package = {
            "name": f"okey-bots-{game}",
            "version": VERSION,
            "description": f"Okey bots: {', '.join(agents)}",
            "type": "module",
            "types": "./index.d.ts",
            "exports": {".": {"types": "./index.d.ts", "default": "./index.js"}, "./*": "./*"},
        }
        (folder / "package.json").write_text(json.dumps(package, indent=2) + "\n")
        _fill(folder, "index.js", export)
        options = "\n".join(f"  {name}?: {_type_of(option)};" for name, option in OPTIONS.items())
        codes, presets = _union(WORDS["codes"][1:]), _union(list(PRESETS))
        _fill(folder, "index.d.ts", export, options=options, codes=codes, presets=presets)
        view = Game.deal(export.rules, seed=0, starter=0).view(0).to_dict()
        needed = {
            key: view[key] for key in ("rules", "seat", "indicator", "rack", "stock", "piles")
        }
        names = {
            "agents": ", ".join(agents),
            "first": agents[0],
            "view": json.dumps(needed, indent=2),
        }
        _fill(folder, "README-js.md", export, "README.md", **names)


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
        **{verb: export.symbol(verb) for verb in ("begin", "choose")},
        "clock": _CLOCK.symbol,
        "maths": MATHS,
        "absent": str(ABSENT),
        "numbers": NUMBERS,
        "words": WORDS,
        "presets": PRESETS,
        "options": {
            name: {"kind": _kind_of(option), "game": option.game}
            for name, option in OPTIONS.items()
        },
        "sizes": {name: bytes_in(struct) for name, struct in STRUCTS.items()},
        "offsets": {name: {each.name: each.offset for each in fields_of(name)} for name in STRUCTS},
    }


def write_libraries(export: Export, platforms: Sequence[str], out: Path, show: Progress) -> None:
    functions, library = export.functions(), f"okey_{export.rules.game}"
    groups = constants(list(export.agents))
    if len(groups["request.agent"]) < len(export.agents):
        raise OkeyError("two agents' names differ only in punctuation, which C's names cannot show")
    machines = {name: PLATFORMS[name].machine for name in platforms}
    with _building(out) as (folder, work):
        for name, file in _compiled(functions, machines, work, show):
            (folder / name).mkdir()
            for linked in link_library(file, library, functions, PLATFORMS[name]):
                linked.rename(folder / name / linked.name)
        _fill(folder, "okey_bot.h", export, library=library, **_in_c(groups))
        names = {"library": library, "namespace": f"Okey{export.rules.game.title()}"}
        _fill(folder, "OkeyBot.cs", export, **names, **_in_c_sharp(groups))


def _in_c(groups: dict[str, dict[str, int]]) -> dict[str, str]:
    defined, structs = [f"#define OKEY_ABSENT (-INT64_C({-ABSENT}))"], []
    for title, numbers in groups.items():
        members = "".join(f"    OKEY_{name} = {number},\n" for name, number in numbers.items())
        defined.append(f"/* {title} */\nenum {{\n{members}}};")
    for name in STRUCTS:
        lines = ["typedef struct {"]
        for field in fields_of(name):
            kind = f"okey_{field.kind}" if field.kind in STRUCTS else f"{field.kind}_t"
            length = f"[{field.length}]" if field.length else ""
            kind = "char" if field.name == "message" else _IN_C.get(field.kind, kind)
            lines.append(f"    {kind} {field.name}{length};")
        structs.append("\n".join([*lines, f"}} okey_{name};"]))
    return {"constants": "\n\n".join(defined), "structs": "\n\n".join(structs)}


def _in_c_sharp(groups: dict[str, dict[str, int]]) -> dict[str, str]:
    defined, structs = [f"public const long ABSENT = {ABSENT};"], []
    for title, numbers in groups.items():
        defined += [f"// {title}", *(f"public const int {n} = {v};" for n, v in numbers.items())]
    for name in STRUCTS:
        structs += ["[StructLayout(LayoutKind.Sequential)]", f"public struct {name.title()}", "{"]
        for field in fields_of(name):
            kind = _IN_C_SHARP.get(field.kind, field.kind.title())
            if field.length:
                size = f"[MarshalAs(UnmanagedType.ByValArray, SizeConst = {field.length})]"
                structs.append(f"    {size} public {kind}[] {field.name};")
            else:
                structs.append(f"    public {kind} {field.name};")
        structs.append("}")
    return {
        "constants": "\n".join(f"        {line}" for line in defined),
        "structs": "\n".join(f"    {line}" for line in structs),
    }
