"""Whether a position without a history could arise, and so is safe to hand to the kernels."""

from collections import Counter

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
from okey_env.core.tiles import NO_TILE
from okey_env.errors import OkeyError
from okey_env.game.fields import OPENED_NAMES
from okey_env.game.record_form import TILE_COUNT, stock_size
from okey_env.game.view_form import Facts
from okey_env.game.view_input.defaults import full_racks, least_laid, opened_with, worth_laid
from okey_env.game.view_input.parsing import ParsedView
from okey_env.notation.melds import shape_tiles
from okey_env.notation.tiles import tile_names
from okey_env.words import plural, quote


def check(view: ParsedView, facts: Facts) -> None:
    for part in (_game, _result, _melds, _racks, _total, _piles, _copies, _turn, _opening, _limits):
        part(view, facts)


def _need(holds: object, message: str) -> None:
    if not holds:
        raise OkeyError(message)


def _game(view: ParsedView, facts: Facts) -> None:
    if view.rules.game == "101":
        _need(facts.shown_by == NO_SEAT, '"shown_by": the twin is shown only in Classic')
    else:
        shows = view.rules.show_points or facts.shown_by == NO_SEAT
        _need(shows, '"shown_by": there is no show, since "show_points" is 0')
        _need(not facts.melds, '"melds": nothing is laid on the table in Classic')
        _need(not any(facts.penalties), '"penalties": there are none in Classic')
        _need(facts.must_use == NO_TILE, '"must_use": a taken tile need not be used in Classic')


def _result(view: ParsedView, facts: Facts) -> None:
    _need(
        (facts.end == END_FINISH) == (facts.finisher != NO_SEAT),
        'a hand has a "finisher" exactly when its "end" is "finish"',
    )
    if facts.end != PLAYING:
        _need("scores" in view.facts, '"scores" is missing, and the hand is over')
    else:
        _need(not any(facts.scores), 'there are "scores", but no "end"')


def _melds(view: ParsedView, facts: Facts) -> None:
    for seat, opened in enumerate(facts.opened):
        by_melds = opened_with(facts.melds, seat)
        if opened != by_melds:
            raise OkeyError(
                f'"opened" is {quote(OPENED_NAMES[opened])} for seat {seat}, but its "melds" '
                f"make that {quote(OPENED_NAMES[by_melds])}"
            )
        if opened == UNOPENED and facts.opening_worth[seat]:
            raise OkeyError(f'"opening_worth": seat {seat} has not opened, so its worth is 0')
    for index, (seat, shape) in enumerate(facts.melds):
        if shape.kind != PAIR and facts.opened[seat] == WITH_PAIRS:
            raise OkeyError(f"meld {index}: seat {seat} opened with pairs, and lays only pairs")
        if shape.kind == PAIR and WITH_PAIRS not in facts.opened:
            raise OkeyError(f"meld {index}: no pair is laid until a seat has opened with pairs")
        if shape.size == 1 and not (view.rules.indicator_pair and shape.base == view.indicator):
            raise OkeyError(f'meld {index}: only the twin, with "indicator_pair", is a pair alone')


def _racks(view: ParsedView, facts: Facts) -> None:
    if facts.rack_sizes[view.seat] != len(view.rack):
        raise OkeyError(
            f'"rack" has {plural(len(view.rack), "tile")}, and "rack_sizes" gives '
            f"seat {view.seat} {facts.rack_sizes[view.seat]}"
        )
    full = full_racks(view.rules, facts.mover, facts.drawn, facts.end)
    for seat, size in enumerate(facts.rack_sizes):
        # This bounds the melds that the table can come to hold.
        least, most = 1, full[seat] - least_laid(facts.melds, seat)
        if facts.opened[seat] == UNOPENED:
            least = most
        if seat == facts.finisher and view.rules.game == "101":
            least, most = 0, min(most, 0)
        if not least <= size <= most:
            raise OkeyError(_wrong_rack(view, facts, seat, least, most))


def _wrong_rack(view: ParsedView, facts: Facts, seat: int, least: int, most: int) -> str:
    if most < least:
        return f'"melds": seat {seat} has laid more tiles than its rack could spare'
    start = f"the rack of seat {seat} has {plural(facts.rack_sizes[seat], 'tile')}"
    when = ""
    if seat == facts.mover and facts.end == PLAYING:
        when = " after its draw" if facts.drawn else " before its draw"
    if least == most:
        why = ", since it has no melds" if view.rules.game == "101" and most else ""
        return f"{start}, and must have {most}{when}{why}"
    return f"{start}, and with its melds on the table must have from {least} to {most}{when}"


def _total(view: ParsedView, facts: Facts) -> None:
    piled = sum(map(len, facts.piles))
    parts = {
        "in the stock": facts.stock,
        "in the racks": sum(facts.rack_sizes),
        "on the piles": piled,
        "in melds": sum(meld.shape.size for meld in facts.melds),
        "turned up": int(not view.rules.indicator_drawable),
        "that finished": int(facts.end == END_FINISH),
    }
    if (total := sum(parts.values())) != TILE_COUNT:
        places = ", ".join(f"{count} {place}" for place, count in parts.items() if count)
        raise OkeyError(f"the tiles add up to {total}, not {TILE_COUNT}: {places}")
    # This bounds the piles: a tile leaves them or the stock at the start of every turn.
    loose = stock_size(view.rules) + view.rules.indicator_drawable + (not facts.drawn)
    if facts.stock + piled != loose:
        raise OkeyError(
            f"the stock and the piles add up to {facts.stock + piled} tiles, and must be {loose} "
            f"{'after' if facts.drawn else 'before'} the turn's draw"
        )


def _piles(view: ParsedView, facts: Facts) -> None:
    rules = view.rules
    left = (view.seat - 1) % rules.players
    for seat, pile in enumerate(facts.piles):
        is_near = rules.visible_discards == "neighbours" and seat in (view.seat, left)
        if NO_TILE in (pile if is_near or rules.visible_discards == "all" else pile[-1:]):
            raise OkeyError(
                f'"piles": seat {seat}: "?" stands for a tile that "visible_discards" = '
                f'"{rules.visible_discards}" does not hide'
            )


def _copies(view: ParsedView, facts: Facts) -> None:
    names = tile_names(view.indicator)
    own = Counter(view.rack)
    certain = [list(known) for known in facts.known]
    if facts.must_use not in (NO_TILE, *certain[facts.mover]):
        certain[facts.mover].append(facts.must_use)
    for tile in Counter(certain[view.seat]) - own:
        raise OkeyError(f'by "known" or "must_use" the seat holds {names[tile]}; "rack" lacks it')
    copies = own + Counter(tile for pile in facts.piles for tile in pile if tile != NO_TILE)
    copies.update(tile for meld in facts.melds for tile in shape_tiles(*meld.shape))
    copies[view.indicator] += not (view.rules.indicator_drawable and facts.stock == 0)
    for seat, tiles in enumerate(certain):
        if len(tiles) > facts.rack_sizes[seat]:
            raise OkeyError(f'"known": seat {seat} has more known tiles than its rack holds')
        copies.update(tiles if seat != view.seat else ())
    tile, most = copies.most_common(1)[0]
    if most > 2:
        raise OkeyError(
            f'the rack, the piles, the melds, "known" and the indicator have {most} of '
            f"{names[tile]}; there are two of each tile"
        )


def _turn(view: ParsedView, facts: Facts) -> None:
    rules = view.rules
    piled = sum(map(len, facts.piles))
    _need(
        facts.number >= piled, f'the turn\'s "number" counts discards, and the piles have {piled}'
    )
    if facts.end != PLAYING:
        return
    _need(facts.number < rules.max_turns, 'the hand has reached "max_turns", but has no "end"')
    if facts.drawn:
        _need(not (rules.free_take and facts.must_use != NO_TILE), 'no "must_use" with "free_take"')
        return
    left = (facts.mover - 1) % rules.players
    _need(facts.piles[left], f"seat {facts.mover} has yet to draw, but seat {left} has no discard")
    _need(facts.stock or rules.last_discard, 'the stock is empty, but the hand has no "end"')
    _need(set(facts.opened) != {WITH_PAIRS}, 'all opened with pairs, but the hand has no "end"')
    _need(
        facts.must_use == NO_TILE and not (facts.opening or facts.opened_now or facts.adds),
        f'seat {facts.mover} has yet to draw, so its "turn" can have nothing done in it',
    )


def _opening(view: ParsedView, facts: Facts) -> None:
    mover, limit = facts.mover, view.rules.layoff_limit
    if facts.opened[mover] == WITH_PAIRS and limit:
        _need(facts.adds <= limit, f'the turn has more "adds" than the "layoff_limit" of {limit}')
    if facts.opened[mover] == UNOPENED:
        _need(
            not (facts.opening or facts.opened_now or facts.adds),
            f'seat {mover} has no melds, so its "turn" has no opening and no adds',
        )
    elif facts.opening:
        _need(facts.opened_now, 'an opening that is going on began in this turn: "opened_now"')
        own = [meld.shape for meld in facts.melds if meld.seat == mover]
        worth = worth_laid(facts.melds, mover)
        _need(
            facts.opening_worth[mover] == worth,
            f'"opening_worth": the melds of the opening of seat {mover} make that {worth}',
        )
        _need(
            facts.opened[mover] != WITH_RUNS or all(shape.kind != PAIR for shape in own),
            f'seat {mover} has laid a pair after runs and sets, which ends its "opening"',
        )
    elif facts.opened_now:
        _need(facts.must_use == NO_TILE, '"must_use": a taken tile is used before the opening ends')


def _limits(view: ParsedView, facts: Facts) -> None:
    """What the house rules allow in one turn."""
    rules, mover, old = view.rules, facts.mover, len(facts.melds) - facts.new_melds
    if rules.wait_after_opening and facts.opened_now and facts.end == PLAYING:
        _need(facts.opening, 'with "wait_after_opening" an "opening" lasts to the end of its turn')
    if not rules.tracks_turn:
        return
    new = facts.melds[max(old, 0) :]
    _need(
        old >= 0 and all(meld.seat == mover for meld in new),
        f'the turn\'s "melds" counts the last melds, which seat {mover} must have laid',
    )
    if facts.opened_now:
        older = (meld.seat for meld in facts.melds[:old])
        _need(mover not in older, f'with "opened_now", all the "melds" of seat {mover} are new')
    if new or facts.grown:
        _need(facts.drawn, f'seat {mover} has yet to draw, so its "turn" has no "melds" or "grown"')
    if facts.opened[mover] == WITH_RUNS and rules.extra_pairs is not None:
        pairs = sum(meld.shape.kind == PAIR for meld in new)
        _need(pairs <= rules.extra_pairs, 'the turn has more new pairs than "extra_pairs" allows')
    _grown(view, facts, old)


def _grown(view: ParsedView, facts: Facts, old: int) -> None:
    melds = [meld for meld, _, _ in facts.grown]
    _need(len(set(melds)) == len(melds), '"grown" lists a meld twice')
    for meld, low, high in facts.grown:
        _need(meld < old, f'"grown" is for melds of earlier turns, and meld {meld} is not one')
        shape = facts.melds[meld].shape
        fits = shape.size - low - high >= 3 and (shape.kind == RUN or not low)
        _need(fits, f'"grown": meld {meld} cannot have had these lay-offs; a set\'s counts as high')
        made = low + high if view.rules.layoff_cap_per == "meld" else max(low, high)
        _need(made <= (view.rules.layoff_cap or made), f'"grown": meld {meld} is over "layoff_cap"')
    added = sum(low + high for _, low, high in facts.grown)
    _need(added <= facts.adds, '"grown" has more lay-offs than the turn\'s "adds"')
    _need(not (added and facts.opening), '"grown": a lay-off on an older meld ends the "opening"')
