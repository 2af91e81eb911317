"""The requests that the page makes. They are private to it, and may change with any release."""

import json
from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Query, Request
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from okey_app.table import aids, laying
from okey_app.table.live_match import LiveMatch, TableError
from okey_app.table.racks import Groups
from okey_app.table.scenes import (
    Scene,
    hint_for,
    live_scene,
    replay_scene,
    result_scene,
    review_for,
)
from okey_app.table.session import RecordFile, Session
from okey_env.core.moves import MAX_PLAN
from okey_env.core.state import MAX_MELDS, MAX_SEATS, RACK_101
from okey_env.game.view import View
from okey_env.notation.tiles import heap, read_tile, read_tiles


async def _session(request: Request) -> AsyncIterator[Session]:
    """Requests run on several threads, and use the session one at a time."""
    async with request.app.state.lock:
        yield request.app.state.session


Locked = Annotated[Session, Depends(_session)]


async def _as_seen(session: Locked, at: str | None = None) -> LiveMatch:
    """A request is meant for the scene with the stamp `at`, and is not tried on a later one."""
    if at not in (None, session.started().stamp):
        raise TableError("the table has moved on", "stale")
    return session.started()


Live = Annotated[LiveMatch, Depends(_as_seen)]
Source = Literal["match", "file"]
Index = Annotated[int, Path(ge=0)]
Count = Annotated[int, Query(ge=0)]

api = APIRouter(prefix="/api")


class NewMatch(BaseModel):
    table: str
    opponents: list[str] = Field([], max_length=MAX_SEATS - 1)
    daily: bool = False


class Wish(BaseModel):
    """`sure` says that the player has been asked, and will give up a finish for this."""

    sure: bool = False


class Moves(Wish):
    moves: list[str] = Field(max_length=MAX_PLAN + 1)


class Arrangement(BaseModel):
    groups: list[str] = Field(max_length=RACK_101 + 1)

    def tiles(self, view: View) -> Groups:
        groups = [read_tiles(group, view.indicator_face) for group in self.groups]
        heap((tile for group in groups for tile in group), view.indicator_face)
        return groups


class Laying(Arrangement, Wish):
    kind: Literal["runs", "pairs"]


class Placing(Wish):
    tile: str
    meld: int = Field(ge=0, lt=MAX_MELDS)
    end: Literal["low", "high"]


def _scene_after(live: LiveMatch, act: Callable[[], None]) -> Scene:
    since = len(live.game.moves)
    act()
    return live_scene(live, since)


def _play(live: LiveMatch, wish: Wish, choose: Callable[[View], list[str]]) -> Scene:
    view = live.own_turn()
    moves = choose(view)
    if not wish.sure:
        aids.keep_finish(view, moves)
    return _scene_after(live, lambda: live.play(moves))


@api.get("/stamp")
async def stamp(request: Request) -> str | None:
    """Pages ask all the time, so this does not wait for the lock."""
    live: LiveMatch | None = request.app.state.session.live
    return live.stamp if live else None


@api.get("/session")
def look(session: Locked) -> dict[str, Any]:
    return {"menu": session.menu.to_dict(), "scene": session.live and live_scene(session.live)}


@api.post("/match")
def start(session: Locked, wish: NewMatch) -> Scene:
    if wish.daily:
        session.start_daily(wish.table)
    else:
        session.start_match(wish.table, wish.opponents)
    return live_scene(session.started())


@api.post("/next-hand")
def next_hand(live: Live) -> Scene:
    live.next_hand()
    return live_scene(live)


@api.post("/step")
def step(live: Live) -> Scene:
    return _scene_after(live, live.step)


@api.post("/play")
def play(live: Live, wish: Moves) -> Scene:
    return _play(live, wish, lambda _: wish.moves)


@api.post("/lay")
def lay(live: Live, wish: Laying) -> Scene:
    return _play(live, wish, lambda view: laying.laying(view, wish.tiles(view), wish.kind))


@api.post("/place")
def place(live: Live, wish: Placing) -> Scene:
    def choose(view: View) -> list[str]:
        return [
            laying.placing(view, read_tile(wish.tile, view.indicator_face), wish.meld, wish.end)
        ]

    return _play(live, wish, choose)


@api.post("/weigh")
def weigh(live: Live, arrangement: Arrangement) -> dict[str, Any]:
    return laying.weigh(live.view, arrangement.tiles(live.view))


@api.get("/hint")
def hint(live: Live) -> dict[str, Any]:
    return hint_for(live.own_turn())


@api.get("/result/{index}")
def result(session: Locked, index: Index) -> Scene:
    return result_scene(session.started(), *session.hand("match", index))


@api.get("/review/{source}/{index}")
def review(session: Locked, source: Source, index: Index, seat: Count = 0) -> dict[str, Any]:
    return review_for(session.hand(source, index)[1], seat)


@api.get("/records", response_class=PlainTextResponse)
def records(session: Locked) -> str:
    """The finished hands only: a record holds the whole deal."""
    return "".join(json.dumps(record) + "\n" for record in session.started().records)


@api.post("/file")
async def open_file(request: Request, session: Locked, name: str) -> dict[str, Any]:
    file = await RecordFile.received(name, request.stream())
    session.open_file(file)
    return {"hands": file.hands, "problem": file.problem}


@api.get("/replay/{source}/{index}")
def replay(
    session: Locked, source: Source, index: Index, step: Count = 0, seat: Count = 0
) -> Scene:
    record, game = session.hand(source, index)
    scene = replay_scene(record, game, step, min(seat, game.rules.players - 1))
    return scene | {"hands": session.hands(source)}
