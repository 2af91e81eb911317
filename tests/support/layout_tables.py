"""The tables of docs/observations.md. Run this file to write them anew from the code."""

from pathlib import Path

from okey_env import Encoding
from okey_env.encoding.history import MOVE_CODES

PAGE = Path(__file__).parents[2] / "docs" / "observations.md"
MARK = "<!-- Made from the code by tests/support/layout_tables.py -->\n"


def _table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def _planes(title, layout, last=None):
    planes = list(layout.values())[:last]
    rows = [[f"`{p.name}`", p.offset, " × ".join(map(str, p.shape)), p.meaning] for p in planes]
    return f"### {title}\n\n" + _table(["Plane", "Offset", "Shape", "Meaning"], rows)


def _columns(title, planes):
    rows = [
        [f"`{plane.name}`" if index == 0 else "", index, f"`{column}`", meaning]
        for plane in planes
        for index, (column, meaning) in enumerate(
            zip(plane.columns, plane.column_meanings, strict=True)
        )
    ]
    return f"### {title}\n\n" + _table(["Plane", "Place", "Column", "Meaning"], rows)


def _after(layout, name):
    names = list(layout)
    return {each: layout[each] for each in names[names.index(name) + 1 :]}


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
        for game in ("classic", "101")
    ]
    headings = ["Game", "Encoding", "Observation", "Without hints", "Expanded", "State"]
    return _table([*headings, "Planned actions", "Atomic"], rows)


def _encoding(version):
    """A plane's columns are listed once, unless they differ between the games."""
    classic, okey101 = (Encoding(game, encoding=version) for game in ("classic", "101"))
    own = [
        plane
        for name, plane in okey101.layout.items()
        if name not in classic.layout or plane.columns != classic.layout[name].columns
    ]
    return [
        f"## Encoding {version}",
        _planes(f"Classic, encoding {version}", classic.layout),
        _columns("Their columns", classic.layout.values()),
        _planes(f"101, encoding {version}", okey101.layout),
        _columns("Their columns", own),
        _planes(f"The state of encoding {version} begins with", classic.state_layout, last=4),
    ]


def tables():
    planned, atomic = (Encoding("101", kind).action_layout for kind in ("planned", "atomic"))
    sections = [
        "## Sizes",
        _sizes(),
        "## Actions",
        _planes("Planned actions; Classic has no `plan`", planned),
        _columns("The plans", [planned["plan"]]),
        _planes("101's atomic actions, in place of `plan`", _after(atomic, "finish")),
        *_encoding(1),
        *_encoding(2),
        _planes("The values of `move_codes`", MOVE_CODES),
    ]
    return "\n\n".join(sections).replace("### Their columns\n\n", "") + "\n"


def current_page():
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "\n" + tables()


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
