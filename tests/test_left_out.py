"""A test that lacks a program is left out aloud, and never where all must run."""

import os
import shutil
import subprocess
import sys

import pytest

from processes import ROOT

SUITE = {
    "test_programs.py": """
import pytest

@pytest.mark.needs("sh")
def test_runs(): pass

@pytest.mark.needs("no-such-program")
def test_is_left_out(): raise AssertionError
""",
    "test_module.py": "import pytest; pytest.importorskip('no_such_module')",
}


@pytest.mark.parametrize(
    ("options", "status", "summary"),
    [([], 0, "1 passed, 2 skipped"), (["--no-skips"], 1, "1 passed, 2 errors")],
)
def test_what_is_left_out_is_named_or_fails(tmp_path, options, status, summary):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    for name, text in SUITE.items():
        (tmp_path / name).write_text(text)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-rs", "--continue-on-collection-errors", *options],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests" / "support")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status
    assert summary in done.stdout
    assert "needs no-such-program, which is not on the PATH" in done.stdout
