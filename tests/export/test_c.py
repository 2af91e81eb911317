"""The C library: its callers, its platforms, and that it plays as Python does."""

import ctypes
import json
import os
import re
import struct
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from exchanges import AGENTS, answer_of, is_alike, sound_requests
from okey_agents import load
from okey_agents.export.declarations import STRUCTS
from okey_agents.export.linker import PLATFORMS, STACK_BYTES
from okey_agents.export.wire import Answer, Code, Request
from okey_agents.export.workspace import WORKSPACE_BYTES
from okey_env import Game, analyse
from okey_env.core.tiles import okey_face
from okey_env.formats.view_input.faults import FALSE_JOKER, TILE_WORDS
from okey_env.formats.view_input.reader import parse_view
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
LINUX = ("linux-x64", "linux-arm64")
OPAQUE = ("workspace", "game", "match")
FOR_ARM = (sys.executable, "-m", "ziglang", "cc", "-O2", "-target", "aarch64-linux-gnu.2.17")
ON_ARM = ("qemu-aarch64-static", "-L", "/usr/aarch64-linux-gnu")
STRICT = ("-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic")
ARM_MACH_O, BUILT_FOR = b"\xcf\xfa\xed\xfe\x0c\0\0\x01", b"\x32\0\0\0\x18\0\0\0"


@pytest.fixture
def bots(exported, game):
    return exported(game, "c", *LINUX)


@pytest.fixture
def elsewhere(exported):
    """Classic for the other platforms, with few agents, since each is compiled anew."""
    others = (name for name in PLATFORMS if name not in LINUX)
    return exported("classic", "c", *others, agents=("medium", "champion"))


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


def played_out(game, agents):
    while not game.over:
        for move in agents[game.seat].turn(game.view(game.seat)):
            game.play(move)
    return game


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
    prints = "".join(f'printf("%zu ", sizeof(okey_{name}));' for name in STRUCTS)
    (source := tmp_path / "sizes.c").write_text(
        f'#include <stdio.h>\n#include "okey_bot.h"\nint main(void) {{ {prints} }}\n'
    )
    sizes = output_of(built(source, bots, game, tmp_path, "cc", *STRICT)).split()
    # C rounds a struct up, if it ends with the library's own bytes.
    padding = [
        int(size) - bytes_in(STRUCTS[name]) for name, size in zip(STRUCTS, sizes, strict=True)
    ]
    assert padding == [-bytes_in(STRUCTS[name]) % 8 * (name in OPAQUE) for name in STRUCTS]


@each_game
@pytest.mark.needs("cc")
def test_the_example_plays_the_hands_that_python_plays(bots, game, tmp_path):
    agents = [load(name, game) for name in ("champion", "medium", "medium", "medium")]
    games = [played_out(Game.deal(game, seed), agents) for seed in range(8)]
    points = np.sum([each.scores for each in games], axis=0)
    played = output_of(built(EXAMPLES / "play_hands.c", bots, game, tmp_path, "cc"), "8")
    moves = sum(len(each.moves) for each in games)
    assert list(map(int, re.findall("-?[0-9]+", played))) == [8, moves, *points]


@each_game
@pytest.mark.needs("cc", "qemu-aarch64-static")
def test_threads_play_the_same_hands_under_the_sanitizer_and_on_arm(bots, game, tmp_path):
    source = EXAMPLES / "play_hands.c"
    here = built(source, bots, game, tmp_path, "cc", *STRICT, "-fsanitize=address,undefined")
    played = output_of(here, "40")
    assert played.startswith("40 hands")
    program = built(source, bots, game, tmp_path, *FOR_ARM, platform="linux-arm64")
    assert output_of(*ON_ARM, program, "40") == played


@pytest.mark.parametrize("game", ["classic"])
@pytest.mark.needs("cc", "qemu-aarch64-static")
def test_androids_archives_play_the_same_beside_another_c_library(bots, elsewhere, game, tmp_path):
    source = EXAMPLES / "play_hands.c"
    played = output_of(built(source, bots, game, tmp_path, "cc"), "10")
    for_x64 = built(source, elsewhere, game, tmp_path, "cc", platform="android-x64")
    for_arm = built(source, elsewhere, game, tmp_path, *FOR_ARM, platform="android-arm64")
    assert output_of(for_x64, "10") == output_of(*ON_ARM, for_arm, "10") == played


@each_game
@pytest.mark.needs("cc")
def test_damaged_bytes_are_refused_or_played_and_spoil_no_later_call(bots, game, scale, tmp_path):
    program = built(HERE / "fuzz.c", bots, game, tmp_path, "cc", "-fsanitize=address,undefined")
    counts = map(int, output_of(program, str(20 * scale)).split())
    codes = dict(zip(Code, counts, strict=True))
    print(game, {code.name: count for code, count in codes.items()})
    assert min(codes[Code.OK], codes[Code.BAD_VIEW], codes[Code.ILLEGAL_MOVE]) > 1_000
    assert codes[Code.BAD_REQUEST] and codes[Code.BAD_RECORD]


def under_mono(source, bots, tmp_path):
    program = tmp_path / "program.exe"
    output_of("mcs", "-warnaserror", source, bots / "OkeyBot.cs", f"-out:{program}")
    return output_of("mono", program, env=os.environ | {"LD_LIBRARY_PATH": str(bots / "linux-x64")})


@pytest.mark.parametrize("game", ["classic"])
@pytest.mark.needs("mcs", "mono")
def test_c_sharp_plays_a_match_and_analyses_a_rack(bots, tmp_path):
    view = Game.deal("classic", 0).view(0).to_dict()
    analysis = analyse(view["rack"], view["indicator"])
    said = under_mono(HERE / "Matches.cs", bots, tmp_path)
    assert said == f"2 0 0 {analysis.value} {analysis.distance}\n"


@pytest.mark.parametrize("game", ["classic"])
@pytest.mark.needs("mcs", "mono")
def test_c_sharp_gets_a_turn_a_hand_and_refusals(bots, tmp_path):
    turn, refusal, hand, illegal = under_mono(EXAMPLES / "AskBot.cs", bots, tmp_path).splitlines()
    game = played_out(Game.deal("classic", 7), [load("champion")] * 4)
    assert hand == f"{len(game.moves)} moves, scores {' '.join(map(str, game.scores))}"
    assert illegal == "the hand is over"
    assert turn == "take; finish K1" and refusal.startswith("2: the tiles add up to 105")


@pytest.mark.parametrize(
    ("file", "marks"),
    [
        ("windows-x64/okey_classic.dll", [b"MZ", b"PE\0\0\x64\x86", b"ucrtbase.dll"]),
        ("macos-arm64/libokey_classic.dylib", [ARM_MACH_O, b"@rpath/libokey"]),
        ("macos-x64/libokey_classic.dylib", [b"\xcf\xfa\xed\xfe\x07\0\0\x01", b"@rpath/libokey"]),
        # After the processor, each has the load command that names its system.
        ("ios-arm64/libokey_classic.a", [b"!<arch>", ARM_MACH_O, BUILT_FOR + b"\x02"]),
        ("ios-simulator-arm64/libokey_classic.a", [b"!<arch>", ARM_MACH_O, BUILT_FOR + b"\x07"]),
    ],
)
def test_a_library_that_cannot_run_here_is_of_its_platforms_kind(elsewhere, file, marks):
    content = (elsewhere / file).read_bytes()
    assert content.startswith(marks[0])
    assert all(mark in content for mark in (*marks, b"okey_classic_begin", b"okey_classic_choose"))


def test_the_windows_library_has_unwind_data_for_nearly_all_its_code(elsewhere):
    """A function that calls nothing and saves nothing needs none."""
    content = (elsewhere / "windows-x64/okey_classic.dll").read_bytes()
    code_bytes, _ = struct.unpack_from("<II", content, content.index(b".text\0") + 8)
    size, _, _, start = struct.unpack_from("<IIII", content, content.index(b".pdata\0") + 8)
    functions = struct.iter_unpack("<III", content[start : start + size])
    assert sum(end - begin for begin, end, _ in functions) > 0.9 * code_bytes
