"""The named planes of the action spaces."""

from okey_env.core.actions import PLAN_NAMES, PLANS
from okey_env.core.state import MAX_MELDS
from okey_env.core.tiles import COLOURS, FACES, NUMBERS, TILES
from okey_env.encoding.layout import Plane, end_to_end

RUN_STARTS = NUMBERS - 2
RUN_FORMS = 7
SET_FORMS = 14

_SHARED = (
    Plane("draw", 0, (1,), "`draw`"),
    Plane("take", 0, (1,), "`take`"),
    Plane("pass", 0, (1,), "`pass`"),
    Plane("show", 0, (1,), "`show`"),
    Plane("discard", 0, (TILES,), "`discard` that tile"),
    Plane("finish", 0, (TILES,), "`finish` with that tile"),
)
_PLAN_MEANINGS = (
    "leave the fewest points; a finish if there is one, with the okey last if possible",
    "the same, but swap for okeys, and lay one only where the opening or a taken tile needs it",
    "lay as little as the opening or a taken tile needs",
    "open with pairs, and leave the fewest points",
)
_PLANS = Plane("plan", 0, (PLANS,), "all of a turn's table moves", PLAN_NAMES, _PLAN_MEANINGS)
_ATOMIC = (
    Plane(
        "run",
        0,
        (COLOURS, RUN_STARTS, RUN_FORMS),
        "a run of three by colour, lowest number and form. Form + 1 has bit i if place i is real",
    ),
    Plane(
        "set",
        0,
        (NUMBERS, SET_FORMS),
        "a set of three by number and form. Form + 1 has bit i for colour i; okeys are the rest",
    ),
    Plane("pair", 0, (TILES,), "two of that tile"),
    Plane("okey_pair", 0, (FACES,), "that face with an okey"),
    Plane("lone_pair", 0, (1,), "the indicator's twin by itself"),
    Plane("add_to_run", 0, (MAX_MELDS, 2), "lay off a tile on that meld: below, above"),
    Plane("add_to_set", 0, (MAX_MELDS, COLOURS), "lay off that colour on that meld"),
    Plane("add_okey", 0, (MAX_MELDS, 3), "lay off an okey on that meld: a set, low, high"),
    Plane(
        "swap",
        0,
        (MAX_MELDS, 2),
        "swap with that meld; the second is a run's second okey. Under "
        '`set_swap = "one"` a set\'s two are the first two missing colours that the rack holds; '
        "a third, for `R7 O O`, has no action",
    ),
)

CLASSIC_LAYOUT = end_to_end(_SHARED)
PLANNED_LAYOUT = end_to_end((*_SHARED, _PLANS))
ATOMIC_LAYOUT = end_to_end((*_SHARED, *_ATOMIC))
