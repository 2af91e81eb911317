"""The other end of the pipe: any agent, answering lines as an outside bot does."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import BinaryIO, NoReturn

from okey_agents.protocol import Agent, PlannedAgent
from okey_agents.spec import parse
from okey_env.errors import OkeyError
from okey_env.formats.fields import MAX_BYTES, read_json
from okey_env.game.view import View
from okey_env.rules import Rules

_KEPT_AGENTS = 32


def answer_lines(spec: str, seed: int, lines: BinaryIO) -> Iterator[str]:
    """One answer for each line, under the rules that its view names."""
    agent_for = lru_cache(_KEPT_AGENTS)(partial(parse(spec).load, seed=seed))
    _check_spec(agent_for)
    for line in _bounded(lines):
        try:
            yield _answer(View.from_dict(read_json(line, _refuse)), agent_for)
        except OkeyError as error:
            # ASCII, so that no encoding of standard output can end the bot.
            reason = " ".join(str(error).split()).encode("ascii", "backslashreplace").decode()
            yield f"error: {reason}"


def _refuse(flaw: str) -> NoReturn:
    raise OkeyError(flaw)


def _check_spec(agent_for: Callable[[Rules], Agent]) -> None:
    """A spec that loads for neither game is the operator's mistake, and no view's."""
    try:
        agent_for(Rules("classic"))
    except OkeyError:
        agent_for(Rules("101"))


def _answer(view: View, agent_for: Callable[[Rules], Agent]) -> str:
    if not view.to_move:
        raise OkeyError("the hand is over" if view.over else f"seat {view.seat} is not to move")
    agent = agent_for(view.rules)
    if not isinstance(agent, PlannedAgent):
        answer: object = agent.act(view.for_bot())
        return "; ".join(map(str, answer)) if isinstance(answer, list | tuple) else str(answer)
    moves = agent.turn(view)
    # Where discards are hidden, a take uncovers one, which the rest of the turn should see.
    uncovers = moves[0] == "take" and view.rules.visible_discards != "all"
    return "; ".join(moves[:1] if uncovers else moves)


def _bounded(lines: BinaryIO) -> Iterator[bytes]:
    """Of a line that is too long, only enough to show that."""
    while line := lines.readline(MAX_BYTES + 1):
        rest = line
        while len(rest) > MAX_BYTES and not rest.endswith(b"\n"):
            rest = lines.readline(MAX_BYTES + 1)
        yield line
