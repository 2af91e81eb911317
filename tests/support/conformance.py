"""The stored hands that every reading of the rules must reproduce."""

import gzip
import json
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "conformance"
HANDS_IN = {
    "classic": 400,
    "classic-options": 400,
    "classic-rare": 84,
    "101": 400,
    "101-options": 400,
    "101-rare": 61,
    "101-free-take": 86,
    "101-house": 400,
    "101-house-rare": 43,
    "101-swaps": 69,
    "classic-house": 60,
    "corners": 35,
}


def stored_hands(name):
    """The records of one file. Each has `legal`: the legal atomic moves before each move."""
    with gzip.open(FOLDER / f"{name}.jsonl.gz") as lines:
        yield from map(json.loads, lines)


def as_dealt(record):
    """The same record before its first move."""
    deal = ("format", "rules", "starter", "indicator", "racks", "stock")
    return {key: record[key] for key in deal} | {"moves": []}
