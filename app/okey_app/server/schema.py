"""The OpenAPI description, and the keys of a request. The engine's reader checks a view."""

from collections import defaultdict
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from okey_agents.export.wire import MAX_TIME_MS
from okey_agents.search.alternatives import MAX_ALTERNATIVES
from okey_app.server.limits import LEAST_SEED, MOST_SEED
from okey_app.server.refusals import Reason
from okey_env.core.state import MAX_MELDS, MAX_SEATS, MAX_STOCK
from okey_env.formats.view_input.partial import MAX_HISTORY
from okey_env.options import GAME_NAMES, OPTIONS, PRESETS, Option

EXAMPLE: dict[str, Any] = {
    "agent": "champion",
    "view": {
        "rules": "classic",
        "seat": 1,
        "indicator": "Y5",
        "rack": "R1 R2 R3 R7 Y9 Y10 B4 B5 B6 B12 K2 K8 K9 O",
        "stock": 48,
        "piles": ["K10", "", "", ""],
    },
}


def _option_schema(option: Option) -> dict[str, Any]:
    note = {"description": f"{GAME_NAMES[option.game]} only."} if option.game else {}
    if option.words:
        return {"type": "string", "enum": list(option.words), **note}
    if isinstance(option.default, bool):
        return {"type": "boolean", **note}
    kind = ["integer", "null"] if option.default is None else "integer"
    if option.only:
        return {"type": kind, "enum": [*option.only, None], **note}
    return {"type": kind, "minimum": option.low, "maximum": option.high, **note}


_PRESET = {"type": "string", "enum": list(PRESETS)}
_OPTIONS = {
    "type": "object",
    "properties": {"preset": _PRESET} | {name: _option_schema(OPTIONS[name]) for name in OPTIONS},
    "anyOf": [{"required": ["game"]}, {"required": ["preset"]}],
    "additionalProperties": False,
}
RulesText = Annotated[Any, WithJsonSchema({"anyOf": [_PRESET, _OPTIONS]})]
Seat = Annotated[int, Field(ge=0, lt=MAX_SEATS)]
Count = Annotated[int, Field(ge=0)]
Tiles = Annotated[
    str | list[str],
    Field(description="Such as R7 K13 O F: a colour (R, Y, B, K) and number, okey or false joker."),
]


def _by_seat(description: str, default: Any = None) -> Any:
    return Field(default, min_length=2, max_length=MAX_SEATS, description=description)


class Meld(BaseModel):
    seat: Seat = Field(description="The seat that laid it.")
    kind: Literal["run", "set", "pair", "other"] = Field(
        description="other: a meld that only your table allows. The view then has no history."
    )
    tiles: Tiles = Field(description="A run is written from low to high.")


class Turn(BaseModel):
    seat: Seat | None = Field(None, description="The seat to move; by default the viewer.")
    number: Count | None = Field(None, description="The discards so far.")
    drawn: bool | None = Field(None, description="Whether the seat has drawn or taken.")
    must_use: str | None = Field(None, description="A taken tile that has yet to reach the table.")
    opening: bool | None = Field(None, description="Whether its opening is still going on.")
    opened_now: bool | None = Field(None, description="Whether its opening began in this turn.")
    adds: Count | None = Field(None, description="Its lay-offs in this turn.")
    melds: Count | None = Field(
        None, description="With extra_pairs or layoff_cap: the melds that it laid in this turn."
    )
    grown: list[tuple[Count, Count, Count]] | None = Field(
        None,
        description="With the same: each older meld that it laid off on, as [meld, low, high].",
    )


class View(BaseModel):
    """All that the seat to move may know. Its tiles must add up. Unknown keys are ignored."""

    format: Literal[1] | None = None
    rules: RulesText = Field(description="A preset's name, or the options that are not defaults.")
    seat: Seat = Field(description="The viewer. Seats are numbered from 0 in the order of play.")
    indicator: str = Field(description="The tile that is turned up, such as Y5.")
    rack: Tiles
    stock: int = Field(ge=0, le=MAX_STOCK, description="How many tiles the stock holds.")
    piles: list[Tiles] = _by_seat("Each seat's discards, from bottom to top.", ...)
    melds: list[Meld] | None = Field(None, max_length=MAX_MELDS, description="101, as laid.")
    opened: list[Literal["runs", "pairs"] | None] | None = _by_seat("101: how each seat opened.")
    opening_worth: list[Count] | None = _by_seat("101: in points or pairs.")
    penalties: list[int] | None = _by_seat("101: each seat's penalties so far, less any bonus.")
    rack_sizes: list[Count] | None = _by_seat("How many tiles each rack holds.")
    known: list[Tiles | None] | None = _by_seat("Tiles that all saw enter a rack, still in it.")
    totals: list[int] | None = _by_seat("The match's totals before this hand.")
    hand: Count | None = Field(None, description="The match's hands so far.")
    shown_by: Seat | None = Field(None, description="Classic: the seat that showed the twin.")
    starter: Seat | None = None
    turn: Turn | None = None
    history: list[tuple[Seat, str]] | None = Field(
        None, max_length=MAX_HISTORY, description="Every move of the hand with its seat, or null."
    )
    draws: Tiles | None = Field(None, description="The seat's own draws from the stock, in order.")


class MoveRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [EXAMPLE]})

    view: View
    agent: str = Field(
        description="One that /health lists. A net may have a skill, a style, match and "
        "search, as in champion@0.7:bold,match."
    )
    seed: int | None = Field(
        None, ge=LEAST_SEED, le=MOST_SEED, description="Fixes the agent's chance; by default 0."
    )
    time_ms: int | None = Field(
        None,
        ge=1,
        le=MAX_TIME_MS,
        description="When master's answer is due, from the request's arrival. Others ignore it.",
    )
    alternatives: int | None = Field(
        None, ge=1, le=MAX_ALTERNATIVES, description="Asks for up to so many turns, as choices."
    )


class RankedTurn(BaseModel):
    moves: list[str] = Field(min_length=1)
    value: float | None = Field(description="The edge that the agent then expects, in points.")


class MoveAnswer(BaseModel):
    moves: list[str] = Field(
        min_length=1,
        description="Play these in order. After a last move of draw, ask again with the new rack.",
        examples=[["take", "discard B12"]],
    )
    choices: list[RankedTurn] | None = Field(
        None,
        description="With alternatives: different turns, best first, of which the first is moves. "
        "The last has no table move, if the view allows such a turn.",
    )


class ReviewRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    record: dict[str, Any] = Field(description="One hand, as a line of a file of records has it.")
    seat: Seat = Field(description="The seat to judge.")
    seed: int | None = Field(
        None, ge=LEAST_SEED, le=MOST_SEED, description="Fixes the search's chance; by default 0."
    )


class Health(BaseModel):
    status: Literal["ok"]
    agents: list[str] = Field(description="The names that a request may give.")


class Problem(BaseModel):
    code: str = Field(json_schema_extra={"enum": [reason.code for reason in Reason]})
    message: str = Field(description="The cause, for a person. Its words may change.")


class ErrorAnswer(BaseModel):
    error: Problem


def refusal_responses() -> dict[int | str, dict[str, Any]]:
    meanings = defaultdict(list)
    for reason in Reason:
        meanings[reason.status].append(f"`{reason.code}`: {reason.meaning}.")
    return {
        status: {"model": ErrorAnswer, "description": " ".join(lines)}
        for status, lines in meanings.items()
    }


def describe_request(openapi: dict[str, Any], path: str, model: type[BaseModel]) -> None:
    """Add the body, which FastAPI cannot see, since the route reads it within its limits."""
    schema = model.model_json_schema(ref_template="#/components/schemas/{model}")
    openapi["components"]["schemas"] |= schema.pop("$defs", {}) | {model.__name__: schema}
    body = {"schema": {"$ref": f"#/components/schemas/{model.__name__}"}}
    body |= {"example": schema["examples"][0]} if "examples" in schema else {}
    content = {"application/json": body}
    openapi["paths"][path]["post"]["requestBody"] = {"required": True, "content": content}
