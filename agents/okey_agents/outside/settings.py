"""What a run allows its outside bots."""

import math
from dataclasses import dataclass
from pathlib import Path

from okey_env.errors import OkeyError
from okey_env.words import quote

MOVE_TIMEOUT = 30.0
STARTUP_TIMEOUT = 30.0


@dataclass(frozen=True)
class BotSettings:
    """The options of `okey eval` with these names. Times are in seconds."""

    move_timeout: float = MOVE_TIMEOUT
    startup_timeout: float | None = None
    logs: Path | None = None
    on_failure: str = "stop"

    def __post_init__(self) -> None:
        for name, seconds in (("move", self.move_timeout), ("start-up", self.first_timeout)):
            if not 0 < seconds < math.inf:
                raise OkeyError(f"the {name} timeout must be above 0 seconds, not {seconds}")
        if self.on_failure not in ("stop", "forfeit"):
            raise OkeyError(f'on_failure is "stop" or "forfeit", not {quote(self.on_failure)}')

    @property
    def first_timeout(self) -> float:
        """For a bot's first answer, which has to wait for its start-up."""
        if self.startup_timeout is None:
            return max(STARTUP_TIMEOUT, self.move_timeout)
        return self.startup_timeout


DEFAULT_BOTS = BotSettings()
