"""The candidates of 101: each plan, or none, with each of its good discards; and the draw."""

from okey_agents.baselines.okey101 import keeping_score, safe_discards
from okey_agents.features.okey101_row import (
    Row,
    Stance,
    describe_discard,
    describe_growth,
    describe_shedding,
    describe_stance,
)
from okey_agents.features.rows import best_few, new_ranking
from okey_agents.lookahead.clues import discarded_by, draws_left, run_ways, set_ways
from okey_agents.lookahead.draws import (
    NO_DISCARD,
    Outlook,
    begin_next_turn,
    look_opened,
    look_unopened,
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
from okey_env.core.compiler import entry, kernel
from okey_env.core.faults import Fault
from okey_env.core.knowledge import unseen
from okey_env.core.machine import clear_record, copy_record, count, lowest, on_stack
from okey_env.core.moves import TAKE
from okey_env.core.records import Ints, Record, Rows
from okey_env.core.state import UNOPENED, Knowledge, Public, next_seat, offered_tile, own_rack
from okey_env.core.tiles import (
    ALL_FACES,
    NO_TILE,
    NUMBER,
    OKEY,
    Tiles,
    copies,
    has,
    minus,
    plus,
    size,
)
from okey_env.core.turns import blind_start
from okey_env.okey101.planned import Offers, offer_plans
from okey_env.okey101.play import can_take, ending_fault, new_public
from okey_env.okey101.value import Memo, clear_memo, value_and_spare

_UNOPENED_DISCARDS = 6
_PAIR_DISCARDS = 2
_OPENED_DISCARDS = 5
_PAIRS_WORTH_A_MELD = 3
MOST_ROWS = 2 + _UNOPENED_DISCARDS + _PAIR_DISCARDS + PLANS * _OPENED_DISCARDS
_NO_PLAN = -1


class Survey(Record):
    """One decision's work, shared by its rows."""

    memo: Memo
    offers: Offers
    outlook: Outlook
    stance: Stance
    hidden_once: int
    hidden_twice: int
    at: int  # the next free row


_new_survey = on_stack(Survey)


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
    ranking, rest = new_ranking(), tiles
    while rest:
        ranking.scores[lowest(rest)] = -keeping_score(public, rack, spare, hidden, lowest(rest))
        rest &= rest - 1
    return best_few(ranking, tiles, most)


@kernel
def _safest(public: Public, hidden: Tiles, tiles: int) -> int:
    """The tile of these that is least likely to open the next seat's rack, as a mask."""
    ranking, rest = new_ranking(), tiles
    thrown = discarded_by(public, next_seat(public, public.seat))
    while rest:
        tile = lowest(rest)
        ways = 1 + run_ways(hidden, tile) + set_ways(hidden, tile) + 2 * copies(hidden, tile)
        ranking.scores[tile] = -ways * (NUMBER[tile] + 3) * (0.3 if has(thrown, tile) else 1.0)
        rest &= rest - 1
    return best_few(ranking, tiles, 1)


@kernel
def _look_ahead(survey: Survey, public: Public, rack: Tiles, discards: int) -> None:
    later = new_public()
    copy_record(later, public)
    begin_next_turn(later)
    look_opened(later, rack, _hidden(survey), discards, survey.outlook)


@kernel
def _new_row(survey: Survey, public: Public, rack: Tiles, tile: int, rows: Rows[Row]) -> Row:
    row = rows[survey.at]
    survey.at += 1
    clear_record(row)
    copy_record(row.stance, survey.stance)
    describe_discard(public, rack, _hidden(survey), tile, row)
    return row


@kernel
def _list_opened(
    survey: Survey,
    public: Public,
    rack: Tiles,
    draws: bool,
    action: int,
    rows: Rows[Row],
    actions: Ints,
) -> None:
    """Rows for a seat that has opened. Each has `action`, or with _NO_PLAN its own discard."""
    hidden = _hidden(survey)
    describe_stance(public, hidden, draws, survey.stance)
    if size(rack) == 1 and not draws:
        actions[survey.at] = FIRST_FINISH + lowest(rack.once) if action == _NO_PLAN else action
        row = _new_row(survey, public, rack, NO_DISCARD, rows)
        row.finish, row.finish_with_okey = 1, has(rack.once, OKEY)
        return
    tiles = safe_discards(public, rack)
    tiles = (
        1 << NO_DISCARD if draws else _cheapest(public, rack, 0, hidden, tiles, _OPENED_DISCARDS)
    )
    _look_ahead(survey, public, rack, tiles)
    while tiles:
        tile = lowest(tiles)
        actions[survey.at] = FIRST_DISCARD + tile if action == _NO_PLAN else action
        row = _new_row(survey, public, rack, tile, rows)
        describe_shedding(
            public, minus(rack, 1 << tile), hidden, survey.outlook.shedding[tile], row
        )
        tiles &= tiles - 1


@kernel
def _unopened_discards(survey: Survey, public: Public, rack: Tiles, loose: int) -> int:
    safe, spare = safe_discards(public, rack), value_and_spare(rack, survey.memo)[1]
    tiles = safe & spare & loose
    tiles = tiles if tiles else safe & loose if safe & loose else safe
    tiles = _cheapest(public, rack, spare, _hidden(survey), tiles, _UNOPENED_DISCARDS)
    if count(rack.twice) + has(rack.once, OKEY) >= _PAIRS_WORTH_A_MELD:
        melded = safe & loose & ~spare & ~rack.twice & ALL_FACES
        tiles |= _cheapest(public, rack, spare, _hidden(survey), melded, _PAIR_DISCARDS)
    if public.opened[next_seat(public, public.seat)] == UNOPENED:
        is_late = draws_left(public, public.seat, public.seat + 1) <= 1
        tiles |= _safest(public, _hidden(survey), safe & loose & (ALL_FACES if is_late else spare))
    return tiles


@kernel
def _list_unopened(
    survey: Survey,
    public: Public,
    rack: Tiles,
    draws: bool,
    action: int,
    rows: Rows[Row],
    actions: Ints,
) -> None:
    """Rows for staying unopened. A rack that could open is also judged as if it had."""
    hidden, ready = _hidden(survey), _NO_PLAN
    for name in (OPEN_PAIRS, LAY_ALL, KEEP_OKEYS):
        ready = name if survey.offers.plans[name].length else ready
    rest = rack if ready == _NO_PLAN else _rest(survey, ready)
    tiles = 1 << NO_DISCARD if draws else _unopened_discards(survey, public, rack, rest.once)
    look_unopened(public, rack, hidden, tiles, survey.memo, survey.outlook)
    loose = tiles & (rest.once | 1 << NO_DISCARD) if ready != _NO_PLAN else 0
    if loose:
        _look_ahead(survey, survey.offers.after[ready], rest, loose)
    describe_stance(public, hidden, draws, survey.stance)
    while tiles:
        tile = lowest(tiles)
        actions[survey.at] = FIRST_DISCARD + tile if action == _NO_PLAN else action
        row = _new_row(survey, public, rack, tile, rows)
        describe_growth(public, minus(rack, 1 << tile), hidden, survey.outlook.growth[tile], row)
        if has(loose, tile):
            after = survey.offers.after[ready]
            describe_shedding(
                after, minus(rest, 1 << tile), hidden, survey.outlook.shedding[tile], row
            )
        tiles &= tiles - 1


@kernel
def _list_turn(
    survey: Survey, public: Public, rack: Tiles, action: int, rows: Rows[Row], actions: Ints
) -> None:
    """Rows for a seat that has drawn or taken."""
    offers = survey.offers
    offer_plans(public, rack, offers)
    finishes = False
    for name in range(PLANS):
        if offers.plans[name].length:
            rest, own = _rest(survey, name), FIRST_PLAN + name if action == _NO_PLAN else action
            # With a finish in hand, the only reason to play on is to finish with the okey.
            if not finishes or size(rest) == 1 or (name == KEEP_OKEYS and has(rest.once, OKEY)):
                _list_opened(survey, offers.after[name], rest, False, own, rows, actions)
            if rest.once == 1 << OKEY and rest.twice == 0:
                return
            finishes |= size(rest) == 1
    if ending_fault(public, rack) != Fault.NONE or (finishes and not has(rack.once, OKEY)):
        return
    if public.opened[public.seat] == UNOPENED:
        _list_unopened(survey, public, rack, False, action, rows, actions)
    else:
        _list_opened(survey, public, rack, False, action, rows, actions)


@kernel
def _list(knowledge: Knowledge, survey: Survey, rows: Rows[Row], actions: Ints) -> None:
    public, rack = new_public(), own_rack(knowledge)
    copy_record(public, knowledge.public)
    survey.hidden_once, survey.hidden_twice = unseen(knowledge)
    if public.drawn:
        _list_turn(survey, public, rack, _NO_PLAN, rows, actions)
        return
    if not can_take(public, rack):
        return
    if public.opened[public.seat] == UNOPENED:
        offer_plans(public, rack, survey.offers)
        _list_unopened(survey, public, rack, True, blind_start(public), rows, actions)
    else:
        _list_opened(survey, public, rack, True, blind_start(public), rows, actions)
    offered = offered_tile(public)
    public.drawn, public.must_use = True, NO_TILE if public.rules.free_take else offered
    _list_turn(survey, public, plus(rack, 1 << offered), TAKE, rows, actions)


@entry
def list_rows(
    knowledge: Rows[Knowledge], rows: Rows[Row], actions: Ints, ends: Ints, forced: Ints
) -> None:
    survey = _new_survey()
    survey.at = 0
    clear_memo(survey.memo)
    for seat in range(len(knowledge)):
        _list(knowledge[seat], survey, rows, actions)
        ends[seat], forced[seat] = survey.at, blind_start(knowledge[seat].public)
