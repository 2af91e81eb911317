"""Showing a file of records, one hand at a time so that any size will do."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from okey_env.errors import RecordError
from okey_env.formats.record_form import result_of
from okey_env.formats.records import read_games
from okey_env.game.game import Game
from okey_env.notation.moves import seats_and_moves
from okey_env.words import plural

_NO_RESULT = dict.fromkeys(("end", "finisher", "scores"))
_ENDINGS = {
    "finish": "seat {finisher} finished",
    "stock": "the stock ran out",
    "turn_limit": "the turn limit was reached",
    "void": "void, since every seat opened with pairs",
}


def print_as_json(path: Path) -> None:
    """A bad line closes the list, so that the output is one document even then."""
    results = (json.dumps(_result(game)) for _, game in _games(path))
    print("[" + next(results), end="")
    try:
        for result in results:
            print(",\n " + result, end="")
    finally:
        print("]")


def print_as_text(path: Path, with_moves: bool) -> None:
    hands = 0
    for line, game in _games(path):
        hands += 1
        print(f"line {line}: {_outcome(game)}")
        if with_moves:
            print(*_deal(game), *_turns(game), "", sep="\n")
    print(f"{plural(hands, 'hand')} checked: every move is legal, and every result is right")


def _games(path: Path) -> Iterator[tuple[int, Game]]:
    line = 0
    for line, _, game in read_games(path):
        yield line, game
    if not line:
        raise RecordError(f"{path}: there is no record in this file")


def _result(game: Game) -> dict[str, Any]:
    return _NO_RESULT | result_of(game.rows[0].public, game.rules.players)


def _outcome(game: Game) -> str:
    result, start = _result(game), f"{game.rules.game}, {plural(len(game.moves), 'move')}"
    if not game.over:
        return f"{start}, unfinished; seat {game.seat} is to move"
    scores = " ".join(map(str, result["scores"]))
    return f"{start}, {_ENDINGS[result['end']].format_map(result)}; scores {scores}"


def _deal(game: Game) -> Iterator[str]:
    record = game.record()
    yield f"  indicator {record['indicator']}"
    for seat, rack in enumerate(record["racks"]):
        yield f"  seat {seat} is dealt {rack}"


def _turns(game: Game) -> Iterator[str]:
    record = game.record()
    stock = iter([*record["stock"].split(), record["indicator"]])
    history = seats_and_moves(game.moves, record["starter"], game.rules.players)
    for seat, turn in itertools.groupby(history, key=lambda entry: entry[0]):
        moves = (f"draw ({next(stock)})" if move == "draw" else move for _, move in turn)
        yield f"  seat {seat}: {'; '.join(moves)}"
