"""The machines that bots are exported to, and how each one's library is linked."""

import importlib.util
import platform
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from okey_env.errors import OkeyError
from okey_env.jit.objects import Machine
from okey_env.words import did_you_mean, either, fold, quote

# The most stack that a kernel may use, whether in an export or in Python.
STACK_BYTES = 256 * 1024
# Every processor since 2009 has these instructions.
_X64 = "x86-64-v2"
# All that the kernels need of C's mathematics, or of JavaScript's.
MATHS = tuple(name + width for name in ("exp", "log", "log1p", "pow") for width in ("", "f"))
_WINDOWS_IMPORTS = {"ucrtbase": (*MATHS, "memcpy", "memmove", "memset"), "ntdll": ("__chkstk",)}


class Platform(NamedTuple):
    machine: Machine
    file: str  # of the library, around its name
    linker_target: str = ""  # of a shared library, in Zig's words


# Safari 15 has all of these, but SIMD only from 16.4.
WEB = Machine(
    "wasm32-unknown-unknown", "mvp", "+bulk-memory,+bulk-memory-opt,+nontrapping-fptoint,+sign-ext"
)
WEB_WITH_SIMD = WEB._replace(features=f"{WEB.features},+simd128")
PLATFORMS = {
    "linux-x64": Platform(
        Machine("x86_64-unknown-linux-gnu", _X64), "lib{}.so", "x86_64-linux-gnu.2.17"
    ),
    "linux-arm64": Platform(
        Machine("aarch64-unknown-linux-gnu"), "lib{}.so", "aarch64-linux-gnu.2.17"
    ),
    "windows-x64": Platform(Machine("x86_64-pc-windows-msvc", _X64), "{}.dll"),
    "macos-arm64": Platform(Machine("arm64-apple-macosx11.0"), "lib{}.dylib", "aarch64-macos.11.0"),
    "macos-x64": Platform(
        Machine("x86_64-apple-macosx11.0", _X64), "lib{}.dylib", "x86_64-macos.11.0"
    ),
    "android-arm64": Platform(Machine("aarch64-unknown-linux-android21"), "lib{}.a"),
    "android-x64": Platform(Machine("x86_64-unknown-linux-android21", _X64), "lib{}.a"),
    "ios-arm64": Platform(Machine("arm64-apple-ios13.0"), "lib{}.a"),
    "ios-simulator-arm64": Platform(Machine("arm64-apple-ios14.0-simulator"), "lib{}.a"),
}


def _this_platform() -> str:
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    return f"{system}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"


def platforms_named(texts: Iterable[str]) -> list[str]:
    """With none, this machine's."""
    names = [name for text in texts for name in fold(text).replace(",", " ").split()]
    for name in (names := names or [_this_platform()]):
        if name not in PLATFORMS:
            hint = did_you_mean(name, PLATFORMS) or f"; --platform is {either(PLATFORMS)}"
            if re.search("webgl|wasm|32|armv7|armeabi|x86$", name):
                hint = "; there is no library for 32-bit processors, nor for Unity's WebGL"
            raise OkeyError(f"unknown platform {quote(name)}{hint}")
    return names


def require_linker() -> None:
    if not importlib.util.find_spec("ziglang"):
        raise OkeyError(
            'exporting needs a linker; in the project\'s folder, pip install ".[export]"'
        )


def _zig(folder: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "ziglang", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise OkeyError(f"the linker failed: {done.stderr.strip()[-2000:]}")


def link_module(folder: Path, files: Iterable[str], symbols: Iterable[str], clock: str) -> bytes:
    """A WebAssembly module of these object files. It imports its clock and its mathematics."""
    exports = [f"--export={symbol}" for symbol in (*symbols, "__heap_base")]
    (folder / "imports").write_text("\n".join([*MATHS, clock]))
    options = ["--no-entry", "--allow-undefined-file=imports", "--strip-all", "--stack-first"]
    stack = ["-z", f"stack-size={STACK_BYTES}"]
    _zig(folder, "wasm-ld", *files, "-o", "bots.wasm", *exports, *options, *stack)
    return (folder / "bots.wasm").read_bytes()


def link_library(code: Path, name: str, symbols: Iterable[str], target: Platform) -> list[Path]:
    """The library's files, beside the object file."""
    folder, file = code.parent, target.file.format(name)
    if file.endswith(".dll"):
        return _link_for_windows(code, name, symbols)
    if file.endswith(".a"):
        form = "darwin" if "apple" in target.machine.triple else "gnu"
        _zig(folder, "ar", "rcs", f"--format={form}", file, code.name)
    else:
        own_name = f"-install_name,@rpath/{file}" if file.endswith(".dylib") else f"-soname,{file}"
        options = ["-target", target.linker_target, "-shared", "-O2", "-s", f"-Wl,{own_name}"]
        _zig(folder, "cc", *options, code.name, "-lm", "-o", file)
    return [folder / file]


def _link_for_windows(code: Path, name: str, symbols: Iterable[str]) -> list[Path]:
    """Against the system's own libraries, since Zig would take minutes to build MinGW's."""
    folder = code.parent
    for library, names in _WINDOWS_IMPORTS.items():
        lines = [f"LIBRARY {library}.dll", "EXPORTS", *names]
        (folder / f"{library}.def").write_text("\n".join(lines) + "\n")
        _zig(folder, "dlltool", "-m", "i386:x86-64", "-d", f"{library}.def", "-l", f"{library}.lib")
    inputs = [code.name, *(f"{library}.lib" for library in _WINDOWS_IMPORTS)]
    exports = [f"-export:{symbol}" for symbol in symbols]
    # Code with floats names `_fltused`, only so that a C library would be linked.
    options = ["-dll", "-noentry", "-nodefaultlib", "-alternatename:_fltused=__chkstk"]
    _zig(folder, "lld-link", *options, *exports, *inputs, f"-out:{name}.dll")
    return [folder / f"{name}.dll", folder / f"{name}.lib"]
