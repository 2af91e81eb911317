"""The programs that some tests need besides Python.

Run as a script, it puts those that are missing into this environment, as far as it can.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

BROUGHT = Path(sys.prefix) / "programs"
_OTHER_NAMES = {"chromium": ["chromium-browser"]}
_DOWNLOAD_SECONDS = 300


def put_on_path():
    """After the machine's own."""
    os.environ["PATH"] += f"{os.pathsep}{BROUGHT}"


def is_there(program):
    return any(map(shutil.which, [program, *_OTHER_NAMES.get(program, ())]))


def _node():
    """Playwright's wheel carries one."""
    import playwright

    node = Path(playwright.__file__).parent / "driver" / "node"
    subprocess.run([node, "--version"], check=True, capture_output=True)
    return node


def _chromium():
    from playwright.sync_api import sync_playwright

    os.environ["PLAYWRIGHT_BROWSERS_PATH"] = str(BROUGHT / "browsers")
    install = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
    if subprocess.run(install, capture_output=True, timeout=_DOWNLOAD_SECONDS).returncode:
        raise OSError("Playwright could not download it")
    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
        # A bare machine may lack the libraries that it needs.
        playwright.chromium.launch(executable_path=path).close()
    return path


def bring(program, find):
    print(f"{program} is not on the PATH; bringing one into {BROUGHT}", flush=True)
    try:
        path = find()
    except Exception as error:
        print(f"the tests that need {program} will be left out: {str(error).strip()[:300]}")
        return
    BROUGHT.mkdir(exist_ok=True)
    # Not a link, since a browser looks for its files beside the path that started it.
    (BROUGHT / program).write_text(f'#!/bin/sh\nexec {shlex.quote(str(path))} "$@"\n')
    (BROUGHT / program).chmod(0o755)


if __name__ == "__main__":
    put_on_path()
    for program, find in {"node": _node, "chromium": _chromium}.items():
        if not is_there(program):
            bring(program, find)
