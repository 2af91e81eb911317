"""From the body of a request to what it asks for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel

from okey_app.server.limits import MAX_REVIEWED_MOVES
from okey_app.server.refusals import Reason, RefusalError
from okey_app.server.schema import MoveRequest, ReviewRequest
from okey_env.errors import OkeyError, RecordError, ViewError
from okey_env.formats import fields
from okey_env.formats.fields import read_json
from okey_env.formats.records import game_of
from okey_env.game.view import View
from okey_env.words import did_you_mean, quote

T = TypeVar("T")

_REASONS = {ViewError: Reason.BAD_VIEW, RecordError: Reason.BAD_RECORD}
_LONGEST_NAME = 64


@dataclass(frozen=True)
class Question:
    view: View
    agent: str
    seed: int = 0
    time_ms: int | None = None
    alternatives: int | None = None


@dataclass(frozen=True)
class ReviewQuestion:
    record: Mapping[str, Any]
    seat: int
    seed: int = 0


def read_question(body: bytes) -> Question:
    return _read(body, MoveRequest, _question)


def read_review_question(body: bytes) -> ReviewQuestion:
    return _read(body, ReviewRequest, _review_question)


def _read(body: bytes, model: type[BaseModel], question: Callable[..., T]) -> T:
    """The published model declares the keys and their limits. The engine words the refusals."""
    flaws: list[str] = []
    try:
        document = read_json(body, flaws.append)
    except OkeyError as error:
        raise RefusalError(Reason.BAD_JSON, f"cannot read the body: {error}") from None
    try:
        keys, given = tuple(model.model_fields), fields.mapping(document)
        for key in given:
            if key not in keys:
                hint = did_you_mean(key, keys) or f"; a request has {', '.join(keys)}"
                raise OkeyError(f"unknown key {quote(key)}{hint}")
        asked = question(given)
    except RefusalError:
        raise
    except OkeyError as error:
        reasons = (reason for kind, reason in _REASONS.items() if isinstance(error, kind))
        raise RefusalError(next(reasons, Reason.BAD_REQUEST), error) from None
    # Last, since the refusals above can name the field at fault.
    if flaws:
        raise RefusalError(Reason.BAD_JSON, f"cannot read the body: {flaws[0]}")
    return asked


@cache
def _optional(model: type[BaseModel]) -> dict[str, Callable[[Any], int]]:
    return {
        name: fields.number(field.metadata[0].ge, field.metadata[1].le)
        for name, field in model.model_fields.items()
        if not field.is_required()
    }


def _question(given: Mapping[str, Any]) -> Question:
    form, agent = fields.field(given, "view", fields.mapping), fields.field(given, "agent", _name)
    optional = fields.optional(given, **_optional(MoveRequest))
    if not (view := View.from_dict(form)).to_move:
        mover = f"this is the view of seat {view.seat}, and seat {view.public.seat} is to move"
        raise RefusalError(Reason.NOT_TO_MOVE, "the hand is over" if view.over else mover)
    return Question(view, agent, **optional)


def _review_question(given: Mapping[str, Any]) -> ReviewQuestion:
    """As for `okey review`, the scores may follow rules that the options lack."""
    record = fields.field(given, "record", fields.mapping)
    if isinstance(moves := record.get("moves"), list) and len(moves) > MAX_REVIEWED_MOVES:
        raise RecordError(f"a record to review has at most {MAX_REVIEWED_MOVES:,} moves")
    game = game_of(dict(record), "bad record", any_scores=True)
    seat = fields.field(given, "seat", fields.number(0, game.rules.players - 1))
    optional = fields.optional(given, **_optional(ReviewRequest))
    return ReviewQuestion({**record, "scores": game.scores}, seat, **optional)


def _name(value: object) -> str:
    if not isinstance(value, str) or len(value) > _LONGEST_NAME:
        raise OkeyError(f'a name such as "champion" is needed, not {quote(value)}')
    return value.strip().lower()
