"""Build a wheel with the machine code of both games: `python scripts/build_wheel.py FOLDER`."""

import gc
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import okey_env
from okey_env.encoding.replay import knowledge_loop
from okey_env.encoding.versions import ENCODERS, encode_loop
from okey_env.engines import ENGINES
from okey_env.envs.steps import advance_loop
from okey_env.jit import loading
from okey_env.jit.kernels import Root

PACKAGES = ("okey_env", "okey_agents", "okey_eval", "okey_train")


def every_root() -> list[Root]:
    for package in map(importlib.import_module, PACKAGES):
        (folder,) = map(Path, package.__path__)
        for file in sorted(folder.rglob("[!_]*.py")):
            if "okey_env.jit import" in file.read_text("utf-8"):
                parts = file.with_suffix("").relative_to(folder.parent).parts
                importlib.import_module(".".join(parts))
    # These are made when a program first asks for them.
    for encoders in ENCODERS.values():
        for game, encoder in encoders.items():
            advance_loop(ENGINES[game].apply, encoder.observe, encoder.potential)
            encode_loop(encoder.observe)
            knowledge_loop(ENGINES[game].apply)
    return [each for each in gc.get_objects() if issubclass(type(each), Root)]


def main(out: str) -> None:
    with tempfile.TemporaryDirectory() as code:
        for root in every_root():
            loading.ship(root, Path(code))
        project = Path(okey_env.__file__).parents[1]
        pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
        command = [*pip, "wheel", "--no-deps", "--wheel-dir", out, str(project)]
        subprocess.run(command, env=os.environ | {"OKEY_SHIPPED_CODE": code}, check=True)
    print(f"The wheel is in {Path(out).resolve()}")


if __name__ == "__main__":
    main(sys.argv[1])
