"""An export as a C header, the same declarations for C#, and a library for each platform."""

from collections.abc import Sequence
from pathlib import Path

from okey_agents.export.bundle import Export
from okey_agents.export.declarations import STRUCTS, constants, fields_of
from okey_agents.export.folders import Progress, building, filled, templates_of, write_texts
from okey_agents.export.linker import PLATFORMS, link_library
from okey_agents.export.workspace import Workspace
from okey_env.errors import OkeyError
from okey_env.formats.view_input.partial import ABSENT
from okey_env.jit.objects import object_file
from okey_env.jit.structs import bytes_in

_IN_C = {"float64": "double"}
_IN_C_SHARP = {"int8": "sbyte", "uint8": "byte", "int16": "short", "int32": "int", "int64": "long"}


def write_libraries(export: Export, platforms: Sequence[str], out: Path, show: Progress) -> None:
    functions, library, templates = export.functions(), export.library, templates_of("c")
    groups = constants(list(export.agents))
    if len(groups["request.agent"]) < len(export.agents):
        raise OkeyError("two agents' names differ only in punctuation, which C's names cannot show")
    with building(out) as (folder, work):
        content = [text.encode() for text in templates.values()]
        for name in dict.fromkeys(platforms):
            show(f"Compiling for {name}")
            content.append(object_file(functions, PLATFORMS[name].machine))
            (code := work / f"{name}.o").write_bytes(content[-1])
            (folder / name).mkdir()
            for linked in link_library(code, library, functions, PLATFORMS[name]):
                linked.rename(folder / name / linked.name)
        manifest = export.manifest(*content)
        verbs = (symbol.removeprefix(library) for symbol in functions)
        texts = filled(
            templates,
            game=export.rules.game,
            release=manifest["release"],
            version=manifest["version"],
            library=library,
            namespace=f"Okey{export.rules.game.title()}",
            symbols="\n".join(f"#define okey{verb} {library}{verb}" for verb in verbs),
            workspace_bytes=str(bytes_in(Workspace)),
            **_in_c(groups),
            **_in_c_sharp(groups),
        )
        write_texts(folder, manifest, texts)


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
    # A workspace is a plain array there, so that no call copies it.
    for name in (name for name in STRUCTS if name != "workspace"):
        structs += ["[StructLayout(LayoutKind.Sequential)]", f"public struct {name.title()}", "{"]
        for field in fields_of(name):
            kind = (_IN_C | _IN_C_SHARP).get(field.kind, field.kind.title())
            if field.length:
                size = f"[MarshalAs(UnmanagedType.ByValArray, SizeConst = {field.length})]"
                structs.append(f"    {size} public {kind}[] {field.name};")
            else:
                structs.append(f"    public {kind} {field.name};")
        structs.append("}")
    return {
        "sharp_constants": "\n".join(f"        {line}" for line in defined),
        "sharp_structs": "\n".join(f"    {line}" for line in structs),
    }
