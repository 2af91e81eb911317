"""The kernels behind an export's functions that begin a hand or a match, or analyse a rack.

Each takes the address of the `ExportedGame`, and then the arguments that the C header describes.
"""

from okey_agents.export import messages
from okey_agents.export.packing import name_groups
from okey_agents.export.playing import (
    STAMP,
    engine_at,
    game_at,
    hand_at,
    is_readable,
    publish,
    record_at,
    try_move,
)
from okey_agents.export.seeds import PLAY, key_of
from okey_agents.export.unpacking import (
    is_this_game,
    read_deal,
    read_indicator,
    read_list,
    read_rules,
)
from okey_agents.export.wire import (
    WRONG_DRAW,
    WRONG_TAKE,
    Code,
    Game,
    Hand,
    Match,
    Options,
    Record,
    Setup,
    moves_at,
)
from okey_agents.export.workspace import Space, outcome, scratch_of, space_in, workspace_at
from okey_env.core.chance import mix
from okey_env.core.deal import deal as deal_table
from okey_env.core.match import MatchState, deal_hand, settle_hand
from okey_env.core.match import begin_match as begin_state
from okey_env.core.moves import DRAW, TAKE
from okey_env.core.state import END_TURN_LIMIT, MAX_SEATS, NO_SEAT, PLAYING, Public
from okey_env.core.tiles import OKEY, okey_face
from okey_env.core.unpacked_moves import UnpackedMove, new_unpacked
from okey_env.formats.fields import MAX_POINTS
from okey_env.formats.given_deal import GivenDeal, lay_given
from okey_env.formats.recorded_moves import check_named
from okey_env.formats.view_input.faults import Flaw, Key, ViewFault, need, need_of, note
from okey_env.formats.view_input.partial import ABSENT, MAX_HISTORY, TILE_COUNT, TileList, given_or
from okey_env.formats.view_input.ranges import within
from okey_env.game.analysis import Findings, analyse_rack
from okey_env.jit import copy_struct, kernel, on_stack
from okey_env.jit.addresses import Address, struct_at
from okey_env.options import LARGEST

_setup_at, _match_at = struct_at(Setup), struct_at(Match)
_tiles_at, _findings_at = struct_at(TileList), struct_at(Findings)
_new_deal = on_stack(GivenDeal)


@kernel
def _read_rules(engine: Address, options: Options, space: Space, refusal: int) -> int:
    """Return the code for any flaw of this call."""
    game, reading = engine_at(engine).game, space.reading
    if not is_this_game(options, game, reading.flaw):
        return Code.WRONG_GAME.value
    read_rules(options, game, reading.rules, reading.flaw)
    return refusal


@kernel
def _begun(game: Game, in_match: bool, ticket: int) -> None:
    hand = game.opaque
    hand.stamp, hand.move_count, hand.in_match, hand.ticket = STAMP, 0, in_match, ticket
    publish(game)


@kernel
def _key(setup: Setup) -> int:
    return key_of(PLAY, setup.seed, setup.seed_is_unsigned == 1)


@kernel
def deal(engine: Address, given: Address, game: Address, workspace: Address) -> int:
    space, setup, table = space_in(workspace), _setup_at(given), game_at(game).opaque.table
    refusal = _read_rules(engine, setup.rules, space, Code.BAD_REQUEST)
    rules, flaw = space.reading.rules, space.reading.flaw
    within(flaw, Key.STARTER, setup.starter, 0, rules.players - 1)
    for seat in range(0 if flaw.fault else rules.players):
        within(flaw, Key.TOTALS, setup.totals[seat], -MAX_POINTS, MAX_POINTS)
    if not flaw.fault:
        deal_table(table, rules, mix(_key(setup), 0), given_or(setup.starter, NO_SEAT))
        for seat in range(rules.players):
            table.public.totals[seat] = given_or(setup.totals[seat], rules.start_points)
        _begun(game_at(game), False, 0)
    return outcome(workspace, space, refusal)


@kernel
def _read_standing(record: Record, public: Public, flaw: Flaw) -> None:
    within(flaw, Key.HAND, record.hand, 0, LARGEST)
    public.hand = given_or(record.hand, 0)
    for seat in range(public.rules.players):
        within(flaw, Key.TOTALS, record.totals[seat], -MAX_POINTS, MAX_POINTS)
        within(flaw, Key.SEATING, record.seating[seat], 0, MAX_SEATS - 1)
        public.totals[seat] = given_or(record.totals[seat], public.rules.start_points)
        public.seating[seat] = given_or(record.seating[seat], seat)


@kernel
def _agree(flaw: Flaw, key: int, stated: int, true: int) -> None:
    need_of(flaw, given_or(stated, true) == true, messages.OTHER_RESULT, key)


@kernel
def _check_result(record: Record, public: Public, flaw: Flaw) -> None:
    within(flaw, Key.END, record.end, 0, END_TURN_LIMIT)
    within(flaw, Key.FINISHER, record.finisher, 0, public.rules.players - 1)
    if public.end != PLAYING:
        _agree(flaw, Key.END, record.end, public.end)
        _agree(flaw, Key.FINISHER, record.finisher, public.finisher)
        for seat in range(public.rules.players):
            stated, true = record.scores[seat], public.scores[seat]
            if given_or(stated, true) != true:
                note(flaw, messages.OTHER_SCORE, (seat, stated, true, 0))


@kernel
def _play_recorded(
    engine: Address, hand: Hand, given: UnpackedMove, place: int, space: Space
) -> int:
    """Return the rule that it breaks, or 0."""
    move, flaw = new_unpacked(), space.reading.flaw
    copy_struct(move, given)
    if (move.kind == DRAW or move.kind == TAKE) and move.count == 1:
        # A tile that cannot be read stays in the move, for `try_move` to refuse.
        named = new_unpacked()
        if is_readable(given, hand.table.public.indicator, named):
            move.count = 0
            check_named(hand.table, move.kind, named.tiles[0], place, flaw)
    if flaw.fault:
        return WRONG_DRAW if move.kind == DRAW else WRONG_TAKE
    broken = try_move(engine_at(engine), hand, move, space)
    messages.note_rule(flaw, messages.ILLEGAL_IN_RECORD, broken, place)
    return broken


@kernel
def _replay(engine: Address, record: Record, history: Address, game: Game, space: Space) -> int:
    """Return the rule that a move breaks, or 0."""
    hand, given, rules, flaw = game.opaque, _new_deal(), space.reading.rules, space.reading.flaw
    copy_struct(given, record.deal)
    within(flaw, Key.MOVES, record.move_count, 0, MAX_HISTORY if history else 0)
    read_deal(given, rules.players, flaw)
    if flaw.fault:
        return 0
    moves, draws, broken = moves_at(history, (given_or(record.move_count, 0),)), 0, 0
    for place in range(len(moves)):
        draws += moves[place].kind == DRAW
    lay_given(given, draws, rules, hand.table, flaw)
    if flaw.fault:
        return 0
    _read_standing(record, hand.table.public, flaw)
    _begun(game, record.seating[0] != ABSENT, 0)
    for place in range(len(moves)):
        if not flaw.fault:
            broken = _play_recorded(engine, hand, moves[place], place + 1, space)
    _check_result(record, hand.table.public, flaw)
    publish(game)
    return broken


@kernel
def from_record(
    engine: Address, given: Address, history: Address, game: Address, workspace: Address
) -> int:
    space, record = space_in(workspace), record_at(given)
    refusal, flaw = _read_rules(engine, record.rules, space, Code.BAD_RECORD), space.reading.flaw
    if not flaw.fault:
        workspace_at(workspace).rule = _replay(engine, record, history, game_at(game), space)
    if flaw.fault:
        game_at(game).opaque.stamp = 0
    return outcome(workspace, space, refusal)


@kernel
def _publish_match(match: Match) -> None:
    state = match.opaque.state
    match.over, match.hands, match.players = state.over, state.hand, state.rules.players
    for player in range(MAX_SEATS):
        match.totals[player], match.places[player] = state.totals[player], state.places[player]


@kernel
def _state_at(engine: Address, match: Address, flaw: Flaw) -> MatchState:
    """It may be used only if that leaves no flaw."""
    kept = _match_at(match).opaque
    is_ours = kept.stamp == STAMP and kept.state.rules.game == engine_at(engine).game
    need(flaw, is_ours, messages.NOT_BEGUN)
    need(flaw, not kept.state.over, messages.MATCH_OVER)
    return kept.state


@kernel
def begin_match(engine: Address, given: Address, match: Address, workspace: Address) -> int:
    space, setup, kept = space_in(workspace), _setup_at(given), _match_at(match).opaque
    refusal = _read_rules(engine, setup.rules, space, Code.BAD_REQUEST)
    if not space.reading.flaw.fault:
        begin_state(kept.state, space.reading.rules, _key(setup), NO_SEAT)
        kept.stamp = STAMP
        _publish_match(_match_at(match))
    return outcome(workspace, space, refusal)


@kernel
def next_hand(engine: Address, match: Address, game: Address, workspace: Address) -> int:
    space = space_in(workspace)
    state = _state_at(engine, match, space.reading.flaw)
    if not space.reading.flaw.fault:
        deal_hand(state, game_at(game).opaque.table)
        _begun(game_at(game), True, mix(state.key, state.deals))
    return outcome(workspace, space, Code.BAD_REQUEST)


@kernel
def settle(engine: Address, match: Address, game: Address, workspace: Address) -> int:
    space = space_in(workspace)
    flaw = space.reading.flaw
    state, hand = _state_at(engine, match, flaw), hand_at(engine, game, space)
    need(flaw, hand.ticket == mix(state.key, state.deals), messages.OTHER_HAND)
    need(flaw, hand.table.public.end != PLAYING, messages.HAND_GOES_ON)
    if not flaw.fault:
        settle_hand(state, hand.table)
        _publish_match(_match_at(match))
    return outcome(workspace, space, Code.BAD_REQUEST)


@kernel
def analyse(
    engine: Address,
    given: Address,
    tiles: Address,
    indicator: int,
    analysis: Address,
    workspace: Address,
) -> int:
    space, found = space_in(workspace), _findings_at(analysis)
    refusal = _read_rules(engine, _setup_at(given).rules, space, Code.BAD_REQUEST)
    rack, rules, flaw = space.reading.given.rack, space.reading.rules, space.reading.flaw
    copy_struct(rack, _tiles_at(tiles))
    need_of(flaw, rack.count != ABSENT, ViewFault.MISSING, Key.RACK)
    if read_indicator(indicator, flaw):
        # A player reads these off a real rack, where the okey's face is the okey.
        for place in range(min(rack.count, TILE_COUNT)):
            rack.tiles[place] = (
                OKEY if rack.tiles[place] == okey_face(indicator) else rack.tiles[place]
            )
        read_list(rack, indicator, Key.RACK, flaw)
    if not flaw.fault:
        finish = engine_at(engine).arrange_finish
        analyse_rack(finish, rack, indicator, rules, found, flaw, scratch_of(space))
    if not flaw.fault:
        name_groups(found.melds, indicator)
        name_groups(found.groups, indicator)
    return outcome(workspace, space, refusal)
