"""The tables of docs/observations.md. Run this file to write them anew from the code."""

from pathlib import Path

from okey_env import Encoding
from okey_env.encoding.history import MOVE_CODES

PAGE = Path(__file__).parents[2] / "docs" / "observations.md"
MARK = "<!-- Made from the code by tests/support/layout_tables.py -->\n"
GAMES = ("classic", "101")


def _table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def _shape(plane):
    return " × ".join(map(str, plane.shape)) if plane else ""


def _numbered(heading, planes):
    rows = [[f"`{plane.name}`", plane.offset, _shape(plane), plane.meaning] for plane in planes]
    return _table([heading, "First number", "Shape", "Meaning"], rows)


def _meanings(classic, okey101):
    """101 has every plane that Classic has, in the same order."""
    assert [name for name in okey101 if name in classic] == list(classic)
    for name, plane in okey101.items():
        other = classic.get(name, plane).meaning
        yield name, other if other == plane.meaning else f"Classic: {other}. 101: {plane.meaning}"


def _planes(classic, okey101):
    rows = [
        [f"`{name}`", _shape(classic.get(name)), _shape(okey101[name]), meaning]
        for name, meaning in _meanings(classic, okey101)
    ]
    return _table(["Plane", "In Classic", "In 101", "Meaning"], rows)


def _planes_without_shapes(classic, okey101):
    rows = [
        [f"`{name}`" + ("" if name in classic else " (101)"), meaning]
        for name, meaning in _meanings(classic, okey101)
    ]
    return _table(["Plane", "Meaning"], rows)


def _columns(heading, plane):
    """The two entries of a large number share a row, and so do neighbours of one meaning."""
    rows = []
    for column, meaning in zip(plane.columns, plane.column_meanings, strict=True):
        if column.endswith("_rest") or (rows and meaning == rows[-1][1]):
            rows[-1][0] += f", `{column}`"
        else:
            rows.append([f"`{column}`", meaning])
    return _table([heading, "Meaning"], rows)


def _all_columns(classic, okey101):
    """A plane's columns are listed once, unless they differ between the games."""
    shared = [
        name
        for name, plane in classic.items()
        if (plane.columns, plane.column_meanings)
        == (okey101[name].columns, okey101[name].column_meanings)
    ]
    for title, planes in {
        "both games": [classic[name] for name in shared],
        "Classic": [plane for name, plane in classic.items() if name not in shared],
        "101": [plane for name, plane in okey101.items() if name not in shared],
    }.items():
        yield f"### Columns in {title}"
        yield from (_columns(f"Column of `{p.name}`", p) for p in planes if p.columns)


def _hidden(code):
    """The planes that a state has before those that it shares with an observation."""
    rows = [
        [f"`{name}`", _shape(plane), plane.meaning]
        for name, plane in code.state_layout.items()
        if name not in code.layout
    ]
    return _table(["Plane of the state", "Shape", "Meaning"], rows)


def _sizes():
    rows = [
        [
            game,
            version,
            (code := Encoding(game, encoding=version)).size,
            Encoding(game, hints=False, encoding=version).size,
            code.expanded_size,
            code.state_size,
            code.action_count,
            Encoding(game, actions="atomic").action_count,
        ]
        for version in (1, 2)
        for game in GAMES
    ]
    headings = ["Game", "Encoding", "Observation", "Without hints", "Expanded", "State"]
    return _table([*headings, "Planned actions", "Atomic"], rows)


def tables():
    planned, atomic = (Encoding("101", kind).action_layout for kind in ("planned", "atomic"))
    first, second = ([Encoding(game, encoding=version) for game in GAMES] for version in (1, 2))
    sections = [
        "## Sizes",
        _sizes(),
        "## Actions",
        "These are the planned actions. Classic has no `plan`.",
        _numbered("Action", planned.values()),
        "### The plans",
        _columns("Plan", planned["plan"]),
        "### 101's atomic actions, in place of `plan`",
        _numbered("Action", [plane for name, plane in atomic.items() if name not in planned]),
        "## Encoding 2",
        _planes(*(code.layout for code in second)),
        _hidden(second[0]),
        *_all_columns(*(code.layout for code in second)),
        "### The values of `move_codes`",
        _numbered("Move", MOVE_CODES.values()),
        "## Encoding 1",
        "For shapes, columns and the state, [print the layout](#finding-a-plane).",
        _planes_without_shapes(*(code.layout for code in first)),
    ]
    return "\n\n".join(sections) + "\n"


def current_page():
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "\n" + tables()


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
