"""The tables of docs/environments.md. Run this file to write them anew from the code."""

from pathlib import Path

from okey_env import Encoding

PAGE = Path(__file__).parents[2] / "docs" / "environments.md"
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


def tables():
    classic, okey101 = Encoding("classic"), Encoding("101")
    shared, atomic = Encoding("classic", hints=False), Encoding("101", actions="atomic")
    sizes = [
        [
            game,
            code.size,
            Encoding(game, hints=False).size,
            code.state_size,
            code.action_count,
            Encoding(game, actions="atomic").action_count,
        ]
        for game, code in (("classic", classic), ("101", okey101))
    ]
    headings = ["Game", "Observation", "Without hints", "State", "Planned actions", "Atomic"]
    sections = [_table(headings, sizes)]
    for title, layout in (
        ("Both games", shared.layout),
        ("Classic's hints", _after(classic.layout, "rules")),
        ("101's table, and from `unseen` its hints", _after(okey101.layout, "rules")),
    ):
        sections += [_planes(title, layout), _columns("Their columns", layout.values())]
    sections += [
        _planes("The state, before the table's planes", classic.state_layout, last=4),
        _planes("Planned actions; Classic has no `plan`", okey101.action_layout),
        _columns("The plans", [okey101.action_layout["plan"]]),
        _planes("101's atomic actions, in place of `plan`", _after(atomic.action_layout, "finish")),
    ]
    return "\n\n".join(sections).replace("### Their columns\n\n", "") + "\n"


def current_page():
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "\n" + tables()


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
