"""Every way in which a request is refused. Codes and statuses are stable across releases."""

from enum import Enum

from okey_env.errors import OkeyError


class Reason(Enum):
    """A reason's code is its name in lower case."""

    BAD_JSON = 400, "the body is not one JSON document in UTF-8, repeats a key or nests too deeply"
    NOT_FOUND = 404, "there is no such path"
    METHOD_NOT_ALLOWED = 405, "the path needs another method"
    TOO_SLOW = 408, "the body did not arrive in time"
    TOO_LARGE = 413, "the body is longer than the limit"
    BAD_REQUEST = 422, "a key of the request is missing, unknown or out of range"
    BAD_VIEW = 422, "the view is malformed, or no hand could lead to it"
    BAD_RECORD = 422, "the record is malformed, too long, or breaks the rules"
    NOT_TO_MOVE = 422, "the view's seat is not the one to move, or the hand is over"
    UNKNOWN_AGENT = 422, "the agent is neither built in nor registered"
    WRONG_GAME = 422, "the registered checkpoint was trained for the other game"
    BUSY = 429, "too many searches or reviews are waiting; try again, or ask for champion"

    def __init__(self, status: int, meaning: str) -> None:
        self.status, self.meaning = status, meaning

    @property
    def code(self) -> str:
        return self.name.lower()


class RefusalError(OkeyError):
    def __init__(self, reason: Reason, message: object = None) -> None:
        super().__init__(reason.meaning if message is None else str(message))
        self.reason = reason
