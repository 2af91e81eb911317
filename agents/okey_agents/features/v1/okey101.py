"""The candidates of 101: each plan, or none, with each of its good discards; and the draw."""

from okey_agents.features.candidates import NO_PLAN, NOT_GIVEN, Candidate, note_candidate
from okey_agents.features.v1.okey101_row import (
    Row,
    Stance,
    describe_discard,
    describe_growth,
    describe_shedding,
    describe_stance,
    penalty_edge,
)
from okey_agents.heuristics.lookahead.draws import NO_DISCARD, Outlook, look_opened, look_unopened
from okey_agents.heuristics.rules_of_thumb import (
    TileScores,
    best_few,
    keeping_score,
    new_tile_scores,
    safe_discards,
)
from okey_agents.heuristics.tile_counts import (
    discarded_by,
    draws_left,
    run_ways,
    set_ways,
)
from okey_env.core.actions import (
    FIRST_DISCARD,
    FIRST_FINISH,
    FIRST_PLAN,
    KEEP_OKEYS,
    LAY_ALL,
    OPEN_PAIRS,
    PLANS,
)
from okey_env.core.faults import Fault
from okey_env.core.knowledge import unseen
from okey_env.core.moves import DRAW, TAKE, move_tile
from okey_env.core.state import (
    UNOPENED,
    Knowledge,
    Public,
    new_public,
    next_seat,
    offered_tile,
    own_rack,
)
from okey_env.core.tiles import (
    ALL_FACES,
    ALL_TILES,
    NO_TILE,
    NUMBER,
    OKEY,
    Tiles,
    copies,
    has,
    minus,
    only,
    plus,
    size,
)
from okey_env.core.turns import blind_start, forget_turn
from okey_env.jit import clear_struct, copy_struct, count, kernel, lowest, on_stack, shared
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import FloatGrid, Rows, Scratch, Struct
from okey_env.okey101.branch_and_bound import Planner, new_planner
from okey_env.okey101.penalties import discard_penalty
from okey_env.okey101.planned import Offers, offer_plans
from okey_env.okey101.play import can_take, ending_fault
from okey_env.okey101.value import Memo, value_and_spare

_UNOPENED_DISCARDS = 6
_PAIR_DISCARDS = 2
_OPENED_DISCARDS = 5
_PAIRS_WORTH_A_MELD = 3
MOST_ROWS = 2 + _UNOPENED_DISCARDS + _PAIR_DISCARDS + PLANS * _OPENED_DISCARDS
# Under `free_take` a hand that has had this many takes gets no more from the net, so it must end.
_MOST_TAKES = 60


class Survey(Struct):
    """One decision's work, shared by its rows."""

    offers: Offers
    outlook: Outlook
    stance: Stance
    hidden_once: int
    hidden_twice: int
    # Later versions may widen the discards that get a row, and narrow the draws that are foreseen.
    more_discards: int  # of an unopened rack
    more_safe: int  # of an opened one: how many more, by their `safety`
    safety: TileScores
    foreseen: int
    given: int  # as a mask, the only discard to list; or 0
    at: int  # the next free row
    taken: int  # the tile that the rows now being listed begin by taking, or NO_TILE


new_survey, _as_row = on_stack(Survey), inside(Row)


@kernel
def _hidden(survey: Survey) -> Tiles:
    return Tiles(survey.hidden_once, survey.hidden_twice)


@kernel
def _rest(survey: Survey, name: int) -> Tiles:
    return Tiles(survey.offers.once[name], survey.offers.twice[name])


@kernel
def _cheapest(public: Public, rack: Tiles, spare: int, hidden: Tiles, tiles: int, most: int) -> int:
    """The tiles that `medium` would part with first."""
    if count(tiles) <= most:
        return tiles
    ranking, rest = new_tile_scores(), tiles
    while rest:
        ranking.scores[lowest(rest)] = -keeping_score(public, rack, spare, hidden, lowest(rest))
        rest &= rest - 1
    return best_few(ranking, tiles, most)


@kernel
def _safest(public: Public, hidden: Tiles, tiles: int) -> int:
    """The tile of these that is least likely to open the next seat's rack, as a mask."""
    ranking, rest = new_tile_scores(), tiles
    thrown = discarded_by(public, next_seat(public, public.seat))
    while rest:
        tile = lowest(rest)
        ways = 1 + run_ways(hidden, tile) + set_ways(hidden, tile) + 2 * copies(hidden, tile)
        ranking.scores[tile] = -ways * (NUMBER[tile] + 3) * (0.3 if has(thrown, tile) else 1.0)
        rest &= rest - 1
    return best_few(ranking, tiles, 1)


@kernel
def _look_ahead(
    survey: Survey, public: Public, rack: Tiles, discards: int, planner: Planner
) -> None:
    later = new_public()
    copy_struct(later, public)
    forget_turn(later)
    hidden = only(_hidden(survey), survey.foreseen)
    look_opened(later, rack, hidden, discards, planner, survey.outlook)


@kernel
def _first_action(survey: Survey, plan: int, tile: int, finishes: bool) -> int:
    if survey.taken != NO_TILE:
        return TAKE
    if plan != NO_PLAN:
        return FIRST_PLAN + plan
    return tile + (FIRST_FINISH if finishes else FIRST_DISCARD)


@kernel
def _new_row(
    survey: Survey,
    public: Public,
    rack: Tiles,
    plan: int,
    tile: int,
    rows: FloatGrid,
    turns: Rows[Candidate],
) -> Row:
    """With NO_DISCARD, the row of the draw if that is still to come, and else of a finish."""
    row, turn = _as_row(rows[survey.at]), turns[survey.at]
    survey.at += 1
    clear_struct(row)
    copy_struct(row.stance, survey.stance)
    describe_discard(public, rack, _hidden(survey), tile, row)
    if public.drawn:
        finishes = tile == NO_DISCARD
        last = lowest(rack.once) if finishes else tile
        note_candidate(turn, _first_action(survey, plan, last, finishes), plan, last)
        turn.finishes, turn.throws_back = finishes, plan == NO_PLAN and tile == survey.taken
    else:
        note_candidate(turn, blind_start(public), NO_PLAN, NO_TILE)
    turn.certain = penalty_edge(public)
    turn.certain -= 0 if tile == NO_DISCARD else discard_penalty(public, tile)
    return row


@kernel
def _list_opened(
    survey: Survey,
    public: Public,
    rack: Tiles,
    plan: int,
    planner: Planner,
    rows: FloatGrid,
    turns: Rows[Candidate],
) -> None:
    """Rows for a seat that has opened, once it has made this plan."""
    hidden, tiles = _hidden(survey), 1 << NO_DISCARD
    describe_stance(public, hidden, not public.drawn, survey.stance)
    if public.drawn and size(rack) == 1:
        row = _new_row(survey, public, rack, plan, NO_DISCARD, rows, turns)
        row.finish, row.finish_with_okey = 1, has(rack.once, OKEY)
        return
    if public.drawn:
        free = safe_discards(public, rack)
        tiles = _cheapest(public, rack, 0, hidden, free, _OPENED_DISCARDS)
        tiles |= best_few(survey.safety, free & ALL_FACES, survey.more_safe)
        tiles = survey.given or tiles
    _look_ahead(survey, public, rack, tiles, planner)
    while tiles:
        tile = lowest(tiles)
        row = _new_row(survey, public, rack, plan, tile, rows, turns)
        shedding = survey.outlook.shedding[tile]
        describe_shedding(public, minus(rack, 1 << tile), hidden, shedding, row)
        tiles &= tiles - 1


@kernel
def _unopened_discards(survey: Survey, public: Public, rack: Tiles, loose: int, memo: Memo) -> int:
    safe, spare = safe_discards(public, rack), value_and_spare(rack, memo)[1]
    tiles = safe & spare & loose
    tiles = tiles if tiles else safe & loose if safe & loose else safe
    tiles = _cheapest(public, rack, spare, _hidden(survey), tiles, _UNOPENED_DISCARDS)
    if count(rack.twice) + has(rack.once, OKEY) >= _PAIRS_WORTH_A_MELD:
        melded = safe & loose & ~spare & ~rack.twice & ALL_FACES
        tiles |= _cheapest(public, rack, spare, _hidden(survey), melded, _PAIR_DISCARDS)
    if public.opened[next_seat(public, public.seat)] == UNOPENED:
        is_late = draws_left(public, public.seat, public.seat + 1) <= 1
        tiles |= _safest(public, _hidden(survey), safe & loose & (ALL_FACES if is_late else spare))
    return tiles | (survey.more_discards & safe & loose)


@kernel
def _list_unopened(
    survey: Survey,
    public: Public,
    rack: Tiles,
    planner: Planner,
    rows: FloatGrid,
    turns: Rows[Candidate],
) -> None:
    """Rows for staying unopened. A rack that could open is also judged as if it had."""
    hidden, ready = _hidden(survey), NO_PLAN
    for name in (OPEN_PAIRS, LAY_ALL, KEEP_OKEYS):
        ready = name if survey.offers.plans[name].length else ready
    rest = rack if ready == NO_PLAN else _rest(survey, ready)
    tiles = 1 << NO_DISCARD
    if public.drawn:
        tiles = survey.given or _unopened_discards(survey, public, rack, rest.once, planner.memo)
    look_unopened(public, rack, hidden, tiles, planner.memo, survey.outlook)
    loose = tiles & (rest.once | 1 << NO_DISCARD) if ready != NO_PLAN else 0
    if loose:
        _look_ahead(survey, survey.offers.after[ready], rest, loose, planner)
    describe_stance(public, hidden, not public.drawn, survey.stance)
    while tiles:
        tile = lowest(tiles)
        row = _new_row(survey, public, rack, NO_PLAN, tile, rows, turns)
        describe_growth(public, minus(rack, 1 << tile), hidden, survey.outlook.growth[tile], row)
        if has(loose, tile):
            after = survey.offers.after[ready]
            describe_shedding(
                after, minus(rest, 1 << tile), hidden, survey.outlook.shedding[tile], row
            )
        tiles &= tiles - 1


@kernel
def _list_turn(
    survey: Survey,
    public: Public,
    rack: Tiles,
    planner: Planner,
    rows: FloatGrid,
    turns: Rows[Candidate],
) -> None:
    """Rows for a seat that has drawn or taken."""
    offers = survey.offers
    offer_plans(public, rack, planner, offers)
    finishes = False
    for name in range(0 if survey.given else PLANS):
        if offers.plans[name].length:
            rest = _rest(survey, name)
            # With a finish in hand, the only reason to play on is to finish with the okey.
            if not finishes or size(rest) == 1 or (name == KEEP_OKEYS and has(rest.once, OKEY)):
                _list_opened(survey, offers.after[name], rest, name, planner, rows, turns)
            if rest.once == 1 << OKEY and rest.twice == 0:
                return
            finishes |= size(rest) == 1
    if ending_fault(public, rack) != Fault.NONE or (finishes and not has(rack.once, OKEY)):
        return
    if public.opened[public.seat] == UNOPENED:
        _list_unopened(survey, public, rack, planner, rows, turns)
    else:
        _list_opened(survey, public, rack, NO_PLAN, planner, rows, turns)


@kernel
def _takes_so_far(public: Public) -> int:
    takes = public.number
    for seat in range(public.rules.players):
        takes -= public.pile_sizes[seat]
    return takes


@shared
def list_turns(
    knowledge: Knowledge,
    given: int,
    survey: Survey,
    planner: Planner,
    rows: FloatGrid,
    turns: Rows[Candidate],
) -> None:
    public, rack = new_public(), own_rack(knowledge)
    copy_struct(public, knowledge.public)
    survey.hidden_once, survey.hidden_twice = unseen(knowledge)
    survey.taken = NO_TILE
    survey.given = 0 if given == NOT_GIVEN else 1 << move_tile(given)
    if not public.drawn:
        is_endless = public.rules.free_take and _takes_so_far(public) >= _MOST_TAKES
        if given != DRAW and (is_endless or not can_take(public, rack, planner)):
            return
        if public.opened[public.seat] == UNOPENED:
            offer_plans(public, rack, planner, survey.offers)
            _list_unopened(survey, public, rack, planner, rows, turns)
        else:
            _list_opened(survey, public, rack, NO_PLAN, planner, rows, turns)
        if given == DRAW:
            return
        survey.taken = offered_tile(public)
        public.drawn, public.must_use = True, NO_TILE if public.rules.free_take else survey.taken
        rack = plus(rack, 1 << survey.taken)
    _list_turn(survey, public, rack, planner, rows, turns)


@shared
def list_seat(
    knowledge: Knowledge,
    _for_match: bool,
    given: int,
    rows: FloatGrid,
    turns: Rows[Candidate],
    at: int,
    scratch: Scratch,
) -> tuple[int, int]:
    survey = new_survey()
    survey.at, survey.foreseen = at, ALL_TILES
    survey.more_discards = survey.more_safe = 0
    list_turns(knowledge, given, survey, new_planner(scratch), rows, turns)
    return survey.at, blind_start(knowledge.public)
