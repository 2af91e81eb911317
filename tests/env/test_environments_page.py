"""The pages on the environments say what the code does."""

import re

from layout_tables import PAGE, current_page


def test_the_layout_tables_are_current():
    assert PAGE.read_text("utf-8") == current_page(), "run tests/support/layout_tables.py"


def test_their_code_runs(capsys):
    pages = PAGE.with_name("environments.md").read_text("utf-8") + PAGE.read_text("utf-8")
    for block in re.findall("```python\n(.*?)```", pages, re.DOTALL):
        exec(block, {})
    assert "seat 0:" in capsys.readouterr().out
