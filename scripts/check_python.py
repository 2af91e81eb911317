"""Fail unless the project supports this Python. This file must run on any release of Python 3."""

import re
import sys
from pathlib import Path

project = (Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8")
lowest, beyond = map(int, re.findall(r'requires-python = ">=3\.(\d+),<3\.(\d+)"', project)[0])
if not (3, lowest) <= sys.version_info < (3, beyond):
    sys.exit(
        f"Okey needs Python 3.{lowest} to 3.{beyond - 1}, and {sys.executable} is "
        f"{sys.version.split()[0]}. Name another, as in: make PYTHON=python3.{beyond - 1}"
    )
