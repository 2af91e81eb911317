"""A view from the little that a person types, with ordinary guesses for the rest.

No tile is made up: a discard that was not typed lies face down, and so counts as unseen.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

from okey_app.coach.typed_melds import read_melds
from okey_env.core.state import (
    NO_SEAT,
    PAIR,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Knowledge,
    Public,
)
from okey_env.core.tiles import NO_TILE, OKEY
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.formats import fields
from okey_env.formats.fields import OPENED_NAMES
from okey_env.formats.record_form import fill, full_stock, rack_size, stock_size
from okey_env.formats.view_input.partial import TILE_COUNT
from okey_env.formats.view_input.ranges import MOST_WORTH
from okey_env.game.rack import view_after
from okey_env.game.view import View
from okey_env.jit.structs import as_array, new_rows
from okey_env.notation.melds import Shape, shape_tiles
from okey_env.notation.tiles import (
    check_colours,
    heap,
    read_indicator,
    read_tile,
    read_tiles,
    tile_names,
)
from okey_env.rules import Rules
from okey_env.words import plural

T = TypeVar("T")

# The rounds taken to have been drawn, when the stock is not given.
_ROUNDS_DRAWN = {"classic": 3, "101": 2}
_TILES_IN_AN_OPENING = 12


@dataclass(frozen=True)
class TypedPosition:
    """What was typed, as tiles. The player sits in seat 0."""

    rules: Rules
    indicator: int
    rack: list[int]
    left: list[int]
    discards: list[int]
    melds: list[Shape]

    @property
    def on_show(self) -> list[int]:
        return [*self.left, *self.discards, *chain(*(shape_tiles(*meld) for meld in self.melds))]


def typed_view(
    rules: Rules,
    indicator: str,
    rack: str,
    *,
    left: str | None = None,
    table: Sequence[str] = (),
    discards: str = "",
    opened: str | None = None,
    stock: int | None = None,
) -> tuple[View, list[str]]:
    """The view, and notes for the player: above all, each guess that an option could correct."""
    position = _read(rules, indicator, rack, left, table, discards)
    kind = _opened(position, opened)
    drawn = _has_drawn(position, kind)
    left_in_stock = _stock(position, drawn, stock)
    _check_twin(position, left_in_stock)
    view = _view(position, kind, drawn, left_in_stock)
    return view, list(_notes(position, view, opened is None, stock is None))


def _notes(
    position: TypedPosition, view: View, guessed_opening: bool, guessed_stock: bool
) -> Iterator[str]:
    public, held = view.public, plural(len(position.rack), "tile")
    if kind := OPENED_NAMES[public.opened[0]]:
        if guessed_opening:
            yield f"With {held} you must have opened; taken to be with {kind} (--opened)."
        if public.drawn:
            yield "You are taken to have drawn; if you have not, give --left."
        if not position.melds:
            yield "Without --table, nothing can be laid off and no discard looks playable."
    elif public.drawn and position.left:
        yield f"With {held} you have drawn, so the tile on the left can no longer be taken."
    elif not public.drawn and not position.left:
        yield f"With {held} you have yet to draw; give --left to learn whether to take."
    if position.left and not public.drawn:
        try:
            view_after(view, ["take"])
        except IllegalMoveError as refusal:
            yield f"You {refusal}."
    if view.rules.swap_fine and any(OKEY in shape_tiles(*meld) for meld in position.melds):
        whose = "an opponent's" if public.melds[0].seat else "your own"
        yield f"The melds are taken to be {whose}, which decides the fine for a swap."
    if (
        view.rules.game == "classic"
        and view.rules.show_points
        and view.indicator_face in position.rack
    ):
        yield "If this is your first turn, show the indicator's twin before you draw."
    if guessed_stock:
        yield f"The stock is taken to hold {plural(int(public.stock), 'tile')} (--stock)."


def _option(name: str, read: Callable[[], T]) -> T:
    try:
        return read()
    except OkeyError as error:
        raise OkeyError(f"{name}: {error}") from None


def _read(
    rules: Rules, indicator: str, rack: str, left: str | None, table: Sequence[str], discards: str
) -> TypedPosition:
    up = _option("--indicator", lambda: read_indicator(indicator))
    position = TypedPosition(
        rules,
        up,
        _option("--rack", lambda: read_tiles(rack, up, as_printed=True)),
        _option("--left", lambda: [read_tile(left, up, as_printed=True)]) if left else [],
        _option("--discards", lambda: read_tiles(discards, up, as_printed=True)),
        _option("--table", lambda: read_melds(table, up)),
    )
    check_colours(indicator, rack, left, discards, *table)
    if position.melds and rules.game != "101":
        raise OkeyError("--table: nothing is laid on the table in Classic; is it --rules 101?")
    if any(meld.size == 1 for meld in position.melds) and not rules.indicator_pair:
        raise OkeyError('--table: the twin is a pair by itself only with "indicator_pair"')
    heap(position.rack + position.on_show, up)
    return position


def _opened(position: TypedPosition, stated: str | None) -> int:
    """How the player has opened, which a rack of its size must allow."""
    rules, held = position.rules, len(position.rack)
    full, is_101 = rack_size(rules), rules.game == "101"
    if stated is not None and not is_101:
        raise OkeyError("--opened: there is no opening in Classic")
    if stated is None and held in (full, full + 1):
        return UNOPENED
    # The smallest opening is one pair, but a rack so nearly full is far likelier a miscount.
    if not is_101 or not 1 <= held <= (full if stated else full - 2):
        hint = "; is it --rules 101?" if not is_101 and held > full + 4 else ""
        sizes = f"{full} before the draw and {full + 1} after it"
        sizes += ", and fewer only once it has opened" if is_101 else ""
        raise OkeyError(f"--rack has {plural(held, 'tile')}, and a rack holds {sizes}{hint}")
    if stated is not None:
        return WITH_RUNS + _option("--opened", lambda: fields.word(OPENED_NAMES[1:])(stated))
    return WITH_PAIRS if {meld.kind for meld in position.melds} == {PAIR} else WITH_RUNS


def _has_drawn(position: TypedPosition, opened: int) -> bool:
    if opened == UNOPENED:
        return len(position.rack) > rack_size(position.rules)
    return not position.left


def _stock(position: TypedPosition, drawn: bool, stated: int | None) -> int:
    rules = position.rules
    dealt = full_stock(rules)
    # Between turns the stock and the piles hold one tile more than the stock was dealt.
    most = dealt - len(position.discards) - (len(position.left) if drawn else 0)
    least = 0 if drawn or (rules.last_discard and position.left) else 1
    if most < least:
        raise OkeyError(f"--discards: the piles hold at most {dealt - least} tiles here")
    if stated is None:
        return min(most, dealt - _ROUNDS_DRAWN[rules.game] * rules.players)
    return fields.whole("--stock", stated, least, most)


def _check_twin(position: TypedPosition, stock: int) -> None:
    was_drawn = position.rules.indicator_drawable and not stock
    if (position.rack + position.on_show).count(position.indicator) == 2 and not was_drawn:
        name = tile_names(position.indicator)[position.indicator]
        raise OkeyError(f"one {name} too many: of its two tiles, one is the indicator")


def _others(position: TypedPosition, opened: int, drawn: bool) -> list[tuple[int, int]]:
    """How each other seat opened, and its share of the tiles that the player did not lay."""
    rules, melds = position.rules, position.melds
    others, most = rules.players - 1, rack_size(rules) - 1
    own = rack_size(rules) + drawn - len(position.rack)
    laid = sum(meld.size for meld in melds) - own
    if laid > others * most:
        raise OkeyError("--table has more tiles than the racks could have laid")
    # Melds that the player's own opening does not explain were laid by some other seat.
    foreign = [meld for meld in melds if (meld.kind == PAIR) != (opened == WITH_PAIRS)]
    laid = min(max(laid, sum(meld.size for meld in foreign)), others * most)
    in_pairs = opened != WITH_PAIRS and any(meld.kind == PAIR for meld in melds)
    seats = min(others, max(round(laid / _TILES_IN_AN_OPENING), -(-laid // most)))
    kinds = [WITH_PAIRS if in_pairs and seat == 0 else WITH_RUNS for seat in range(seats)]
    openers = [(kind, (laid + seat) // seats) for seat, kind in enumerate(kinds)]
    return [(UNOPENED, 0)] * (others - seats) + openers


def _view(position: TypedPosition, opened: int, drawn: bool, stock: int) -> View:
    rules, knowledge = position.rules, new_rows(Knowledge, 1)
    public, others = knowledge[0].public, _others(position, opened, drawn)
    kinds = [opened, *(kind for kind, _ in others)]
    sizes = [len(position.rack), *(rack_size(rules) - laid for _, laid in others)]
    # Late enough that the twin can no longer be shown.
    number = min(max(stock_size(rules) - stock, rules.players), rules.max_turns - 1)
    values = {
        "rules": rules.compiled,
        "indicator": position.indicator,
        "stock": stock,
        "rack_sizes": sizes,
        "opened": kinds,
        "opening_worth": [
            (0, min(rules.threshold, MOST_WORTH), rules.min_pairs)[kind] for kind in kinds
        ],
        "totals": [rules.start_points] * rules.players,
        "seating": list(range(rules.players)),
        "number": number,
        "starter": -number % rules.players,
        "drawn": drawn,
        "must_use": NO_TILE,
        "shown_by": NO_SEAT,
        "finisher": NO_SEAT,
    }
    fill(public, values)
    public.seen_once, public.seen_twice = heap(position.on_show, position.indicator)
    turned_up = not rules.indicator_drawable
    _pile_up(public, position, TILE_COUNT - turned_up - stock - sum(sizes) - len(position.on_show))
    _lay_out(public, position.melds, kinds)
    knowledge[0].rack_once, knowledge[0].rack_twice = heap(position.rack, position.indicator)
    return View(rules, knowledge, None)


def _pile_up(public: Public, position: TypedPosition, face_down: int) -> None:
    piles: list[list[int]] = [[] for _ in range(position.rules.players)]
    # Whose they were is not told, and the pile two seats back says least about the next seat.
    piles[-2] += position.discards
    piles[-1] += position.left
    for _ in range(face_down):
        min(reversed(piles), key=len).insert(0, NO_TILE)
    for seat, pile in enumerate(piles):
        public.piles[seat, : len(pile)] = pile
        public.pile_sizes[seat] = len(pile)


def _lay_out(public: Public, melds: list[Shape], kinds: list[int]) -> None:
    """Whose a meld is matters only to `swap_fine`. If any other seat has opened, the left has."""
    owner = len(kinds) - 1 if kinds[-1] != UNOPENED else 0
    rows = [(meld.real, meld.kind, owner, meld.base, meld.size) for meld in melds]
    as_array(public.melds)[: len(rows)] = rows
    public.meld_count = len(rows)
