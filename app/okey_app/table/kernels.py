"""The parts of a score, and a meld's worth, from the engine's own kernels."""

from okey_env.classic.scoring import finish_multiplier, is_seven_pairs, lone_twin
from okey_env.core.state import Table, rack_of
from okey_env.jit import entry
from okey_env.okey101.melds import worth_of
from okey_env.okey101.scoring import finish_multiplier as multiplier_101
from okey_env.okey101.scoring import seat_score


@entry
def classic_finish(table: Table, last: int) -> tuple[int, bool]:
    """The multiplier of a Classic finish, and whether it was made with seven pairs."""
    public = table.public
    kept = rack_of(table, public.finisher)
    pairs = is_seven_pairs(kept, lone_twin(public, public.finisher))
    return finish_multiplier(public, kept, last), pairs


@entry
def score_101(table: Table, seat: int, last: int) -> tuple[int, int]:
    """The multiplier of a hand of 101, and the seat's own score before its penalties."""
    return multiplier_101(table.public, last), seat_score(table, seat, last)


@entry
def meld_worth(kind: int, base: int, size: int) -> int:
    return worth_of(kind, base, size)
