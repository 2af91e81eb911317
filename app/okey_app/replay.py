"""Checking and showing a file of records, one hand at a time so that any size will do."""

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from okey_env.errors import RecordError
from okey_env.formats.fields import FORMAT, header
from okey_env.formats.record_form import result_of
from okey_env.formats.records import check_games
from okey_env.game.game import Game
from okey_env.notation.moves import seats_and_moves
from okey_env.options import checked, read_setting
from okey_env.rules import as_rules
from okey_env.words import plural

_NO_RESULT = dict.fromkeys(("end", "finisher", "scores"))
_ENDINGS = {
    "finish": "seat {finisher} finished",
    "stock": "the stock ran out",
    "turn_limit": "the turn limit was reached",
    "void": "void, since every seat opened with pairs",
}

CheckedHands = Iterator[tuple[int, Game | RecordError]]


@dataclass
class Difference:
    """One kind of fault in a file, with the line and the message of its first example."""

    code: str
    count: int
    line: int
    message: str


def checked_hands(path: Path, source: str | None, settings: Sequence[str]) -> CheckedHands:
    """Under these rules, or else each record's own, with the settings applied."""
    chosen = None if source is None else as_rules(source, settings)
    changes = dict(map(read_setting, settings))
    for name, value in changes.items():
        checked(name, value)

    def rules_of(record: dict[str, Any]) -> object:
        if chosen is None:
            return header(record)[1].replace(**changes) if changes else record.get("rules")
        # A match that eliminates goes on at a smaller table.
        racks = record.get("racks")
        is_smaller = isinstance(racks, list) and len(racks) < chosen.players
        if chosen.at_limit == "eliminate" and "seating" in record and is_smaller:
            return chosen.replace(players=len(record["racks"]))
        return chosen

    hands = check_games(path, rules_of)
    if (first := next(hands, None)) is None:
        raise RecordError(f"{path}: there is no record in this file")
    return itertools.chain([first], hands)


def print_as_json(hands: CheckedHands) -> None:
    """A bad line closes the list, so that the output is one document even then."""
    results = (json.dumps(_result(game)) for _, game in _until_a_fault(hands))
    print("[" + next(results), end="")
    try:
        for result in results:
            print(",\n " + result, end="")
    finally:
        print("]")


def print_as_text(hands: CheckedHands, with_moves: bool) -> None:
    count = 0
    for line, game in _until_a_fault(hands):
        count += 1
        _print_hand(line, game, with_moves)
    print(_all_right(count))


def print_differences(hands: CheckedHands, with_moves: bool, as_json: bool) -> bool:
    """Check every hand, and sum up. True if all passed."""
    count = passed = 0
    kinds: dict[str, Difference] = {}
    for line, found in hands:
        count += 1
        if isinstance(found, RecordError):
            kinds.setdefault(found.code, Difference(found.code, 0, line, str(found))).count += 1
            continue
        passed += 1
        if with_moves and not as_json:
            _print_hand(line, found, with_moves)
    differences = sorted(kinds.values(), key=lambda each: -each.count)
    if as_json:
        summary = {"format": FORMAT, "hands": count, "passed": passed}
        print(json.dumps(summary | {"differences": [*map(asdict, differences)]}))
    elif differences:
        print(f"{plural(count, 'hand')} checked: {passed:,} passed, and {count - passed:,} did not")
        for each in differences:
            print(f"\n{each.code}: {plural(each.count, 'hand')}. The first is\n  {each.message}")
    else:
        print(_all_right(count))
    return not differences


def _until_a_fault(hands: CheckedHands) -> Iterator[tuple[int, Game]]:
    for line, found in hands:
        if isinstance(found, RecordError):
            raise found
        yield line, found


def _all_right(hands: int) -> str:
    return f"{plural(hands, 'hand')} checked: every move is legal, and every result is right"


def _print_hand(line: int, game: Game, with_moves: bool) -> None:
    print(f"line {line}: {_outcome(game)}")
    if with_moves:
        print(*_deal(game), *_turns(game), "", sep="\n")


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
