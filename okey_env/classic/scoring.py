"""What a Classic hand costs each seat, and the lines that say how that came about."""

from okey_env.classic.parts import Parts, is_set, list_parts, part_extra, part_size
from okey_env.core.score_lines import Line, Part, write_line
from okey_env.core.state import (
    NO_SEAT,
    ONE_COLOUR_OFF,
    ONE_COLOUR_RED_BLACK,
    Public,
    Table,
    rack_of,
    same_side,
)
from okey_env.core.tiles import (
    ALL_FACES,
    COLOUR,
    COLOURS,
    NO_TILE,
    NUMBER,
    NUMBERS,
    OKEY,
    ONE_COLOUR,
    Tiles,
    face_points,
    has,
    minus,
    okey_face,
    okeys,
    points,
)
from okey_env.jit import count, entry, kernel, lowest, on_stack, shared
from okey_env.jit.structs import Rows

FINISH_POINTS = 2
_RED, _BLACK = 0, 3

_new_parts = on_stack(Parts)


@entry
def lone_twin(public: Public, seat: int) -> int:
    """The tile that is a pair by itself for this seat, or NO_TILE."""
    return public.indicator if public.rules.indicator_pair and public.shown_by == seat else NO_TILE


@entry
def is_seven_pairs(tiles: Tiles, twin: int) -> bool:
    if twin != NO_TILE and has(tiles.once, twin):
        rest = minus(tiles, 1 << twin)
        return count(rest.once & ~rest.twice & ALL_FACES) <= okeys(tiles) + 1
    return count(tiles.once & ~tiles.twice & ALL_FACES) <= okeys(tiles)


@kernel
def _is_red_or_black(face: int) -> bool:
    return bool(COLOUR[face] == _RED or COLOUR[face] == _BLACK)


@entry
def hand_multiplier(public: Public) -> int:
    """What multiplies every loss in this hand."""
    return 2 if public.rules.red_black_doubles and _is_red_or_black(public.indicator) else 1


@kernel
def doubles_for_colour(public: Public, face: int) -> bool:
    """Whether a finish that is all in this face's colour doubles."""
    if public.rules.one_colour == ONE_COLOUR_RED_BLACK:
        return _is_red_or_black(face)
    return public.rules.one_colour != ONE_COLOUR_OFF


@kernel
def _is_one_colour(public: Public, tiles: Tiles) -> bool:
    face = lowest(tiles.once)
    others = tiles.once & ALL_FACES & ~(ONE_COLOUR << (NUMBERS * COLOUR[face]))
    return bool(others == 0 and doubles_for_colour(public, face))


@entry
def finish_multiplier(public: Public, kept: Tiles, last: int) -> int:
    """For the seat to move, finishing with `last` and keeping these 14 tiles."""
    pairs = is_seven_pairs(kept, lone_twin(public, public.seat))
    return 1 << (int(last == OKEY) + int(pairs) + int(_is_one_colour(public, kept)))


@kernel
def _most_saved(found: Parts, first: int, end: int, rest: Tiles, wild: int, worth: int) -> int:
    """The most points that melds can hold, with `wild` okeys of `worth` points each."""
    best = 0
    for index in range(first, end):
        part = found.parts[index]
        faces = part & ALL_FACES
        if faces & ~rest.once:
            continue
        room = COLOURS - part_size(part) if is_set(part) else wild
        for used in range(3 + part_extra(part) - part_size(part), min(room, wild) + 1):
            others = _most_saved(found, index, end, minus(rest, faces), wild - used, worth)
            best = max(best, face_points(faces) + used * worth + others)
    if wild == 2:
        singles = rest.once & ALL_FACES
        while singles:
            tile = lowest(singles)
            others = _most_saved(found, first, end, minus(rest, 1 << tile), 0, worth)
            best = max(best, NUMBER[tile] + 2 * worth + others)
            singles &= singles - 1
    return best


@entry
def leftover(rack: Tiles, ace_high: bool, indicator: int) -> int:
    """The least sum of numbers that the rack can leave outside runs and sets."""
    found = _new_parts()
    listed = list_parts(rack, ace_high, ALL_FACES, found)
    worth = int(NUMBER[okey_face(indicator)])
    total = points(rack) + okeys(rack) * worth
    return total - _most_saved(found, 0, listed, rack, okeys(rack), worth)


@kernel
def _finish_loss(table: Table, seat: int) -> int:
    """What a finish by another side costs this seat's side, before any multiplier."""
    public = table.public
    if not public.rules.counted:
        return FINISH_POINTS
    loss = 0
    for member in range(public.rules.players):
        if same_side(public, seat, member):
            loss += leftover(rack_of(table, member), public.rules.ace_high, public.indicator)
    return loss


@kernel
def seat_points(public: Public, seat: int, for_finish: int) -> int:
    """`for_finish` is what another side's finish costs the seat, with its multiplier, or 0."""
    is_shown = public.shown_by != NO_SEAT and not same_side(public, seat, public.shown_by)
    return -(for_finish + is_shown * public.rules.show_points) * hand_multiplier(public)


@shared
def score(table: Table, last: int) -> None:
    """Score a hand that has just ended. `last` is the finishing tile, if there is one."""
    public = table.public
    for seat in range(public.rules.players):
        loss = 0
        if public.finisher != NO_SEAT and not same_side(public, seat, public.finisher):
            multiplier = finish_multiplier(public, rack_of(table, public.finisher), last)
            loss = multiplier * _finish_loss(table, seat)
        public.scores[seat] = seat_points(public, seat, loss)


@kernel
def _finish_lines(table: Table, seat: int, last: int, lines: Rows[Line], at: int) -> int:
    public, rules = table.public, table.public.rules
    if same_side(public, seat, public.finisher):
        part = Part.FINISHED if seat == public.finisher else Part.PARTNER_FINISHED
        write_line(lines, at, seat, part, (0, 1, 1, 1)).tile = last
        return at + 1
    multiplier = finish_multiplier(public, rack_of(table, public.finisher), last)
    if not rules.counted:
        factors = (-FINISH_POINTS, multiplier, hand_multiplier(public), 1)
        write_line(lines, at, seat, Part.OPPONENT_FINISHED, factors)
        return at + 1
    for member in (seat, seat ^ 2):
        if same_side(public, seat, member):
            loose = leftover(rack_of(table, member), rules.ace_high, public.indicator)
            part = Part.LOOSE_TILES if member == seat else Part.PARTNER
            write_line(lines, at, seat, part, (-loose, multiplier, hand_multiplier(public), 1))
            at += 1
    return at


@entry
def itemise(tables: Rows[Table], last: int, lines: Rows[Line], at: int) -> int:
    """Write the lines of a hand that is over from `at` on, and return their end."""
    table, public = tables[0], tables[0].public
    for seat in range(public.rules.players):
        if public.finisher != NO_SEAT:
            at = _finish_lines(table, seat, last, lines, at)
        if seat_points(public, seat, 0):
            factors = (-public.rules.show_points, hand_multiplier(public), 1, 1)
            write_line(lines, at, seat, Part.TWIN_SHOWN, factors)
            at += 1
    return at
