"""Damaging real views and records, and what must hold of whatever a reader then accepts."""

import copy
import random
from collections import Counter

from okey_env import Game, OkeyError, View
from okey_env.notation.tiles import FACE_NAMES
from random_hands import random_move

TILES = [*FACE_NAMES, "O", "F", "?"]
ODD_VALUES = [None, True, False, -1, 0, 1, 3, 4, 22, 127, 128, 2**31, 2**63, 1.5, float("nan")]
ODD_VALUES += ["", "O", "runs", "pairs", "run", "set", "pair", "finish", "void", "top", "\ud800"]
ODD_VALUES += [[], {}, [[]], [None] * 4, [0] * 4, "add O 0 low", "swap 0 R1", "take", "pass"]


def _places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        # A history is most of a view's items, and would get most of the changes.
        if isinstance(node[key], dict | list) and (key != "history" or len(node[key]) < 30):
            yield from _places(node[key])


def _changed(value, rng):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + rng.choice([-3, -1, 1, 3])
    if isinstance(value, str):
        words = value.split()
        at = rng.randint(0, len(words))
        words[at : at + rng.randint(0, 1)] = rng.sample(TILES, rng.randint(0, 1))
        return " ".join(words)
    if isinstance(value, list) and value:
        cut = rng.randrange(len(value))
        return rng.choice([value[:cut], value[cut:] + value[:cut], [*value, value[cut]]])
    return rng.choice(TILES)


def mutated(document, rng):
    document = copy.deepcopy(document)
    for _ in range(rng.choice([1, 1, 2, 3])):
        node, key = rng.choice(list(_places(document)))
        how = rng.random()
        if how < 0.2:
            del node[key]
        else:
            odd = how < 0.4
            node[key] = copy.deepcopy(rng.choice(ODD_VALUES) if odd else _changed(node[key], rng))
    return document


def as_logged(record):
    """With each draw and take naming its tile, and only the drawn tiles in the stock."""
    stock, drawn, moves, offered = [*record["stock"].split(), record["indicator"]], 0, [], None
    for move in record["moves"]:
        offered = move.split()[1] if move.startswith("discard") else offered
        moves.append(
            {"draw": f"Draw {stock[min(drawn, len(stock) - 1)]}", "take": f"take {offered}"}.get(
                move, move
            )
        )
        drawn += move == "draw"
    return record | {"moves": moves, "stock": stock[:-1][:drawn]}


def tiles_in(game):
    """Every tile of a game that is not over, by the kernels' numbers."""
    table = game.rows[0]
    public = table.public
    masks = [*table.rack_once, *table.rack_twice, public.seen_once, public.seen_twice]
    tiles = Counter(tile for mask in masks for tile in range(53) if int(mask) >> tile & 1)
    tiles.update(table.stock[: public.stock].tolist())
    tiles[int(public.indicator)] += not game.rules.indicator_drawable
    return tiles


def check_playable(game, moves=60):
    """The game has all 106 tiles at every step, and never leaves a seat without a move."""
    rng = random.Random(0)
    for _ in range(moves):
        if game.over:
            break
        assert tiles_in(game) == dict.fromkeys(range(53), 2)
        game.play(random_move(game, rng))


def try_view(document, moves=60):
    """Whether the view is accepted. If so it must read back the same, and be playable."""
    try:
        view = View.from_dict(document)
        game = Game.from_view(view, seed=0)
    except OkeyError as error:
        str(error).encode()
        return False
    assert View.from_dict(view.to_dict()) == view == game.view(view.seat)
    check_playable(game, moves)
    return True


def try_record(document):
    try:
        game = Game.from_record(document)
    except OkeyError as error:
        str(error).encode()
        return False
    assert Game.from_record(game.record()).record() == game.record()
    check_playable(game, moves=10)
    return True
