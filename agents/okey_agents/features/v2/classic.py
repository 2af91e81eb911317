"""Classic's rows."""

from okey_agents.features.candidates import Candidate
from okey_agents.features.v1 import classic as v1
from okey_env.classic.scoring import doubles_for_colour, hand_multiplier, lone_twin
from okey_env.core.state import NO_SEAT, Knowledge, Public, offered_tile, own_rack, same_side
from okey_env.core.tiles import (
    COLOURS,
    NO_TILE,
    NUMBERS,
    OKEY_BIT,
    ONE_COLOUR,
    Tiles,
    how_many,
    minus,
    plus,
)
from okey_env.jit import kernel
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Float32, FloatGrid, Rows, Scratch, Struct


class House(Struct):
    last_discard: Float32
    hidden_discards: Float32
    no_high_ace: Float32
    lone_twin: Float32  # the seat's shown twin is a pair by itself
    doubled_hand: Float32
    shown: Float32  # the edge from a shown twin, beyond that of the default rules
    one_colour: Float32  # how near the rack is to one colour, where that doubles
    counted_turns: Float32  # under `counted`, the rack's leftover times the turns played


class Row(Struct):
    base: v1.Row
    house: House


_as_row = inside(Row)


@kernel
def _colour_share(public: Public, rack: Tiles) -> float:
    most = 0
    for colour in range(COLOURS):
        if doubles_for_colour(public, NUMBERS * colour):
            most = max(most, how_many(rack, ONE_COLOUR << (NUMBERS * colour) | OKEY_BIT))
    return max(most - 6, 0) / 4


@kernel
def _shown_edge(public: Public) -> float:
    if public.shown_by == NO_SEAT:
        return 0.0
    if same_side(public, public.seat, public.shown_by):
        return 1.0
    return -1.0 if public.rules.teams else -1 / (public.rules.players - 1)


@kernel
def _describe(public: Public, kept: Tiles, row: Row) -> None:
    rules, house = public.rules, row.house
    house.last_discard, house.hidden_discards = rules.last_discard, rules.visible_discards / 2
    house.no_high_ace, house.lone_twin = (
        not rules.ace_high,
        lone_twin(public, public.seat) != NO_TILE,
    )
    house.doubled_hand = hand_multiplier(public) - 1
    house.shown = _shown_edge(public) * min(rules.show_points * hand_multiplier(public) - 1, 8) / 2
    house.one_colour = _colour_share(public, kept)
    house.counted_turns = row.base.leftover * row.base.context.turns


@kernel
def list_seat(
    knowledge: Knowledge, rows: FloatGrid, turns: Rows[Candidate], at: int, scratch: Scratch
) -> tuple[int, int]:
    public = knowledge.public
    end, forced = v1.list_seat(knowledge, rows, turns, at, scratch)
    for place in range(at, end):
        kept, last = own_rack(knowledge), turns[place].last
        if last != NO_TILE:
            kept = minus(plus(kept, 0 if public.drawn else 1 << offered_tile(public)), 1 << last)
        _describe(public, kept, _as_row(rows[place]))
    return end, forced
