"""What a view states, each field read by itself."""

from functools import partial
from typing import Any, NamedTuple

from okey_env.core.state import MAX_MELDS, MAX_STOCK, NO_SEAT
from okey_env.core.tiles import NO_TILE, NUMBERS
from okey_env.errors import OkeyError
from okey_env.game import fields
from okey_env.game.fields import MAX_POINTS, OPENED_NAMES, field, flag, number, optional, per_seat
from okey_env.game.record_form import rack_size, read_result, read_standing
from okey_env.game.view_form import Laid
from okey_env.notation.melds import MELD_KINDS, MELD_RULES, shape_of
from okey_env.notation.tiles import check_colours, read_indicator, read_tile, read_tiles, tiles_text
from okey_env.okey101.penalties import BONUS
from okey_env.options import LARGEST
from okey_env.rules import Rules

MAX_HISTORY = 10_000
# An opening has at most 21 tiles of at most 13 points.
_MOST_WORTH = 21 * 13


class ParsedView(NamedTuple):
    """`facts` has those of the fields of `Facts` that the view gives."""

    rules: Rules
    seat: int
    indicator: int
    rack: list[int]
    facts: dict[str, Any]
    history: Any
    draws: list[int] | None


def parse_view(source: object) -> ParsedView:
    view, rules = fields.header(source)
    players, most_held = rules.players, rack_size(rules) + 1
    indicator = field(view, "indicator", read_indicator)
    tiles = partial(read_tiles, indicator=indicator)
    seat = number(0, players - 1)
    least_penalties = BONUS if rules.bonus_points or rules.bonus_pairs else 0
    facts = {
        "stock": field(view, "stock", number(0, MAX_STOCK)),
        "piles": field(view, "piles", per_seat(partial(tiles, hidden=True), players)),
        **optional(
            view,
            starter=seat,
            rack_sizes=per_seat(number(0, most_held), players),
            known=per_seat(lambda known: sorted(tiles(known or "")), players),
            melds=partial(_melds, indicator=indicator, players=players),
            opened=per_seat(fields.word(OPENED_NAMES), players),
            opening_worth=per_seat(number(0, _MOST_WORTH), players),
            penalties=per_seat(number(least_penalties, MAX_POINTS), players),
            shown_by=seat,
            turn=partial(_turn, indicator=indicator, rules=rules),
        ),
        **read_standing(view, players),
        **read_result(view, players),
    }
    facts |= facts.pop("turn", {})
    if "shown_by" in view:
        facts.setdefault("shown_by", NO_SEAT)
    history = optional(view, history=partial(fields.sequence, most=MAX_HISTORY)).get("history")
    rack = sorted(field(view, "rack", tiles))
    laid = (meld["tiles"] for meld in view["melds"]) if "melds" in facts else ()
    check_colours(*map(view.get, ("indicator", "rack", "piles", "known", "draws")), *laid)
    draws = optional(view, draws=tiles).get("draws")
    return ParsedView(rules, field(view, "seat", seat), indicator, rack, facts, history, draws)


def _turn(value: object, indicator: int, rules: Rules) -> dict[str, Any]:
    source = fields.mapping(value)
    turn = optional(
        source,
        seat=number(0, rules.players - 1),
        number=number(0, LARGEST),
        drawn=flag,
        must_use=partial(read_tile, indicator=indicator),
        opening=flag,
        opened_now=flag,
        adds=number(0, rack_size(rules)),
    )
    if rules.tracks_turn:
        turn |= optional(source, melds=number(0, MAX_MELDS), grown=_grown)
    if "melds" in turn:
        turn["new_melds"] = turn.pop("melds")
    if "seat" in turn:
        turn["mover"] = turn.pop("seat")
    if "must_use" in source:
        turn.setdefault("must_use", NO_TILE)
    return turn


def _grown(value: object) -> list[list[int]]:
    def read(item: object) -> list[int]:
        if len(entry := fields.sequence(item, 3)) != 3:
            raise OkeyError("an entry is a meld and its lay-offs, low and high, such as [2, 0, 1]")
        return [number(0, MAX_MELDS - 1)(entry[0]), *map(number(0, NUMBERS), entry[1:])]

    entries = fields.each(read, fields.sequence(value, MAX_MELDS), "entry")
    return sorted(entry for entry in entries if any(entry[1:]))


def _melds(value: object, indicator: int, players: int) -> list[Laid]:
    def read(item: object) -> Laid:
        meld = fields.mapping(item)
        kind = field(meld, "kind", fields.word(MELD_KINDS))
        tiles = field(meld, "tiles", partial(read_tiles, indicator=indicator))
        if not (shape := shape_of(kind, tiles)):
            text = tiles_text(tiles[:14], indicator) or "nothing"
            raise OkeyError(f"{text} is no {MELD_KINDS[kind]}: {MELD_RULES[kind]}")
        return Laid(field(meld, "seat", number(0, players - 1)), shape)

    return fields.each(read, fields.sequence(value, MAX_MELDS), "meld")
