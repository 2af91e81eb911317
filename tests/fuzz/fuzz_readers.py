"""Fuzz one reader with atheris, with the kernels' bounds checks on.

    pip install atheris
    python tests/fuzz/fuzz_readers.py view -max_total_time=60

The readers are tiles, move, view, record and file. Input is either refused with an OkeyError or
gives something that reads back the same and can be played on; anything else stops the run.
"""

import json
import os
import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

os.environ["NUMBA_BOUNDSCHECK"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import atheris

from mutations import check_playable, mutated, try_record, try_view
from okey_env import OkeyError, analyse
from okey_env.formats.fields import read_json
from okey_env.notation.tiles import read_tiles, tiles_text
from random_hands import positions_of
from stored_games import read_games

READER = sys.argv.pop(1)
GAMES = [
    game.copy() for seed in range(16) for game in positions_of(seed) if len(game.moves) % 29 == 4
]
SCRATCH = tempfile.TemporaryDirectory()


def unless_refused(read, *arguments, **options):
    try:
        return read(*arguments, **options)
    except OkeyError:
        return None


def tiles(data):
    text = data.decode(errors="replace")
    unless_refused(analyse, text, indicator="Y5", rules="101" if len(data) % 2 else "classic")
    read = unless_refused(read_tiles, text, 17, as_printed=True, hidden=True)
    if read and len(read) < 1000:
        assert read_tiles(tiles_text(read, 17), 17, hidden=True) == read


def move(data):
    game = GAMES[int.from_bytes(data[:2], "big") % len(GAMES)].copy()
    before = game.rows.tobytes()
    try:
        game.play(data[2:].decode(errors="replace"))
    except OkeyError:
        assert game.rows.tobytes() == before
    else:
        check_playable(game, moves=3)


def view(data):
    try_view(unless_refused(read_json, data), moves=6)


def record(data):
    try_record(unless_refused(read_json, data))


def file(data):
    path = Path(SCRATCH.name) / "hands.jsonl"
    path.write_bytes(data)
    unless_refused(list, read_games(path))


def examples():
    for index, game in enumerate(GAMES):
        seen = game.view(game.seat if index % 3 else 0).to_dict() | {"legal": None}
        if READER == "tiles":
            yield (seen["rack"] if index % 2 else "kırmızı 7, 3 mavi; false joker ★").encode()
        elif READER == "move":
            yield from (index.to_bytes(2, "big") + m.encode() for m in game.legal_moves()[:4])
        elif READER == "view":
            yield json.dumps(seen | ({"history": None} if index % 4 else {})).encode()
        else:
            yield json.dumps(game.record()).encode()


def mutate(data, max_size, seed):
    """Random bytes are seldom JSON, so most changes are made to the document's values."""
    rng = random.Random(seed)
    if READER in ("view", "record") and rng.random() < 0.8:
        with suppress(ValueError, TypeError, IndexError, RecursionError):
            return json.dumps(mutated(json.loads(data), rng)).encode()[:max_size]
    return atheris.Mutate(data, max_size)


READERS = ("game", "formats", "notation", "options")


def instrument():
    """Only the plain Python of the readers: numba cannot compile instrumented bytecode."""
    for name, module in list(sys.modules.items()):
        if name.startswith(tuple(f"okey_env.{part}" for part in READERS)):
            owners = [module, *(v for v in vars(module).values() if isinstance(v, type))]
            for function in {f for owner in owners for f in vars(owner).values() if callable(f)}:
                if hasattr(function, "__closure__") and function.__module__ == name:
                    atheris.instrument_func(function)


if __name__ == "__main__":
    corpus = Path(SCRATCH.name) / "corpus"
    corpus.mkdir()
    for number, example in enumerate(examples()):
        (corpus / str(number)).write_bytes(example)
        # Compile before the clock starts.
        globals()[READER](example)
    instrument()
    atheris.Setup([*sys.argv, str(corpus)], globals()[READER], custom_mutator=mutate)
    atheris.Fuzz()
