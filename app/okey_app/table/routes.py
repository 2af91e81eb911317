"""The requests that the page makes. They are private to it, and may change with any release."""

import json
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Query, Request
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from okey_app import coach
from okey_app.table import aids
from okey_app.table.racks import Groups
from okey_app.table.room import Room
from okey_app.table.scenes import Scene, replay_scene, sitting_scene
from okey_app.table.shelf import RecordFile
from okey_app.table.sitting import Sitting
from okey_env.core.moves import MAX_PLAN
from okey_env.core.state import MAX_MELDS, MAX_SEATS, RACK_101
from okey_env.game.view import View
from okey_env.notation.tiles import heap, read_tile, read_tiles


async def _room(request: Request) -> AsyncIterator[Room]:
    """Requests run on several threads, and enter the room one at a time."""
    async with request.app.state.door:
        yield request.app.state.room


InRoom = Annotated[Room, Depends(_room)]
Source = Literal["match", "file"]
Index = Annotated[int, Path(ge=0)]
Count = Annotated[int, Query(ge=0)]

api = APIRouter(prefix="/api")


class NewMatch(BaseModel):
    table: str
    opponents: list[str] = Field([], max_length=MAX_SEATS - 1)
    daily: bool = False


class Moves(BaseModel):
    moves: list[str] = Field(max_length=MAX_PLAN + 1)


class Arrangement(BaseModel):
    groups: list[str] = Field(max_length=RACK_101 + 1)

    def tiles(self, view: View) -> Groups:
        groups = [read_tiles(group, view.indicator) for group in self.groups]
        heap((tile for group in groups for tile in group), view.indicator)
        return groups


class Laying(Arrangement):
    kind: Literal["runs", "pairs"]


class Placing(BaseModel):
    tile: str
    meld: int = Field(ge=0, lt=MAX_MELDS)
    end: Literal["low", "high"]


def _scene_after(sitting: Sitting, act: Callable[[], None]) -> Scene:
    since = len(sitting.game.moves)
    act()
    return sitting_scene(sitting, since)


def _play(sitting: Sitting, choose: Callable[[View], list[str]]) -> Scene:
    return _scene_after(sitting, lambda: sitting.play(choose(sitting.own_turn())))


@api.get("/room")
def look(room: InRoom) -> dict[str, Any]:
    return {"menu": room.menu.to_dict(), "scene": room.sitting and sitting_scene(room.sitting)}


@api.post("/match")
def start(room: InRoom, wish: NewMatch) -> Scene:
    if wish.daily:
        room.sit_down_daily(wish.table)
    else:
        room.sit_down(wish.table, wish.opponents)
    return sitting_scene(room.seated())


@api.post("/next-hand")
def next_hand(room: InRoom) -> Scene:
    room.seated().next_hand()
    return sitting_scene(room.seated())


@api.post("/step")
def step(room: InRoom) -> Scene:
    return _scene_after(room.seated(), room.seated().step)


@api.post("/play")
def play(room: InRoom, wish: Moves) -> Scene:
    return _play(room.seated(), lambda _: wish.moves)


@api.post("/lay")
def lay(room: InRoom, wish: Laying) -> Scene:
    return _play(room.seated(), lambda view: aids.laying(view, wish.tiles(view), wish.kind))


@api.post("/place")
def place(room: InRoom, wish: Placing) -> Scene:
    def choose(view: View) -> list[str]:
        return [aids.placing(view, read_tile(wish.tile, view.indicator), wish.meld, wish.end)]

    return _play(room.seated(), choose)


@api.post("/weigh")
def weigh(room: InRoom, arrangement: Arrangement) -> dict[str, Any]:
    view = room.seated().view
    return aids.weigh(view, arrangement.tiles(view))


@api.get("/hint")
def hint(room: InRoom) -> dict[str, Any]:
    return asdict(coach.advise(room.seated().own_turn()))


@api.get("/review/{source}/{index}")
def review(room: InRoom, source: Source, index: Index, seat: Count = 0) -> dict[str, Any]:
    _, game = room.hand(source, index)
    # The game's own record has atomic moves, so a moment's index is a step of the replay.
    return asdict(coach.review(game.record(), seat))


@api.get("/records", response_class=PlainTextResponse)
def records(room: InRoom) -> str:
    """The finished hands only: a record holds the whole deal."""
    return "".join(json.dumps(record) + "\n" for record in room.seated().records)


@api.post("/file")
async def open_file(request: Request, room: InRoom, name: str) -> dict[str, Any]:
    file = await RecordFile.received(name, request.stream())
    room.shelve(file)
    return {"hands": file.hands, "problem": file.problem}


@api.get("/replay/{source}/{index}")
def replay(room: InRoom, source: Source, index: Index, step: Count = 0, seat: Count = 0) -> Scene:
    record, game = room.hand(source, index)
    scene = replay_scene(record, game, step, min(seat, game.rules.players - 1))
    return scene | {"hands": room.hands(source)}
