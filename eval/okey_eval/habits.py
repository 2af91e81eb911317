"""The figures that explain an edge, declared once for the JSON and the printed table."""

from typing import NamedTuple


class Habit(NamedTuple):
    """One field of `Counts` over another. A rate is printed as a percentage."""

    name: str
    label: str
    total: str
    out_of: str = "seats"
    game: str | None = None


HABITS = (
    Habit("score", "score a hand", "score"),
    Habit("finish_rate", "hands finished", "finishes"),
    Habit("plain_finish_rate", "  plainly", "plain_finishes"),
    Habit("doubled_finish_rate", "  doubled", "doubled_finishes"),
    Habit("okey_finish_rate", "    with the okey", "okey_finishes"),
    Habit("pairs_finish_rate", "    with pairs", "pairs_finishes"),
    Habit("one_go_finish_rate", "    in one go", "one_go_finishes", game="101"),
    Habit("turns_to_finish", "turns to finish", "turns_to_finish", "finishes"),
    Habit("taken_rate", "discards taken", "discards_taken", "discards"),
    Habit("show_rate", "indicator shown", "shows", game="classic"),
    Habit("opening_rate", "hands opened", "openings", game="101"),
    Habit("pairs_opening_rate", "  with pairs", "pairs_openings", game="101"),
    Habit("turns_to_open", "turns to open", "turns_to_open", "openings", "101"),
    Habit("penalties", "penalties a hand", "penalties", game="101"),
    Habit("points_held", "points left, once opened", "points_held", "left_holding", "101"),
    Habit("okeys_held", "okeys left, once opened", "okeys_held", "left_holding", "101"),
)
