"""What a view with no history leaves out: the least that must have happened."""

from typing import Any

from okey_env.core.state import (
    END_FINISH,
    NO_SEAT,
    PAIR,
    PLAYING,
    RUN,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
)
from okey_env.core.tiles import NO_TILE, NUMBERS
from okey_env.game.record_form import rack_size, stock_size
from okey_env.game.view_form import Facts, Laid
from okey_env.game.view_input.parsing import ParsedView
from okey_env.rules import Rules


def with_defaults(view: ParsedView) -> Facts:
    rules, seats = view.rules, range(view.rules.players)
    values: dict[str, Any] = {
        "melds": [],
        "known": [[] for _ in seats],
        "penalties": [0 for _ in seats],
        "scores": [0 for _ in seats],
        "totals": [rules.start_points for _ in seats],
        "hand": 0,
        "shown_by": NO_SEAT,
        "end": PLAYING,
        "finisher": NO_SEAT,
        "mover": view.seat,
        "must_use": NO_TILE,
        "grown": [],
    } | view.facts
    if values["end"] != PLAYING:
        _close_the_turn(values)
    melds = values["melds"]
    values.setdefault("opened", [opened_with(melds, seat) for seat in seats])
    values.setdefault("opening_worth", [worth_laid(melds, seat) for seat in seats])
    # Under `wait_after_opening` nothing but the turn's end can end an opening.
    values.setdefault("opening", rules.wait_after_opening and values.get("opened_now", False))
    values.setdefault("opened_now", values["opening"])
    values.setdefault("adds", sum(low + high for _, low, high in values["grown"]))
    own_melds = sum(meld.seat == values["mover"] for meld in melds)
    values.setdefault("new_melds", own_melds if rules.tracks_turn and values["opened_now"] else 0)
    values.setdefault("drawn", _has_drawn(view, values))
    values.setdefault("rack_sizes", _rack_sizes(view, values))
    values.setdefault("number", _discards(rules, values))
    values.setdefault("starter", (values["mover"] - values["number"]) % rules.players)
    values["known"] = _known(rules, values)
    return Facts(**values)


def opened_with(melds: list[Laid], seat: int) -> int:
    first = next((meld.shape for meld in melds if meld.seat == seat), None)
    return UNOPENED if first is None else WITH_PAIRS if first.kind == PAIR else WITH_RUNS


def worth_laid(melds: list[Laid], seat: int) -> int:
    """The worth of a seat's melds, if they were all its opening."""
    shapes = [meld.shape for meld in melds if meld.seat == seat]
    if opened_with(melds, seat) == WITH_PAIRS:
        return len(shapes)
    return sum(
        (base % NUMBERS + 1) * size + (sum(range(size)) if kind == RUN else 0)
        for kind, base, size, _ in shapes
        if kind != PAIR
    )


def least_laid(melds: list[Laid], seat: int) -> int:
    """The tiles that a seat's own melds took from its rack, before anybody laid off on them."""
    return sum(min(meld.shape.size, 3) for meld in melds if meld.seat == seat)


def _close_the_turn(values: dict[str, Any]) -> None:
    """The turn of a hand that is over is not specified, so what it says is set aside."""
    values.update(must_use=NO_TILE, opening=False, drawn=values["end"] == END_FINISH)
    if not values["drawn"]:
        values.update(opened_now=False, adds=0, new_melds=0, grown=[])
    elif values["finisher"] != NO_SEAT:
        values["mover"] = values["finisher"]


def _has_drawn(view: ParsedView, values: dict[str, Any]) -> bool:
    if values["mover"] == view.seat and values["opened"][view.seat] == UNOPENED:
        return len(view.rack) > rack_size(view.rules)
    # Between turns the stock and the piles together hold one tile more than the stock was dealt.
    loose: int = values["stock"] + sum(map(len, values["piles"]))
    return loose <= stock_size(view.rules) + view.rules.indicator_drawable


def full_racks(rules: Rules, mover: int, drawn: bool, end: int) -> list[int]:
    """What each rack would hold if nothing had been laid."""
    has_extra = drawn and end != END_FINISH
    return [rack_size(rules) + (has_extra and seat == mover) for seat in range(rules.players)]


def _rack_sizes(view: ParsedView, values: dict[str, Any]) -> list[int]:
    """Each meld is taken to have come from its own seat's rack, as far as the total allows."""
    melds: list[Laid] = values["melds"]
    full = full_racks(view.rules, values["mover"], values["drawn"], values["end"])
    sizes = [size - sum(m.shape.size for m in melds if m.seat == s) for s, size in enumerate(full)]
    surplus = len(view.rack) - sizes[view.seat]
    sizes[view.seat] = len(view.rack)
    others = [s for s in range(len(sizes)) if s != view.seat and values["opened"][s] != UNOPENED]
    for seat in others:
        least = 0 if seat == values["finisher"] else 1
        most = 0 if seat == values["finisher"] else full[seat] - least_laid(melds, seat)
        fitted = max(least, min(most, sizes[seat]))
        surplus += fitted - sizes[seat]
        sizes[seat] = fitted
    for seat in (seat for seat in others if seat != values["finisher"]):
        fitted = max(1, min(full[seat] - least_laid(melds, seat), sizes[seat] - surplus))
        surplus += fitted - sizes[seat]
        sizes[seat] = fitted
    return sizes


def _discards(rules: Rules, values: dict[str, Any]) -> int:
    """The fewest turns that leave these piles, with the seat to move where it is."""
    players, mover = rules.players, values["mover"]
    fewest = 0
    for back in range(1, players + 1):
        seat = (mover - back) % players
        made = len(values["piles"][seat]) + (back == 1 and values["must_use"] != NO_TILE)
        if made:
            fewest = max(fewest, (made - 1) * players + back)
    if "starter" in values:
        fewest += (mover - values["starter"] - fewest) % players
    on_piles = sum(map(len, values["piles"]))
    return max(on_piles, min(fewest, rules.max_turns - (values["end"] == PLAYING)))


def _known(rules: Rules, values: dict[str, Any]) -> list[list[int]]:
    if rules.visible_discards != "all":
        return [[] for _ in range(rules.players)]
    known = [list(tiles) for tiles in values["known"]]
    if values["must_use"] not in (NO_TILE, *known[values["mover"]]):
        known[values["mover"]].append(values["must_use"])
    return known
