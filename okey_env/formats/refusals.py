"""Each fault of the kernels in the rule's own words, with the figures of the position."""

from okey_env.core.faults import Fault
from okey_env.core.moves import NO_END, TAKE
from okey_env.core.state import OTHER, PAIR, RUN, SET, UNOPENED, WITH_PAIRS, WITH_RUNS, Table
from okey_env.core.tiles import COLOURS, NO_TILE, OKEY, Tiles
from okey_env.errors import IllegalMoveError
from okey_env.formats.record_form import rack_at
from okey_env.formats.view_form import facts_of
from okey_env.notation.moves import Move
from okey_env.notation.tiles import heap, listed, tile_names, tiles_text
from okey_env.okey101.melds import swap_price, swaps_whole
from okey_env.okey101.opening import opening_need
from okey_env.okey101.value import most_pairs
from okey_env.rules import Rules
from okey_env.solvers import best_melds, nearest_finish
from okey_env.words import either, plural

# An export gives these words. Python says more where `_Position` can.
REASONS = {
    Fault.HAND_OVER: "the hand is over",
    Fault.STOCK_EMPTY: "the stock is empty; take the last discard or pass",
    Fault.CANNOT_PASS: 'a seat may pass only when the stock is empty, with "last_discard"',
    Fault.ALREADY_SHOWN: "the indicator's twin has already been shown in this hand",
    Fault.MUST_FINISH: "with one tile left the turn ends by finish, not by discard",
    Fault.MUST_KEEP_TILE: "the rack must keep a tile to end the turn with",
    Fault.NOT_OPENED: "you must open before you lay off or swap",
    Fault.PAIRS_ONLY: "a seat that opened with pairs lays no runs or sets",
    Fault.NO_PAIRS_YET: "after opening with runs and sets, you may lay pairs only once "
    "some seat has opened with pairs",
    Fault.SWAPS_OFF: 'these rules allow no swap ("okey_swap" is false)',
    Fault.SHOWS_OFF: 'these rules have no show ("show_points" is 0)',
    Fault.WAIT_AFTER_OPENING: "in the turn in which you open, you may lay only the opening itself",
    Fault.OTHER_GAME: "this game has no such move",
    Fault.ALREADY_DRAWN: "there is no further draw in this turn",
    Fault.NOT_DRAWN: "a turn begins with a draw or a take",
    Fault.NOT_HELD: "your rack lacks a tile for it",
    Fault.NO_TWIN: "you do not hold the indicator's twin",
    Fault.SHOW_TOO_LATE: "it is too late to show the twin",
    Fault.RACK_INCOMPLETE: "the rest of your rack makes no finish",
    Fault.TAKE_UNUSABLE: "a taken tile must be laid in the same turn, and this one cannot be",
    Fault.TAKEN_TILE_UNUSED: "the tile that you took must be laid first",
    Fault.OPENING_TOO_SMALL: "your opening is not yet sufficient",
    Fault.NO_LONE_PAIR: "this tile is no pair by itself",
    Fault.NO_SUCH_MELD: "the table has no such meld",
    Fault.DOES_NOT_FIT: "the tile does not fit that meld",
    Fault.LAYOFF_LIMIT: 'the turn has reached its "layoff_limit"',
    Fault.NOTHING_TO_SWAP: "that frees no okey from the meld",
    Fault.OPENING_OUT_OF_REACH: "after this your opening could not become sufficient",
    Fault.TAKEN_TILE_STRANDED: "after this the tile that you took could not be laid",
    Fault.EXTRA_PAIRS: 'the turn has reached its "extra_pairs"',
    Fault.LAYOFF_CAP: 'that meld has reached its "layoff_cap"',
}


def refusal(
    fault: int, move: Move, rules: Rules, table: Table, whole_move: str | None = None
) -> IllegalMoveError:
    """The error for a move that has this fault. It tells nothing that the mover cannot see."""
    code = Fault(fault).name.lower()
    position = _Position(move, rules, table)
    reason = getattr(position, code)() if hasattr(position, code) else REASONS[Fault(fault)]
    return IllegalMoveError(f"cannot {position.attempt(whole_move)}: {reason}", code)


class _Position:
    """Has a method for each fault that it can say more of, named by its code."""

    def __init__(self, move: Move, rules: Rules, table: Table) -> None:
        self.move, self.rules, self.public = move, rules, table.public
        self.facts = facts_of(table.public)
        self.seat = self.facts.mover
        self.rack = listed(*rack_at(table, self.seat))
        self.indicator = int(table.public.indicator)
        self.names = tile_names(self.indicator)

    def attempt(self, whole_move: str | None) -> str:
        if self.move.kind == TAKE and not self.facts.drawn and self.facts.piles[self.seat - 1]:
            return f"take {self.names[self._offered]}"
        text = " ".join((whole_move or self.move).split())
        return f"lay the {text}" if whole_move or self.move.lays else text

    @property
    def _offered(self) -> int:
        return self.facts.piles[self.seat - 1][-1]

    def _need(self, kind: int) -> int:
        return opening_need(self.public, self.seat, kind)

    def _meld(self) -> str:
        tiles = self.facts.melds[self.move.meld].tiles
        return f"meld {self.move.meld} ({tiles_text(tiles, self.indicator)})"

    def _heap(self, tiles: list[int]) -> Tiles:
        return heap(tiles, self.indicator)

    def other_game(self) -> str:
        if self.rules.game == "classic":
            return "nothing is laid on the table in Classic"
        return "the indicator's twin is shown only in Classic"

    def already_drawn(self) -> str:
        if self.facts.number == 0:
            return "the starter's first turn has no draw"
        return "you have already drawn or taken a tile in this turn"

    def not_drawn(self) -> str:
        return f"a turn begins with {'draw or take' if self.facts.stock else 'take or pass'}"

    def not_held(self) -> str:
        tiles = self.move.tiles
        lacking = [tile for tile in tiles if self.rack.count(tile) < tiles.count(tile)]
        only_one = lacking[0] in self.rack
        return f"your rack has {'only one' if only_one else 'no'} {self.names[lacking[0]]}"

    def no_twin(self) -> str:
        return f"you do not hold {self.names[self.indicator]}, the indicator's twin"

    def show_too_late(self) -> str:
        early = "" if self.rules.show_after_draw else ", before it draws or takes"
        return f"a seat may show the twin only on its first turn{early}"

    def rack_incomplete(self) -> str:
        if self.rules.game == "101":
            return f"a finish is made with the last tile, and you hold {len(self.rack)}"
        rest = list(self.rack)
        rest.remove(self.move.tile)
        distance, _ = nearest_finish(self._heap(rest), self.rules.ace_high)
        short = "" if self.rules.indicator_pair else f"; they are {plural(distance, 'tile')} short"
        return f"the other 14 tiles must all be in runs and sets, or be seven pairs{short}"

    def take_unusable(self) -> str:
        if self.facts.opened[self.seat] != UNOPENED:
            return "a taken tile must reach the table in the same turn, and this one cannot"
        rack = self._heap([*self.rack, self._offered])
        value, _ = best_melds(rack, False)
        pairs = most_pairs(rack, self.indicator if self.rules.indicator_pair else NO_TILE)
        runs_need, pairs_need = self._need(WITH_RUNS), self._need(WITH_PAIRS)
        rule = "a taken tile must be used in your opening in this turn"
        if value >= runs_need or pairs >= pairs_need:
            return f"{rule}, and no sufficient opening uses this one"
        return (
            f"{rule}; with it your runs and sets are worth {value}, and {runs_need} is needed "
            f"(or {plural(pairs_need, 'pair')}, and you have {pairs})"
        )

    def taken_tile_unused(self) -> str:
        where = "be used in your opening" if self._is_opening else "reach the table"
        return f"you took {self.names[self.facts.must_use]}, and it must {where} first"

    @property
    def _is_opening(self) -> bool:
        return self.facts.opening or self.facts.opened[self.seat] == UNOPENED

    def opening_too_small(self) -> str:
        kind, worth = self.facts.opened[self.seat], self.facts.opening_worth[self.seat]
        has = f"has {plural(worth, 'pair')}" if kind == WITH_PAIRS else f"is worth {worth}"
        return f"your opening {has} so far, and it needs {self._need(kind)} before any other move"

    def opening_out_of_reach(self) -> str:
        lays_pair = self.move.lays and self.move.meld_kind == PAIR
        kind = self.facts.opened[self.seat] or (WITH_PAIRS if lays_pair else WITH_RUNS)
        need = plural(self._need(kind), "pair" if kind == WITH_PAIRS else "point")
        return f"an opening needs {need} within one turn, and after this yours could not reach that"

    def taken_tile_stranded(self) -> str:
        where = "be used in a sufficient opening" if self._is_opening else "reach the table"
        return f"you took {self.names[self.facts.must_use]}, and after this it could not {where}"

    def no_lone_pair(self) -> str:
        if self.rules.indicator_pair:
            return f"only {self.names[self.indicator]}, the indicator's twin, is a pair by itself"
        return 'a pair has two tiles, since "indicator_pair" is off'

    def no_such_meld(self) -> str:
        count = len(self.facts.melds)
        return f"the table has {plural(count, 'meld')}" + (", numbered from 0" if count else "")

    def does_not_fit(self) -> str:
        shape = self.facts.melds[self.move.meld].shape
        if shape.kind == OTHER:
            return f'{self._meld()} is of the kind "other", and nothing goes on that'
        if shape.kind == PAIR or (shape.kind == SET and shape.size == COLOURS):
            what = "a pair" if shape.kind == PAIR else "a set of four"
            return f"{self._meld()} is {what}, and nothing goes on that"
        if self.move.tile == OKEY:
            if shape.kind == SET:
                return f"{self._meld()} is a set, which has no ends; write add O {self.move.meld}"
            if self.move.pattern == NO_END:
                return f'{self._meld()} is a run, so an okey needs its end, "low" or "high"'
            return f"{self._meld()} can go no further that way: a run stays within 1 to 13"
        takes = "the next number at either end" if shape.kind == RUN else "a missing colour"
        return f"{self.names[self.move.tile]} does not fit {self._meld()}, which takes {takes}"

    def layoff_limit(self) -> str:
        most = plural(self.rules.layoff_limit or 0, "tile")
        return f"a seat that opened with pairs lays off at most {most} in a turn"

    def extra_pairs(self) -> str:
        most = self.rules.extra_pairs
        pairs = f"at most {plural(most, 'pair')} in a turn" if most else "no pairs"
        return f"a seat that opened with runs and sets lays {pairs}"

    def layoff_cap(self) -> str:
        most = plural(self.rules.layoff_cap or 0, "tile")
        where = "each end of a run" if self.rules.layoff_cap_per == "end" else "a run"
        return f"in one turn you may lay off at most {most} on {where} that was laid earlier"

    def nothing_to_swap(self) -> str:
        meld = self.public.melds[self.move.meld]
        price = [self.names[face] for face in listed(swap_price(self.public, meld))]
        if meld.kind == PAIR and not self.rules.pair_swap:
            return f'{self._meld()} is a pair, and "pair_swap" is false'
        if not price:
            return f"{self._meld()} has no okey that can be taken"
        tiles = " ".join(price) if swaps_whole(self.public, meld) else either(price)
        return f"a swap on {self._meld()} puts down {tiles}"
