"""The public facts of a view, as plain numbers and as their JSON form.

Facts carry the names of a view's keys, with those of its `turn` among them: `mover` for that
one's `seat`, and `new_melds` for its `melds`. Their values are those of the kernels' `Public`.
"""

from typing import Any, NamedTuple

from okey_env.core.state import NO_SEAT, OTHER, Public
from okey_env.core.tiles import NO_TILE
from okey_env.formats.fields import END_NAMES, OPENED_NAMES
from okey_env.jit.structs import Array, as_array
from okey_env.notation.melds import TABLE_KINDS, Shape, shape_tiles
from okey_env.notation.tiles import listed, tile_names, tiles_text
from okey_env.rules import Rules


class LaidMeld(NamedTuple):
    """A meld on the table, and the seat that laid it."""

    seat: int
    shape: Shape
    tiles: list[int]


class Facts(NamedTuple):
    starter: int
    stock: int
    rack_sizes: list[int]
    piles: list[list[int]]
    known: list[list[int]]
    melds: list[LaidMeld]
    opened: list[int]
    opening_worth: list[int]
    penalties: list[int]
    shown_by: int
    totals: list[int]
    hand: int
    mover: int
    number: int
    drawn: bool
    must_use: int
    opening: bool
    opened_now: bool
    adds: int
    new_melds: int
    grown: list[list[int]]  # a meld, and the lay-offs on its low and its high end
    end: int
    finisher: int
    scores: list[int]


def _grown(ends: Array) -> list[list[int]]:
    if not any(ends.tobytes()):
        return []
    return [[meld, low, high] for meld, (low, high) in enumerate(ends.tolist()) if low or high]


def _laid(seat: int, shape: Shape, other_tiles: Array) -> LaidMeld:
    if shape.kind == OTHER:
        return LaidMeld(seat, shape, other_tiles[shape.base : shape.base + shape.size].tolist())
    return LaidMeld(seat, shape, shape_tiles(*shape))


def facts_of(public: Public) -> Facts:
    # One conversion of the whole record is far quicker than numpy's access to each field.
    row: Any = public
    values = dict(zip(row.dtype.names, row.item(), strict=True))
    players = int(public.rules.players)
    for name in ("rack_sizes", "opened", "opening_worth", "penalties", "totals", "scores"):
        values[name] = values[name].tolist()[:players]
    known = zip(values["known_once"].tolist(), values["known_twice"].tolist(), strict=True)
    sizes = values["pile_sizes"].tolist()
    melds = as_array(values["melds"])[: values["meld_count"]].tolist()
    values |= {
        "mover": values["seat"],
        "grown": _grown(values["grown"]),
        "known": [listed(once, twice) for once, twice in known][:players],
        "piles": [values["piles"][seat, : sizes[seat]].tolist() for seat in range(players)],
        "melds": [
            _laid(seat, Shape(kind, base, size, real), values["other_tiles"])
            for real, kind, seat, base, size in melds
        ],
    }
    return Facts(*[values[name] for name in Facts._fields])


def facts_text(facts: Facts, rules: Rules, indicator: int) -> dict[str, Any]:
    return {
        "starter": facts.starter,
        "stock": facts.stock,
        "rack_sizes": facts.rack_sizes,
        "piles": [tiles_text(pile, indicator) for pile in facts.piles],
        "known": [tiles_text(known, indicator) for known in facts.known],
        "melds": [
            {
                "seat": seat,
                "kind": TABLE_KINDS[shape.kind],
                "tiles": tiles_text(tiles, indicator),
            }
            for seat, shape, tiles in facts.melds
        ],
        "opened": [OPENED_NAMES[kind] for kind in facts.opened],
        "opening_worth": facts.opening_worth,
        "penalties": facts.penalties,
        "shown_by": None if facts.shown_by == NO_SEAT else facts.shown_by,
        "totals": facts.totals,
        "hand": facts.hand,
        "turn": {
            "seat": facts.mover,
            "number": facts.number,
            "drawn": facts.drawn,
            "must_use": None
            if facts.must_use == NO_TILE
            else tile_names(indicator)[facts.must_use],
            "opening": facts.opening,
            "opened_now": facts.opened_now,
            "adds": facts.adds,
            **({"melds": facts.new_melds, "grown": facts.grown} if rules.tracks_turn else {}),
        },
        "end": END_NAMES[facts.end],
        "finisher": None if facts.finisher == NO_SEAT else facts.finisher,
        "scores": facts.scores,
    }
