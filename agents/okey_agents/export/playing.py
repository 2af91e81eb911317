"""The kernels behind an export's functions that play a hand, and look at it.

Each takes the address of the `ExportedGame`, and then the arguments that the C header describes.
"""

from okey_agents.export import messages
from okey_agents.export.packing import (
    write_draws,
    write_history,
    write_move,
    write_record,
    write_rules,
    write_view,
)
from okey_agents.export.unpacking import read_move
from okey_agents.export.wire import (
    MAX_LINES,
    NOT_A_RUN,
    UNREADABLE_MOVE,
    Breakdown,
    Code,
    Game,
    Hand,
    Moves,
    Record,
    Request,
)
from okey_agents.export.workspace import (
    Space,
    moves_in,
    outcome,
    scratch_of,
    space_in,
    workspace_at,
)
from okey_env.core.deal import as_dealt
from okey_env.core.faults import Fault
from okey_env.core.knowledge import know
from okey_env.core.loops import replay
from okey_env.core.moves import FINISH, LAY_RUN, MAX_LEGAL, Plan, move_kind, move_tile, new_plan
from okey_env.core.score_lines import Line
from okey_env.core.state import MAX_SEATS, PLAYING, SEE_ALL, Public, Table, rack_of
from okey_env.core.tiles import NO_TILE, Tiles, size
from okey_env.core.unpacked_moves import (
    Misspelling,
    UnpackedMove,
    heap_laid,
    new_unpacked,
    pack_move,
)
from okey_env.formats.view_input.faults import Flaw, Key, need
from okey_env.formats.view_input.partial import MAX_HISTORY
from okey_env.formats.view_input.ranges import within
from okey_env.jit import clear_struct, copy_struct, kernel, on_stack
from okey_env.jit.addresses import Address, array_at, indirect, struct_at
from okey_env.jit.intrinsics import address_of
from okey_env.jit.structs import SCRATCH_BYTES, Ints, Rows, Scratch, Struct, bytes_in

# It tells a game or a match that has begun from memory that was never written.
STAMP = int.from_bytes(b"okey", "little")
assert MAX_LINES * bytes_in(Line) <= SCRATCH_BYTES


class ExportedGame(Struct):
    """The kernels of an `Engine`. Only 101 lists charges, and only Classic arranges a finish."""

    game: int
    fault: Address
    apply: Address
    list_legal: Address
    itemise: Address
    list_charges: Address
    arrange_finish: Address


engine_at, game_at, move_at = struct_at(ExportedGame), struct_at(Game), struct_at(UnpackedMove)
record_at, _request_at = struct_at(Record), struct_at(Request)
_legal_at, _breakdown_at = struct_at(Moves), struct_at(Breakdown)
_tables_at, _lines_at, _new_flaw = array_at(Rows[Table]), array_at(Rows[Line]), on_stack(Flaw)


@indirect
def _call_legal(kernel: Address, public: Public, rack: Tiles, out: Ints, scratch: Scratch) -> int:
    raise NotImplementedError


@indirect
def _call_itemise(
    kernel: Address, tables: Rows[Table], last: int, lines: Rows[Line], at: int
) -> int:
    raise NotImplementedError


@indirect
def _call_charges(
    kernel: Address, apply: Address, tables: Rows[Table], moves: Ints, first: int, lines: Rows[Line]
) -> int:
    raise NotImplementedError


@kernel
def publish(game: Game) -> None:
    """Bring up to date what the caller reads."""
    public = game.opaque.table.public
    game.seat, game.over, game.players = public.seat, public.end != PLAYING, public.rules.players
    game.move_count = game.opaque.move_count
    for seat in range(MAX_SEATS):
        game.scores[seat] = public.scores[seat]


@kernel
def hand_at(engine: Address, game: Address, space: Space) -> Hand:
    """It may be used only if that leaves no flaw."""
    hand = game_at(game).opaque
    is_ours = hand.stamp == STAMP and hand.table.public.rules.game == engine_at(engine).game
    need(space.reading.flaw, is_ours, messages.NOT_BEGUN)
    return hand


@kernel
def is_readable(given: UnpackedMove, indicator: int, move: UnpackedMove) -> bool:
    """`move` becomes a copy with the kernels' numbers for its tiles."""
    flaw = _new_flaw()
    copy_struct(move, given)
    clear_struct(flaw)
    read_move(move, indicator, Key.MOVES, flaw)
    return flaw.fault == 0


@kernel
def _packed(given: UnpackedMove, public: Public, plan: Plan) -> int:
    """Return the rule that its spelling breaks, or 0."""
    move = new_unpacked()
    if not is_readable(given, public.indicator, move):
        return UNREADABLE_MOVE
    misspelling = pack_move(move, public.meld_count, plan)
    if misspelling == Misspelling.NOT_A_MELD and 0 < size(heap_laid(move)) == move.count:
        return NOT_A_RUN + move.kind - LAY_RUN
    if misspelling == Misspelling.NOT_A_SWAP and move.count:
        return Fault.NOTHING_TO_SWAP.value
    if misspelling == Misspelling.NO_SUCH_MELD:
        return Fault.NO_SUCH_MELD.value
    return UNREADABLE_MOVE if misspelling else 0


@kernel
def try_move(engine: ExportedGame, hand: Hand, move: UnpackedMove, space: Space) -> int:
    """Play all of it or none. Return the rule that it breaks; a full log is a flaw."""
    plan, trial = new_plan(), space.reading.table
    broken = _packed(move, hand.table.public, plan)
    if broken:
        return broken
    moves = moves_in(space, plan.length)
    for step in range(plan.length):
        moves[step] = plan.moves[step]
    copy_struct(trial, hand.table)
    tables = _tables_at(address_of(trial), (1,))
    _, broken = replay(engine.fault, engine.apply, tables, moves, scratch_of(space))
    if broken:
        return broken
    need(space.reading.flaw, hand.move_count + plan.length <= MAX_HISTORY, messages.LONG_HAND)
    if not space.reading.flaw.fault:
        copy_struct(hand.table, trial)
        for step in range(plan.length):
            hand.moves[hand.move_count] = moves[step]
            hand.move_count += 1
    return 0


@kernel
def play(engine: Address, game: Address, move: Address, workspace: Address) -> int:
    space, work = space_in(workspace), workspace_at(workspace)
    hand = hand_at(engine, game, space)
    if not space.reading.flaw.fault:
        work.rule = try_move(engine_at(engine), hand, move_at(move), space)
        messages.note_rule(space.reading.flaw, messages.ILLEGAL, work.rule, 0)
        publish(game_at(game))
    return outcome(workspace, space, Code.ILLEGAL_MOVE if work.rule else Code.BAD_REQUEST)


@kernel
def legal_moves(engine: Address, game: Address, moves: Address, workspace: Address) -> int:
    space, legal = space_in(workspace), _legal_at(moves)
    table, packed = hand_at(engine, game, space).table, moves_in(space, MAX_LEGAL)
    public, legal.count = table.public, 0
    if not space.reading.flaw.fault:
        rack, lister = rack_of(table, public.seat), engine_at(engine).list_legal
        legal.count = _call_legal(lister, public, rack, packed, scratch_of(space))
    for place in range(legal.count):
        write_move(packed[place], public.seat, public.indicator, legal.moves[place])
    return outcome(workspace, space, Code.BAD_REQUEST)


@kernel
def _log(hand: Hand, space: Space) -> Ints:
    moves = moves_in(space, hand.move_count)
    for place in range(hand.move_count):
        moves[place] = hand.moves[place]
    return moves


@kernel
def view_of(
    engine: Address,
    game: Address,
    seat: int,
    request: Address,
    history: Address,
    workspace: Address,
) -> int:
    space, asked = space_in(workspace), _request_at(request)
    hand, knowledge = hand_at(engine, game, space), space.reading.knowledge
    rules = hand.table.public.rules
    within(space.reading.flaw, Key.SEAT, seat, 0, rules.players - 1)
    if not space.reading.flaw.fault:
        know(hand.table, seat, knowledge)
        write_rules(rules, asked.rules)
        write_view(knowledge, asked.view_)
        asked.history_count = 0
        if history and rules.visible_discards == SEE_ALL:
            asked.history_count = hand.move_count
            write_history(hand, history)
            write_draws(hand.table, seat, _log(hand, space), asked.view_.draws)
    return outcome(workspace, space, Code.BAD_REQUEST)


@kernel
def record_of(
    engine: Address, game: Address, record: Address, history: Address, workspace: Address
) -> int:
    space = space_in(workspace)
    hand = hand_at(engine, game, space)
    if not space.reading.flaw.fault:
        write_record(hand, record_at(record))
        write_history(hand, history)
    return outcome(workspace, space, Code.BAD_REQUEST)


@kernel
def _itemise(engine: ExportedGame, hand: Hand, space: Space, written: Breakdown) -> None:
    lines, moves, count = _lines_at(address_of(space.scratch), (MAX_LINES,)), _log(hand, space), 0
    if engine.list_charges:
        as_dealt(hand.table, space.reading.table)
        dealt = _tables_at(address_of(space.reading.table), (1,))
        count = _call_charges(engine.list_charges, engine.apply, dealt, moves, 0, lines)
    last = moves[len(moves) - 1]
    tile = move_tile(last) if move_kind(last) == FINISH else NO_TILE
    ended = _tables_at(address_of(hand.table), (1,))
    written.count = _call_itemise(engine.itemise, ended, tile, lines, count)
    for at in range(written.count):
        line = written.lines[at]
        line.seat, line.part, line.points = lines[at].seat, lines[at].part, lines[at].points


@kernel
def breakdown_of(engine: Address, game: Address, breakdown: Address, workspace: Address) -> int:
    space, written = space_in(workspace), _breakdown_at(breakdown)
    hand, written.count = hand_at(engine, game, space), 0
    need(space.reading.flaw, hand.table.public.end != PLAYING, messages.HAND_GOES_ON)
    if not space.reading.flaw.fault:
        _itemise(engine_at(engine), hand, space, written)
    return outcome(workspace, space, Code.BAD_REQUEST)
