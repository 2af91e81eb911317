"""The C library: its callers, its platforms, and that it plays as Python does."""

import ctypes
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from exchanges import AGENTS, answer_of, is_alike, sound_requests
from okey_agents.export.answering import WORKSPACE_BYTES
from okey_agents.export.linker import PLATFORMS, STACK_BYTES
from okey_agents.export.wire import Answer, Request
from okey_env.core.tiles import okey_face
from okey_env.core.unpacked_moves import UnpackedMove
from okey_env.formats.view_input.faults import FALSE_JOKER, TILE_WORDS
from okey_env.formats.view_input.parsing import parse_view
from okey_env.jit.structs import bytes_in, new_rows
from okey_env.notation.moves import ENDS, VERBS
from okey_env.options import OPTIONS

pytestmark = [
    pytest.mark.skipif(
        (sys.platform, os.uname().machine) != ("linux", "x86_64"), reason="runs linux-x64's library"
    ),
]
each_game = pytest.mark.parametrize("game", ["classic", "101"])
HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"
STRICT = ("-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic")


@pytest.fixture
def bots(exported, game):
    return exported(game, "c", *(PLATFORMS if game == "classic" else ("linux-x64", "linux-arm64")))


@pytest.fixture
def small_thread():
    """It has no more stack than the header asks for."""
    with ThreadPoolExecutor(1) as pool:
        usual = threading.stack_size(STACK_BYTES)
        pool.submit(int).result()
        threading.stack_size(usual)
        yield pool


def output_of(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options)
    return done.stdout


def built(source, bots, game, tmp_path, *compiler, platform="linux-x64"):
    program, folder = tmp_path / f"{source.stem}-{platform}", bots / platform
    paths = (f"-I{bots}", f"-I{EXAMPLES}", f"-L{folder}", f"-Wl,-rpath,{folder}")
    output_of(*compiler, source, *paths, f"-lokey_{game}", "-lm", "-pthread", "-o", program)
    return program


def as_text(move):
    words = [TILE_WORDS[tile] for tile in move.tiles[: move.count]]
    verb = VERBS[move.kind]
    parts = {"add": [*words, move.meld, ENDS[move.end]], "swap": [move.meld, *words]}
    return " ".join(map(str, [verb, *parts.get(verb, words)])).strip()


def through_c(library, game, request):
    """Of a request without a history, for an agent with no skill or style."""
    parsed, (asked, answer) = (
        parse_view(request["view"]),
        (new_rows(s, 1) for s in (Request, Answer)),
    )
    getattr(library, f"okey_{game}_begin")(ctypes.c_void_p(asked.ctypes.data))
    asked["view_"], view = parsed.numbers, asked["view_"]
    false_joker = okey_face.py_func(view["indicator"][0])
    lists = [view[key]["tiles"] for key in ("rack", "piles", "known", "melds", "draws")]
    for tiles in (*lists, view["turn"]["must_use"]):
        tiles[tiles == false_joker] = FALSE_JOKER
    for name in set(parsed.rules.to_dict()) & set(OPTIONS):
        asked["rules"][name] = getattr(parsed.rules.compiled, name)
    asked["agent"], asked["alternatives"] = AGENTS.index(request["agent"]), 8
    space = np.empty(WORKSPACE_BYTES, np.uint8)
    pointers = map(
        ctypes.c_void_p, (asked.ctypes.data, 0, answer.ctypes.data, space.ctypes.data, 0)
    )
    if getattr(library, f"okey_{game}_choose")(*pointers):
        return answer[0].message.tobytes()
    choices = [
        {
            "moves": [as_text(move) for move in choice.moves[: choice.move_count]],
            "value": None if np.isnan(choice.value) else choice.value,
        }
        for choice in answer[0].choices[: answer[0].choice_count]
    ]
    return {"moves": choices[0]["moves"], "choices": choices}


@each_game
def test_it_gives_the_servers_answers_under_random_rules(bots, game, scale, small_thread):
    library = ctypes.CDLL(bots / f"linux-x64/libokey_{game}.so")
    for number, request in enumerate(islice(sound_requests(game, seed=4), 1_000 * scale)):
        agent = AGENTS[number % 6] if number % 50 else "master"
        view = request["view"] | {"history": None}
        request = {"view": view, "agent": agent, "alternatives": 8}
        answer = small_thread.submit(through_c, library, game, request).result()
        expected = answer_of(request, game)
        is_refused = isinstance(answer, bytes) and "code" in expected
        assert is_refused or is_alike(answer, expected), json.dumps(request)


@each_game
@pytest.mark.needs("cc")
def test_the_header_has_the_librarys_layout(bots, game, tmp_path):
    (source := tmp_path / "sizes.c").write_text(
        '#include <stdio.h>\n#include "okey_bot.h"\nint main(void) { printf("%zu %zu %zu", '
        "sizeof(okey_request), sizeof(okey_answer), sizeof(okey_move)); }\n"
    )
    sizes = output_of(built(source, bots, game, tmp_path, "cc", *STRICT)).split()
    assert list(map(int, sizes)) == [bytes_in(each) for each in (Request, Answer, UnpackedMove)]


@each_game
@pytest.mark.needs("cc", "qemu-aarch64-static")
def test_threads_play_the_same_hands_under_the_sanitizer_and_on_arm(bots, game, tmp_path):
    source = EXAMPLES / "play_hands.c"
    here = built(source, bots, game, tmp_path, "cc", *STRICT, "-fsanitize=address,undefined")
    played = output_of(here, "40")
    assert played.startswith("40 hands") and "champion 0;" not in played
    for_arm = (sys.executable, "-m", "ziglang", "cc", "-O2", "-target", "aarch64-linux-gnu.2.17")
    # Android's archive is the same kind of object, so it can run beside another C library.
    for platform in ("linux-arm64", "android-arm64")[: 2 if game == "classic" else 1]:
        program = built(source, bots, game, tmp_path, *for_arm, platform=platform)
        emulator = ("qemu-aarch64-static", "-L", "/usr/aarch64-linux-gnu")
        assert output_of(*emulator, program, "40") == played


@each_game
@pytest.mark.needs("cc")
def test_damaged_bytes_are_refused_or_played_and_spoil_no_later_call(bots, game, scale, tmp_path):
    program = built(HERE / "fuzz.c", bots, game, tmp_path, "cc", "-fsanitize=address,undefined")
    played, bad_views, bad_requests, _ = map(int, output_of(program, str(20 * scale)).split())
    print(f"{game}: {played} played, {bad_views} bad views, {bad_requests} bad requests")
    assert min(played, bad_views) > 1_000 and bad_requests


@pytest.mark.parametrize("game", ["classic"])
@pytest.mark.needs("mcs", "mono")
def test_c_sharp_gets_a_turn_and_a_refusal(bots, tmp_path):
    program = tmp_path / "ask.exe"
    output_of("mcs", "-warnaserror", EXAMPLES / "AskBot.cs", bots / "OkeyBot.cs", f"-out:{program}")
    found = os.environ | {"LD_LIBRARY_PATH": str(bots / "linux-x64")}
    turn, refusal = output_of("mono", program, env=found).splitlines()
    assert turn == "take; finish K1" and refusal.startswith("2: the tiles add up to 105")


@pytest.mark.parametrize("game", ["classic"])
@pytest.mark.parametrize(
    ("file", "marks"),
    [
        ("windows-x64/okey_classic.dll", [b"MZ", b"PE\0\0\x64\x86", b"ucrtbase.dll"]),
        ("macos-arm64/libokey_classic.dylib", [b"\xcf\xfa\xed\xfe\x0c\0\0\x01", b"@rpath/libokey"]),
        ("macos-x64/libokey_classic.dylib", [b"\xcf\xfa\xed\xfe\x07\0\0\x01", b"@rpath/libokey"]),
        ("ios-arm64/libokey_classic.a", [b"!<arch>", b"\xcf\xfa\xed\xfe\x0c\0\0\x01"]),
    ],
)
def test_a_library_that_cannot_run_here_is_of_its_platforms_kind(bots, file, marks):
    content = (bots / file).read_bytes()
    assert content.startswith(marks[0])
    assert all(mark in content for mark in (*marks, b"okey_classic_begin", b"okey_classic_choose"))
