"""Naming a mistake, for reviews and for leaks. A name never decides whether it is one."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from okey_env.core.knowledge import unseen
from okey_env.core.moves import DISCARD, FINISH, TAKE
from okey_env.core.state import UNOPENED
from okey_env.core.tiles import NUMBERS, OKEY
from okey_env.game import rack
from okey_env.game.rack import view_after
from okey_env.game.view import View
from okey_env.notation.moves import Move
from okey_env.notation.tiles import listed
from okey_env.okey101.penalties import discard_penalty


class Words(NamedTuple):
    label: str  # in a table of leaks
    sentence: str  # for the player, in a review
    meaning: str  # of the label, on the page of leaks


# Each kind's code is stable across releases. A mistake gets the first kind that fits.
WORDS = {
    "missed_finish": Words(
        "missed a finish",
        "You missed a finish with {tile}",
        "It could have finished, perhaps by taking the tile on its left, and played on.",
    ),
    "missed_show": Words(
        "did not show",
        "You did not show the indicator's twin, {tile}",
        "It held the indicator's twin, and did not show it.",
    ),
    "passed_tile": Words(
        "passed over a tile",
        "You passed over {tile}, which you could use",
        "It drew from the stock, where the reference takes the tile on its left.",
    ),
    "early_finish": Words(
        "finished for less",
        "You finished for less than the hand could bring",
        "It finished, where the reference plays on or finishes in another way.",
    ),
    "needless_penalty": Words(
        "paid a penalty",
        "Discarding {tile} cost you a penalty that you could have avoided",
        "It discarded an okey or a playable tile, and could have paid less.",
    ),
    "needless_take": Words(
        "took in place of drawing",
        "Taking {tile} was worse than drawing",
        "It took the tile on its left, where the reference draws from the stock.",
    ),
    "missed_opening": Words(
        "opened too late",
        "You missed an opening",
        "It stayed unopened in a turn in which the reference opens.",
    ),
    "early_opening": Words(
        "opened too early",
        "You opened too early",
        "It opened in a turn in which the reference waits.",
    ),
    "wrong_opening": Words(
        "chose the wrong opening",
        "You chose the wrong kind of opening",
        "It opened with pairs in place of runs and sets, or the other way round.",
    ),
    "laid_okey": Words(
        "laid or left an okey",
        "An okey on the table was better in your rack",
        "It laid an okey that the reference keeps, or did not swap for one.",
    ),
    "kept_okey": Words(
        "kept an okey",
        "You kept an okey that was better laid",
        "It kept an okey that the reference lays.",
    ),
    "missed_lay": Words(
        "laid too little",
        "You kept tiles that were better laid",
        "It kept tiles that the reference lays on the table.",
    ),
    "early_lay": Words(
        "laid too much",
        "You laid tiles that were better kept",
        "It laid tiles that the reference keeps for later.",
    ),
    "fed_finish": Words(
        "fed a finish",
        "Discarding {tile} let the next seat finish",
        "Its discard was likelier than the reference's to let the next seat finish.",
    ),
    "setback": Words(
        "broke a meld",
        "Discarding {tile} set your hand back",
        "Its discard left the rack further from a finish or an opening.",
    ),
    "fed_next_seat": Words(
        "fed the next seat",
        "Discarding {tile} helped the next seat",
        "Its discard was likelier than the reference's to be taken by the next seat.",
    ),
    "kept_costly_tiles": Words(
        "kept costly tiles",
        "Discarding {tile} left you more points",
        "Once opened, it kept a higher tile than it discarded, which costs more at the end.",
    ),
    "kept_dead_tiles": Words(
        "kept dead tiles",
        "You discarded {tile} and kept a less useful tile",
        "It kept a tile that fewer unseen tiles would help than the one it discarded.",
    ),
    "kept_low_tiles": Words(
        "kept tiles too low to open",
        "You discarded {tile} and kept a tile that opens for less",
        "Before opening, it kept a lower tile than it discarded, which is worth less in a meld.",
    ),
    "weaker_move": Words(
        "something else",
        "You had a stronger move",
        "Its move differed from the reference's in a way that no other name fits.",
    ),
}
KINDS = tuple(WORDS)
UNNAMED = "weaker_move"
FEEDING = ("fed_finish", "fed_next_seat")


class DiscardOutcome(IntEnum):
    """What the next seat does with a discard."""

    LEFT = 0
    TAKEN = 1
    FINISHED_WITH = 2


def discard_outcome_in(reply: Sequence[Move]) -> DiscardOutcome:
    """From the next seat's turn."""
    kinds = [move.kind for move in reply]
    if TAKE not in kinds:
        return DiscardOutcome.LEFT
    return DiscardOutcome.FINISHED_WITH if FINISH in kinds else DiscardOutcome.TAKEN


def kind_of(
    view: View, played: Sequence[Move], better: Sequence[Move], outcome: DiscardOutcome
) -> str:
    if better[-1].kind == FINISH and played[-1].kind != FINISH:
        return "missed_finish"
    if "show" in better and "show" not in played:
        return "missed_show"
    if "take" in better and "take" not in played:
        return "passed_tile"
    if played[-1].kind == FINISH:
        return "early_finish"
    if _penalty_for(view, played) > _penalty_for(view, better):
        return "needless_penalty"
    if "take" in played and "take" not in better:
        return "needless_take"
    if not played[-1].kind == better[-1].kind == DISCARD:
        return UNNAMED
    after, instead = view_after(view, played), view_after(view, better)
    if kind := _kind_of_laying(after, instead):
        return kind
    if played[-1] == better[-1]:
        return UNNAMED
    return _kind_of_discard(after, instead, played[-1].tile, better[-1].tile, outcome)


def tile_of(kind: str, view: View, played: Sequence[Move], better: Sequence[Move]) -> int | None:
    """The tile that the kind's sentence names."""
    if kind in ("passed_tile", "needless_take"):
        return rack.offered(view)
    named = {"missed_finish": better[-1].tile, "missed_show": view.indicator_face}
    return named.get(kind, played[-1].tile) if "{tile}" in WORDS[kind].sentence else None


def _penalty_for(view: View, turn: Sequence[Move]) -> int:
    if view.rules.game == "classic" or turn[-1].kind != DISCARD:
        return 0
    return discard_penalty(view_after(view, turn[:-1]).public, turn[-1].tile)


def _kind_of_laying(after: View, instead: View) -> str | None:
    own, other = after.public.opened[after.seat], instead.public.opened[after.seat]
    if own != other:
        if UNOPENED in (own, other):
            return "missed_opening" if own == UNOPENED else "early_opening"
        return "wrong_opening"
    if own != UNOPENED and (okeys := after.rack.count("O") - instead.rack.count("O")):
        return "kept_okey" if okeys > 0 else "laid_okey"
    if tiles := len(after.rack) - len(instead.rack):
        return "missed_lay" if tiles > 0 else "early_lay"
    return None


def _kind_of_discard(
    after: View, instead: View, thrown: int, kept: int, outcome: DiscardOutcome
) -> str:
    """`kept` is the tile that the better turn discards."""
    if outcome == DiscardOutcome.FINISHED_WITH:
        return "fed_finish"
    if _is_further_back(after, instead):
        return "setback"
    if outcome == DiscardOutcome.TAKEN:
        return "fed_next_seat"
    is_101, has_opened = after.rules.game == "101", after.public.opened[after.seat] != UNOPENED
    higher = kept % NUMBERS - thrown % NUMBERS
    if has_opened and higher > 0:
        return "kept_costly_tiles"
    if _prospects(after, kept) < _prospects(instead, thrown):
        return "kept_dead_tiles"
    return "kept_low_tiles" if is_101 and not has_opened and higher < 0 else UNNAMED


def _is_further_back(after: View, instead: View) -> bool:
    if after.rules.game == "classic":
        return rack.distance_of(after) > rack.distance_of(instead)
    fewer_points = rack.value_of(after) < rack.value_of(instead)
    return fewer_points or rack.pairs_of(after) < rack.pairs_of(instead)


def _prospects(view: View, tile: int) -> tuple[int, int]:
    """The unseen tiles that would help at once; then those, held or unseen, that suit this one."""
    hidden = unseen(view.knowledge[0])
    mates = [*listed(*hidden), *2 * listed(*view.own_tiles)]
    return rack.useful_tiles(view, hidden).total(), sum(_could_meld(tile, mate) for mate in mates)


def _could_meld(tile: int, other: int) -> bool:
    if OKEY in (tile, other):
        return tile == OKEY
    if tile // NUMBERS == other // NUMBERS:
        return 0 < abs(tile - other) <= 2
    return tile % NUMBERS == other % NUMBERS
