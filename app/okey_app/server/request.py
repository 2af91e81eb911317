"""From the body of a request to what it asks for."""

from dataclasses import dataclass

from okey_app.server.refusals import Reason, RefusalError
from okey_app.server.schema import MoveRequest
from okey_env.errors import OkeyError, ViewError
from okey_env.formats import fields
from okey_env.formats.fields import read_json
from okey_env.game.view import View
from okey_env.words import did_you_mean, quote

# The published model declares the keys and their limits. The engine's readers word the refusals.
_KEYS = tuple(MoveRequest.model_fields)
_OPTIONAL = {
    name: fields.number(field.metadata[0].ge, field.metadata[1].le)
    for name, field in MoveRequest.model_fields.items()
    if not field.is_required()
}
_LONGEST_NAME = 64


@dataclass(frozen=True)
class Question:
    view: View
    agent: str
    seed: int = 0
    time_ms: int | None = None
    alternatives: int | None = None


def read_question(body: bytes) -> Question:
    flaws: list[str] = []
    try:
        document = read_json(body, flaws.append)
    except OkeyError as error:
        raise RefusalError(Reason.BAD_JSON, f"cannot read the body: {error}") from None
    try:
        question = _question(document)
    except ViewError as error:
        raise RefusalError(Reason.BAD_VIEW, error) from None
    except OkeyError as error:
        raise RefusalError(Reason.BAD_REQUEST, error) from None
    if not (view := question.view).to_move:
        mover = f"this is the view of seat {view.seat}, and seat {view.public.seat} is to move"
        raise RefusalError(Reason.NOT_TO_MOVE, "the hand is over" if view.over else mover)
    # Last, since the refusals above can name the field at fault.
    if flaws:
        raise RefusalError(Reason.BAD_JSON, f"cannot read the body: {flaws[0]}")
    return question


def _question(document: object) -> Question:
    given = fields.mapping(document)
    for key in given:
        if key not in _KEYS:
            hint = did_you_mean(key, _KEYS) or f"; a request has {', '.join(_KEYS)}"
            raise OkeyError(f"unknown key {quote(key)}{hint}")
    view, agent = fields.field(given, "view", fields.mapping), fields.field(given, "agent", _name)
    optional = fields.optional(given, **_OPTIONAL)
    return Question(View.from_dict(view), agent, **optional)


def _name(value: object) -> str:
    if not isinstance(value, str) or len(value) > _LONGEST_NAME:
        raise OkeyError(f'a name such as "champion" is needed, not {quote(value)}')
    return value.strip().lower()
