"""From a view's JSON form to a seat's knowledge."""

from okey_env.core.knowledge import determinize, know
from okey_env.core.state import PLAYING, Knowledge, Table
from okey_env.core.tiles import NO_TILE, OKEY
from okey_env.errors import OkeyError
from okey_env.game.record_form import fill
from okey_env.game.view_form import Facts
from okey_env.game.view_input.checks import check
from okey_env.game.view_input.defaults import with_defaults
from okey_env.game.view_input.from_history import replayed
from okey_env.game.view_input.parsing import ParsedView, parse_view
from okey_env.jit.structs import Rows, as_array, new_rows, scratch
from okey_env.notation.melds import shape_tiles
from okey_env.notation.moves import Move
from okey_env.notation.tiles import heap, tile_names
from okey_env.okey101.planner import has_way_out
from okey_env.rules import Rules


def read_view(
    source: object,
) -> tuple[Rules, Rows[Knowledge], list[Move] | None, list[int] | None]:
    view = parse_view(source)
    knowledge = new_rows(Knowledge, 1)
    if view.history and view.rules.visible_discards == "all":
        tables, moves = replayed(view)
        know(tables[0], view.seat, knowledge[0])
        return view.rules, knowledge, moves, view.draws
    facts = with_defaults(view)
    check(view, facts)
    _write(view, facts, knowledge[0])
    _check_way_out(view, facts, knowledge[0])
    if view.rules.visible_discards != "all":
        # A server may send piles whole. The seat is told no more than the rules let it see.
        table = new_rows(Table, 1)[0]
        determinize(knowledge[0], 0, table)
        know(table, view.seat, knowledge[0])
    return view.rules, knowledge, [] if _is_untouched(facts) else None, []


def _is_untouched(facts: Facts) -> bool:
    nothing_done = not facts.melds and facts.shown_by < 0 and not any(facts.known)
    is_first = facts.number == 0 and facts.mover == facts.starter and facts.must_use == NO_TILE
    return nothing_done and is_first and facts.end == PLAYING


def _write(view: ParsedView, facts: Facts, knowledge: Knowledge) -> None:
    public, indicator = knowledge.public, view.indicator
    values = facts._asdict()
    piles, melds, grown = map(values.pop, ("piles", "melds", "grown"))
    known = [heap(tiles, indicator) for tiles in values.pop("known")]
    seen = [tile for pile in piles for tile in pile if tile != NO_TILE]
    seen += [tile for meld in melds for tile in shape_tiles(*meld.shape)]
    values["seat"] = values.pop("mover")
    values["seen_once"], values["seen_twice"] = heap(seen, indicator)
    values |= {
        "rules": view.rules.compiled,
        "indicator": indicator,
        "seating": list(range(view.rules.players)),
        "known_once": [tiles.once for tiles in known],
        "known_twice": [tiles.twice for tiles in known],
        # Any other known tile can only have been taken. Without a history no more can be told.
        "taken": [tiles.once & ~(1 << OKEY | 1 << indicator) for tiles in known],
        "pile_sizes": [len(pile) for pile in piles],
        "meld_count": len(melds),
    }
    fill(public, values)
    for seat, pile in enumerate(piles):
        public.piles[seat, : len(pile)] = pile
    for meld, *ends in grown:
        public.grown[meld] = ends
    rows = [(real, kind, seat, base, size) for seat, (kind, base, size, real) in melds]
    as_array(public.melds)[: len(rows)] = rows
    knowledge.seat = view.seat
    knowledge.rack_once, knowledge.rack_twice = heap(view.rack, indicator)


def _check_way_out(view: ParsedView, facts: Facts, knowledge: Knowledge) -> None:
    owes = facts.must_use != NO_TILE or facts.opening
    if not owes or facts.mover != view.seat:
        return
    if not has_way_out(knowledge.public, heap(view.rack, view.indicator), scratch()):
        duty = "make its opening sufficient"
        if facts.must_use != NO_TILE:
            duty = f"use the {tile_names(view.indicator)[facts.must_use]} that it took"
        raise OkeyError(
            f"the turn is a dead end, which no legal move leads to: the seat cannot {duty}"
        )
