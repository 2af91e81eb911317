"""Whatever is not listed as legal is refused, by the name of its rule, and changes nothing."""

from itertools import combinations

import pytest

from conformance import HANDS_IN, as_dealt, stored_hands
from okey_env import Game, IllegalMoveError
from oracle_racks import FACES, OKEY, Notation, fillings, plus, shapes
from positions import legal, play, position, refusal

EVERY_TILE = (*FACES, OKEY)
EIGHT_RED = "R6 R7 R8 R9 R10 R11 R12 R13"


def atomic_moves(view):
    """Every atomic move of the tiles held, on every meld and one more; and some of other tiles."""
    text = Notation.under(view["indicator"])
    rack = plus(text.read(view["rack"]), [OKEY] * (2 - view["rack"].count("O")))
    yield from ("draw", "take", "pass", "show")
    for tile in map(text.word, EVERY_TILE):
        yield from (f"discard {tile}", f"finish {tile}", f"pair {tile} O")
        yield from () if tile == "O" else (f"pair {tile}",)
        yield from () if tile == view["indicator"] else (f"pair {tile} {tile}",)
    for shape in (shape for shape in shapes(False) if len(shape) == 3):
        for tiles in {shape, *fillings(shape, rack)}:
            is_set = shape[0][1] == shape[1][1]
            yield f"set {text.write(sorted(tiles))}" if is_set else f"run {text.write(tiles)}"
    prices = [
        price
        for size in (1, 2, 3)
        for price in combinations(sorted(set(rack) - {OKEY}), size)
        if len({number for _, number in price}) == 1
    ]
    for meld in range(len(view["melds"]) + 1):
        yield from (f"add {text.word(tile)} {meld}" for tile in set(rack))
        yield from (f"add O {meld} low", f"add O {meld} high")
        yield from (f"swap {meld} {text.write(price)}" for price in prices)


@pytest.mark.parametrize("name", HANDS_IN)
def test_every_move_that_is_not_legal_is_refused_and_changes_nothing(name, cases):
    records = list(stored_hands(name))
    for rng in cases(4):
        record = rng.choice(records)
        step = rng.randrange(len(record["moves"]) + 1)
        game = Game.from_record(as_dealt(record) | {"moves": record["moves"][:step]})
        allowed = set([*record["legal"], []][step])
        before = game.rows.tobytes(), game.record()
        tried = set(atomic_moves(game.view(0 if game.over else game.seat).to_dict()))
        assert allowed <= tried
        for move in tried - allowed:
            with pytest.raises(IllegalMoveError, match=r"\w+ \w+ \w+"):
                game.play(move)
        assert (game.rows.tobytes(), game.record()) == before


def test_a_long_meld_that_fails_on_its_last_tile_lays_nothing():
    game = position("101", rack="R1 R2 R3 R4", opened="runs")
    before = game.rows.tobytes()
    assert refusal(game, "run R1 R2 R3 R4") == "must_keep_tile"
    assert (game.rows.tobytes(), game.moves) == (before, [])


@pytest.mark.parametrize(
    ("code", "move", "setting"),
    [
        ("other_game", "show", {}),
        ("already_drawn", "draw", {}),
        ("not_drawn", "discard K2", {"left": "Y1"}),
        ("stock_empty", "draw", {"left": "Y1", "stock": "", "last_discard": True}),
        ("cannot_pass", "pass", {"left": "Y1", "last_discard": True}),
        ("not_held", "discard K3", {}),
        ("rack_incomplete", "finish K2", {}),
        ("take_unusable", "take", {"left": "Y1"}),
        ("not_opened", "add R9 0", {"opened": None}),
        ("pairs_only", "run R6 R7 R8", {"opened": "pairs"}),
        ("no_pairs_yet", "pair K2 K2", {}),
        ("no_lone_pair", "pair Y5", {"opened": "pairs"}),
        ("no_such_meld", "add R9 2", {}),
        ("does_not_fit", "add R8 0", {}),
        ("swaps_off", "swap 1 R7", {"okey_swap": False}),
        ("nothing_to_swap", "swap 0 R9", {}),
        ("opening_out_of_reach", "run R6 R7 R8", {"opened": None}),
    ],
)
def test_a_101_refusal_names_its_rule(code, move, setting):
    setting = {"opened": "runs"} | setting
    game = position("101", rack=f"{EIGHT_RED} Y5 K2 K2", table=["Y9 B9 K9", "R6 O R8"], **setting)
    assert refusal(game, move) == code


def test_a_taken_tile_must_be_used_and_may_not_be_stranded():
    game = position("101", rack="R6 R7 Y7 B7 K2", left="R5", opened="runs")
    game.play("take")
    assert refusal(game, "discard K2") == "taken_tile_unused"
    assert refusal(game, "set R7 Y7 B7") == "taken_tile_stranded"
    assert legal(game) == {"run R5 R6 R7"}


def test_an_opening_must_be_sufficient_before_any_other_move():
    game = position("101", rack=f"{EIGHT_RED} B3 K2", table=["B4 B5 B6"], threshold=51)
    game.play("run R6 R7 R8")
    assert refusal(game, "add B3 0") == "opening_too_small"
    assert refusal(game, "discard K2") == "opening_too_small"


def test_a_pairs_opener_stops_at_the_layoff_limit():
    game = position("101", rack="B7 B8 K2 K4", table=["B4 B5 B6"], opened="pairs", layoff_limit=1)
    game.play("add B7 0")
    assert refusal(game, "add B8 0") == "layoff_limit"


def test_nothing_is_legal_once_the_hand_is_over():
    game = position("101", rack="K2", opened="runs")
    play(game, "finish K2")
    assert refusal(game, "draw") == "hand_over"
