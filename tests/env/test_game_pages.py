"""The pages on formats and on the game in Python say what the code does."""

import json
import re
from pathlib import Path

from okey_env import View
from okey_env.core.faults import Fault

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_the_python_page_runs(capsys):
    exec("\n".join(blocks("python.md", "python")), {})
    assert capsys.readouterr().out.startswith("already_drawn cannot draw")


def test_the_smallest_view_is_accepted():
    (view,) = blocks("formats.md", "json")
    assert View.from_dict(json.loads(view)).legal == ["draw", "show", "take"]


def test_every_code_of_a_refusal_is_listed():
    page = (DOCS / "formats.md").read_text("utf-8")
    assert [fault for fault in Fault if fault and f"`{fault.name.lower()}`" not in page] == []
