"""From a request's numbers to rules, tiles and moves that the further checks may rely on."""

import numpy as np

from okey_agents.export.messages import BAD_OPTION, EXCLUDED_OPTION, OTHER_GAME
from okey_agents.export.wire import Options, bytes_at, ints_at
from okey_env.core.moves import ADD, LAY_RUN, new_plan
from okey_env.core.state import FINE_OFF, MAX_MELDS, MAX_SEATS, RuleSet
from okey_env.core.tiles import FACES, NO_TILE, OKEY, okey_face
from okey_env.core.unpacked_moves import MAX_MOVE_TILES, UnpackedMove, new_unpacked, pack_move
from okey_env.formats.given_deal import GivenDeal
from okey_env.formats.view_input.faults import Flaw, Key, ViewFault, need, need_of, note
from okey_env.formats.view_input.partial import ABSENT, TILE_COUNT, PartialView, TileList, given_or
from okey_env.formats.view_input.ranges import within
from okey_env.jit import copy_struct, kernel
from okey_env.jit.intrinsics import address_of
from okey_env.jit.structs import Ints, Rows, bytes_in, dtype_of
from okey_env.notation.tiles import FALSE_JOKER
from okey_env.options import GAMES, OPTIONS, Option
from okey_env.rules import Rules


def _limits(option: Option) -> tuple[int, int, int]:
    """Its lowest and highest number, and any between them that it cannot be, as bits."""
    if option.words or isinstance(option.default, bool):
        return 0, max(len(option.words), 2) - 1, 0
    gaps = set(range(option.low, option.high)) - set(option.only) if option.only else ()
    return option.low, option.high, sum(1 << number for number in gaps)


def _place(name: str) -> tuple[int, int]:
    fields = dtype_of(RuleSet).fields
    assert fields
    return fields[name][1], fields[name][0].itemsize


# By option.
_LIMITS = np.array([_limits(option) for option in OPTIONS.values()])
PLACES = np.array([_place(name) for name in OPTIONS])
_OWNERS = np.array([GAMES.index(each.game) if each.game else -1 for each in OPTIONS.values()])
DEFAULTS = np.array([[getattr(Rules(game).compiled, name) for name in OPTIONS] for game in GAMES])
_TEAMS, _PLAYERS, _TAKE_FINE, _FREE_TAKE = map(
    list(OPTIONS).index, ("teams", "players", "take_fine", "free_take")
)
RULE_BYTES = bytes_in(RuleSet)


@kernel
def is_this_game(options: Options, game: int, flaw: Flaw) -> bool:
    need_of(flaw, given_or(options.game, game) == game, OTHER_GAME, game)
    return flaw.fault == 0


@kernel
def read_rules(options: Options, game: int, rules: RuleSet, flaw: Flaw) -> None:
    values = ints_at(address_of(options), (len(_LIMITS),))
    written = bytes_at(address_of(rules), (RULE_BYTES,))
    for option in range(len(values)):
        value, (low, high, gaps), (offset, size) = values[option], _LIMITS[option], PLACES[option]
        if value == ABSENT:
            value = DEFAULTS[game, option]
        elif (
            not low <= value <= high or (gaps and gaps >> value & 1) or _OWNERS[option] == 1 - game
        ):
            note(flaw, BAD_OPTION, (option, value, 0, 0))
        for byte in range(size):
            written[offset + byte] = value >> (8 * byte)
    if rules.teams and rules.players != MAX_SEATS:
        note(flaw, EXCLUDED_OPTION, (_TEAMS, _PLAYERS, 0, 0))
    if rules.free_take and rules.take_fine != FINE_OFF:
        note(flaw, EXCLUDED_OPTION, (_TAKE_FINE, _FREE_TAKE, 0, 0))


@kernel
def _tile(tile: int, indicator: int, key: int, flaw: Flaw) -> int:
    """The kernels know a false joker by the face that it stands for."""
    may_hide = key == Key.PILES or key == Key.TURN_MUST_USE
    if not (NO_TILE if may_hide else 0) <= tile <= FALSE_JOKER:
        note(flaw, ViewFault.NO_TILE, (key, tile, 0, 0))
        return OKEY
    need_of(flaw, tile != okey_face(indicator), ViewFault.OKEYS_FACE, key)
    return okey_face(indicator) if tile == FALSE_JOKER else tile


@kernel
def read_list(tiles: TileList, indicator: int, key: int, flaw: Flaw) -> None:
    within(flaw, key, tiles.count, 0, TILE_COUNT)
    for place in range(0 if flaw.fault else tiles.count):
        tiles.tiles[place] = _tile(tiles.tiles[place], indicator, key, flaw)


@kernel
def read_move(move: UnpackedMove, indicator: int, key: int, flaw: Flaw) -> None:
    within(flaw, key, move.count, 0, MAX_MOVE_TILES)
    for place in range(0 if flaw.fault else move.count):
        move.tiles[place] = _tile(move.tiles[place], indicator, key, flaw)


@kernel
def read_indicator(indicator: int, flaw: Flaw) -> bool:
    """Whether there is still no flaw."""
    need_of(flaw, indicator != ABSENT, ViewFault.MISSING, Key.INDICATOR)
    within(flaw, Key.INDICATOR, indicator, 0, FACES - 1)
    return flaw.fault == 0


@kernel
def read_deal(deal: GivenDeal, players: int, flaw: Flaw) -> None:
    within(flaw, Key.STARTER, deal.starter, 0, players - 1)
    if read_indicator(deal.indicator, flaw):
        for seat in range(players):
            need_of(flaw, deal.racks[seat].count != ABSENT, ViewFault.MISSING, Key.RACKS)
            read_list(deal.racks[seat], deal.indicator, Key.RACKS, flaw)
        need_of(flaw, deal.stock.count != ABSENT, ViewFault.MISSING, Key.STOCK)
        read_list(deal.stock, deal.indicator, Key.STOCK, flaw)


@kernel
def read_tiles(view: PartialView, players: int, flaw: Flaw) -> None:
    indicator = view.indicator
    read_indicator(indicator, flaw)
    within(flaw, Key.MELDS, view.meld_count, 0, MAX_MELDS)
    if flaw.fault:
        return
    read_list(view.rack, indicator, Key.RACK, flaw)
    read_list(view.draws, indicator, Key.DRAWS, flaw)
    for seat in range(players):
        read_list(view.piles[seat], indicator, Key.PILES, flaw)
        read_list(view.known[seat], indicator, Key.KNOWN, flaw)
    for index in range(view.meld_count):
        read_move(view.melds[index], indicator, Key.MELDS, flaw)
    if view.turn.must_use != ABSENT:
        view.turn.must_use = _tile(view.turn.must_use, indicator, Key.TURN_MUST_USE, flaw)


@kernel
def read_history(
    history: Rows[UnpackedMove], indicator: int, seats: Ints, moves: Ints, flaw: Flaw
) -> int:
    """Return how many atomic moves it has."""
    move, plan, count, melds = new_unpacked(), new_plan(), 0, 0
    for place in range(len(history)):
        copy_struct(move, history[place])
        read_move(move, indicator, Key.HISTORY, flaw)
        if not flaw.fault:
            need_of(flaw, pack_move(move, melds, plan) == 0, ViewFault.NO_MOVE, place + 1)
            need(flaw, count + plan.length <= len(moves), ViewFault.TOO_LONG)
        if flaw.fault:
            return 0
        for step in range(plan.length):
            seats[count], moves[count], count = move.seat, plan.moves[step], count + 1
        melds += LAY_RUN <= move.kind < ADD
    return count
