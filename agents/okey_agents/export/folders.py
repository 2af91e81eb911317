"""An export's folder, which is built whole or not at all, and the files that every one has."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Any

from okey_agents.export.linker import require_linker
from okey_env.errors import OkeyError

Progress = Callable[[str], None]

_TEMPLATES = resources.files("okey_agents.export") / "templates"


class _Template(Template):
    delimiter = "@"


def require_free(out: Path) -> None:
    if out.is_symlink() or (out.exists() and not (out.is_dir() and not any(out.iterdir()))):
        raise OkeyError(f"{out} already exists, and an export never overwrites; choose a new --out")


@contextmanager
def building(out: Path) -> Iterator[tuple[Path, Path]]:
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


def templates_of(target: str) -> dict[str, str]:
    """By their file names."""
    files = sorted((_TEMPLATES / target).iterdir(), key=lambda file: file.name)
    return {file.name: file.read_text("utf-8") for file in files}


def filled(templates: dict[str, str], **values: str) -> dict[str, str]:
    """With each @name replaced by its value, but for the JavaScript files, which have none."""
    return {
        name: text if name.endswith(".js") else _Template(text).substitute(values)
        for name, text in templates.items()
    }


def as_json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


def write_texts(folder: Path, manifest: dict[str, Any], texts: dict[str, str]) -> None:
    licence = (_TEMPLATES / "LICENSE").read_text("utf-8")
    for name, text in (texts | {"manifest.json": as_json(manifest), "LICENSE": licence}).items():
        (folder / name).write_text(text, "utf-8", newline="\n")
