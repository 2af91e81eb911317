"""The structs and the constants of an export, as C, C# and JavaScript need them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from okey_agents.champion.styles import STYLE_NAMES
from okey_agents.export.wire import (
    MAX_TIME_MS,
    RULES,
    Answer,
    Breakdown,
    Code,
    Game,
    Match,
    Moves,
    Options,
    Record,
    Request,
    ScorePart,
    Setup,
    UnpackedTurn,
)
from okey_agents.export.workspace import WORKSPACE_BYTES, Workspace
from okey_agents.search.alternatives import MAX_ALTERNATIVES
from okey_env.core.groups import Group, Groups
from okey_env.core.score_lines import Part
from okey_env.core.state import MAX_MELDS, MAX_SEATS, NO_SEAT
from okey_env.core.tiles import NO_TILE, OKEY
from okey_env.core.unpacked_moves import LAID_OTHER, MAX_MOVE_TILES, UnpackedMove
from okey_env.formats.fields import END_NAMES, OPENED_NAMES
from okey_env.formats.given_deal import GivenDeal
from okey_env.formats.view_input.faults import TILE_WORDS
from okey_env.formats.view_input.partial import (
    MAX_HISTORY,
    TILE_COUNT,
    PartialTurn,
    PartialView,
    TileList,
)
from okey_env.game.analysis import Findings
from okey_env.jit.structs import dtype_of
from okey_env.notation.melds import TABLE_KINDS
from okey_env.notation.moves import ENDS, VERBS
from okey_env.notation.tiles import COLOUR_WORDS, FALSE_JOKER
from okey_env.options import OPTIONS

# Each comes after those that it holds.
STRUCTS: dict[str, Any] = {
    "tiles": TileList,
    "move": UnpackedMove,
    "turn": PartialTurn,
    "view": PartialView,
    "rules": Options,
    "request": Request,
    "choice": UnpackedTurn,
    "answer": Answer,
    "workspace": Workspace,
    "setup": Setup,
    "game": Game,
    "moves": Moves,
    "line": ScorePart,
    "breakdown": Breakdown,
    "dealt": GivenDeal,
    "record": Record,
    "match": Match,
    "group": Group,
    "groups": Groups,
    "analysis": Findings,
}
NUMBERS = {
    "WILD": OKEY,
    "FALSE_JOKER": FALSE_JOKER,
    "NO_TILE": NO_TILE,
    "NO_SEAT": NO_SEAT,
    "OTHER": LAID_OTHER,
    "TILE_COUNT": TILE_COUNT,
    "MAX_SEATS": MAX_SEATS,
    "MAX_MELDS": MAX_MELDS,
    "MAX_MOVE_TILES": MAX_MOVE_TILES,
    "MAX_HISTORY": MAX_HISTORY,
    "MAX_TIME_MS": MAX_TIME_MS,
    "MAX_ALTERNATIVES": MAX_ALTERNATIVES,
    "WORKSPACE_BYTES": WORKSPACE_BYTES,
}
# Each word's number is its place.
WORDS: dict[str, tuple[str | None, ...]] = {
    "tiles": TILE_WORDS,
    "verbs": VERBS,
    "ends": ENDS,
    "melds": TABLE_KINDS,
    "opened": OPENED_NAMES,
    "endings": END_NAMES,
    "styles": STYLE_NAMES,
    "codes": tuple(code.name.lower() for code in Code),
    "rules": RULES,
    "parts": tuple(part.name.lower() for part in Part),
}


class StructField(NamedTuple):
    name: str
    offset: int
    kind: str  # a name among STRUCTS, or numpy's for a number
    length: int  # 0 unless it is an array


def fields_of(struct: str) -> Iterator[StructField]:
    names: dict[np.dtype[Any], str] = {dtype_of(each): name for name, each in STRUCTS.items()}
    for name, (dtype, offset, *_) in (dtype_of(STRUCTS[struct]).fields or {}).items():
        kind = names.get(dtype.base, dtype.base.name)
        if name == "opaque":
            yield StructField(name, offset, "uint8", dtype.itemsize)
        else:
            yield StructField(name.removesuffix("_"), offset, kind, sum(dtype.shape))


def constants(agents: list[str]) -> dict[str, dict[str, int]]:
    """By what they are for."""

    def numbered(prefix: str, words: Any) -> dict[str, int]:
        names = (re.sub(r"\W", "_", f"{prefix}{word or 'none'}").upper() for word in words)
        return {name: number for number, name in enumerate(names)}

    return {
        "request.agent": numbered("agent_", agents),
        "request.style": numbered("style_", STYLE_NAMES),
        "the result of a call": numbered("", WORDS["codes"]),
        "colours": numbered("", COLOUR_WORDS),
        "move.kind": numbered("", VERBS),
        "move.end": numbered("end_", ENDS),
        "view.opened": numbered("opened_", OPENED_NAMES),
        "view.end and record.end": numbered("ending_", END_NAMES),
        "line.part": numbered("part_", WORDS["parts"]),
        "workspace.rule": numbered("rule_", RULES),
        **{
            f"rules.{name}": numbered(f"{name}_", option.words)
            for name, option in OPTIONS.items()
            if option.words
        },
        "tiles and limits": NUMBERS,
    }
