"""Hands of random atomic play, leaning toward the moves that lay tiles."""

import random

from okey_env import Game
from rule_mixes import random_rules


def random_move(game, rng):
    moves = game.legal_moves()
    eager = [move for move in moves if not move.startswith(("discard", "draw", "pass"))]
    return rng.choice(eager if eager and rng.random() < 0.7 else moves)


def play_out(game, rng):
    while not game.over:
        game.play(random_move(game, rng))
    return game


def positions_of(seed, game=None, **fixed):
    """One game under random rules, at each of its positions from the deal to the end."""
    rng = random.Random(seed)
    hand = Game.deal(random_rules(rng, game, **fixed), seed)
    yield hand
    while not hand.over:
        hand.play(random_move(hand, rng))
        yield hand


def random_views(seeds, share, game=None, **fixed):
    """About this share of the positions of these hands, each as some seat sees it."""
    rng = random.Random(0)
    for seed in seeds:
        for hand in positions_of(seed, game, **fixed):
            if hand.over or rng.random() < share:
                yield hand.view(rng.choice([hand.seat, rng.randrange(hand.rules.players)]))
