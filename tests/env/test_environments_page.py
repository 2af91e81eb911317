"""The page on the environments says what the code does."""

import re

from layout_tables import PAGE, current_page


def test_the_layout_tables_are_current():
    assert PAGE.read_text("utf-8") == current_page(), "run tests/support/layout_tables.py"


def test_its_code_runs(capsys):
    for block in re.findall("```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        exec(block, {})
    assert "seat 0:" in capsys.readouterr().out
