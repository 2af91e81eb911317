"""The README and the manual say what the code does."""

import json
import re
import tomllib
from pathlib import Path

import pytest

import measure
import publish
from okey_env import TASKS, View
from okey_env.core.faults import Fault
from okey_env.options import CUSTOMS, OPTIONS, PRESETS
from okey_env.tasks import task_named

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_the_python_page_runs(capsys):
    exec("\n".join(blocks("python.md", "python")), {})
    assert capsys.readouterr().out.startswith("already_drawn cannot draw")


@pytest.mark.parametrize("page", ["../README.md", "agents.md", "evaluation.md"])
def test_the_code_of_a_page_plays_to_the_end(page):
    code, names = "\n".join(blocks(page, "python")), {}
    exec(code, names)
    assert names["result"].hands if "result" in names else names["game"].over


@pytest.mark.parametrize("page", ["../README.md", *sorted(page.name for page in DOCS.glob("*.md"))])
def test_every_link_leads_somewhere(page):
    for target in re.findall(r"\]\((?!https:)([^)]+)\)", (DOCS / page).read_text("utf-8")):
        path, _, anchor = target.partition("#")
        file = (DOCS / page).parent / (path or Path(page).name)
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", publish.PAGES, ids=lambda page: page.name)
def test_every_published_figure_is_the_stored_one(page):
    assert "<!--end-->" in publish.filled(page) == page.read_text("utf-8")


@pytest.mark.parametrize("task", [*map(task_named, TASKS)], ids=TASKS)
def test_a_tasks_unit_and_hands_are_the_measured_and_the_published_ones(task):
    unit, spreads = (
        next(r for r in measure.stored(study)["rows"] if task_named(r["Task"]).rules == task.rules)
        for study in ("task_units", "task_spreads")
    )
    assert task.champion_edge == float(f"{unit['Edge']['value']:.3g}")
    widest = max(cell["value"] for heading, cell in spreads.items() if heading != "Task")
    assert widest / task.hands**0.5 / task.champion_edge < 0.05
    row = rf"\| `{task.name}` \|.* {task.actions} \|.* {task.champion_edge} \| {task.hands:,} \|"
    assert re.search(row, (DOCS / "benchmark.md").read_text("utf-8"))


def test_the_smallest_view_is_accepted():
    (view,) = blocks("formats.md", "json")
    assert View.from_dict(json.loads(view)).legal == ["draw", "show", "take"]


def test_every_code_of_a_refusal_is_listed():
    page = (DOCS / "formats.md").read_text("utf-8")
    assert [fault for fault in Fault if fault and f"`{fault.name.lower()}`" not in page] == []


def test_the_rules_have_a_row_for_every_option_preset_and_custom():
    page = (DOCS / "rules.md").read_text("utf-8")
    assert [name for name in (*OPTIONS, *PRESETS) if f"\n| `{name}` |" not in page] == []
    rows = re.findall(r"^\| \*(.+?)\* \|.*\|(.*)\|$", page, re.MULTILINE)
    assert {custom: tuple(re.findall(r"`(\w+)`", names)) for custom, names in rows} == CUSTOMS


def test_the_requirements_for_serving_are_the_projects_own_less_those_for_training():
    project = tomllib.loads((DOCS.parent / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (DOCS.parent / "requirements-serve.txt").read_text("utf-8").splitlines()
    left_out = set(project["dependencies"]) ^ {line for line in lines if not line.startswith("#")}
    assert {line.partition(">")[0] for line in left_out} == {
        "torch",
        "pytorch-optimizer",
        "tensorboard",
        "matplotlib",
    }
