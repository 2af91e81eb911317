"""Our environments with hints, on one core."""

from collections.abc import Iterator
from functools import partial

from okey_app.bench.figures import Figure, repeated
from okey_app.bench.recorded import GAMES, PLAYERS, BatchPlay, LoopPlay
from okey_env.encoding.versions import ENCODERS

TABLES = 1024
_LOOP_HANDS = 100


def measure(seconds: float) -> Iterator[Figure]:
    for game in GAMES:
        for player in PLAYERS:
            loop = LoopPlay(game, player, _LOOP_HANDS)
            loop.replay()  # loads the kernel that observes finished agents
            work = repeated(loop.replay, seconds)
            yield work.figure(f"{game}, AEC loop, {player} play")
        for player in PLAYERS:
            play = BatchPlay(game, player, TABLES)
            for version in ENCODERS:
                work = repeated(partial(play.replay, encoding=version), seconds)
                yield work.figure(
                    f"{game}, BatchEnv of {TABLES:,}, {player} play, encoding {version}"
                )
