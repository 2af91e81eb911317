"""Machine code in this process: an object file for each root, from a cache or newly compiled."""

import os
import platform
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from llvmlite import binding as llvm

from okey_env.jit import cache
from okey_env.jit.calling import FROM_PYTHON, as_function
from okey_env.jit.kernels import Entry, Root, Shared
from okey_env.jit.keys import Sources
from okey_env.jit.linking import Job, Machine, compiler_lock, object_file

_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
# What a wheel's code is for, and the features that this needs of an x86 processor.
_SHIPPED = Machine(llvm.get_process_triple(), "x86-64-v3" if _IS_X86 else "generic")
_X86_V3 = "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse3 sse4.1 sse4.2 ssse3 xsave"
_CHECKS_BOUNDS = os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")


class Loaded(NamedTuple):
    address: int
    engine: Any  # it owns the code's memory


def _this_machine() -> tuple[Machine, bool]:
    """The one to compile for, and whether a wheel's code will do for it."""
    if named := os.environ.get("NUMBA_CPU_NAME"):
        machine = Machine(_SHIPPED.triple, named, os.environ.get("NUMBA_CPU_FEATURES", ""))
        return machine, machine == _SHIPPED
    features = llvm.get_host_cpu_features()
    host = Machine(_SHIPPED.triple, llvm.get_host_cpu_name(), features.flatten())
    return host, not _IS_X86 or all(map(features.get, _X86_V3.split()))


llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
_HERE, _TAKES_SHIPPED = _this_machine()
_sources = Sources()
_loaded: dict[Root, Loaded] = {}


def _target(machine: Machine) -> Any:
    return llvm.Target.from_triple(machine.triple).create_target_machine(
        machine.cpu, machine.features, 3, "static" if _IS_X86 else "default", "jitdefault", jit=True
    )


def _file_name(root: Root, machine: Machine, sources: Sources) -> str:
    keys = [sources[kernel].key for kernel in sources.reached(root)]
    # On macOS the triple ends with the release of the system, which the code does not depend on.
    triple = re.sub(r"darwin[\d.]+", "darwin", machine.triple)
    return f"{root.symbol}-{cache.digest(keys, triple, machine[1:], _CHECKS_BOUNDS)}.o"


def _code_for(root: Root, machine: Machine) -> bytes:
    if code := cache.read(name := _file_name(root, machine, _sources)):
        return code
    with cache.turn_to_compile(name):
        return cache.read(name) or _compiled(root, machine)


def _compiled(root: Root, machine: Machine) -> bytes:
    # The kernels are read anew: a constant may have been changed since they were first looked up.
    sources, wrapped = Sources(), root if isinstance(root, Entry) else None
    kernels, exported = sources.reached(root), (root.symbol, root.symbol + FROM_PYTHON)
    job = Job(root.symbol, _target(machine), sources, kernels, exported, _CHECKS_BOUNDS, wrapped)
    cache.write(_file_name(root, machine, sources), code := object_file(job))
    return code


def load(root: Root) -> Loaded:
    """Each object file has an engine of its own, so two kernels of one name are never confused."""
    with compiler_lock:
        if root not in _loaded:
            shipped = _TAKES_SHIPPED and cache.read_shipped(_file_name(root, _SHIPPED, _sources))
            code = shipped or _code_for(root, _HERE)
            callees = (each for part in _sources.reached(root) for each in _sources[part].callees)
            needed = {each for each in callees if isinstance(each, Shared) and each is not root}
            for symbol, address in [(each.symbol, load(each).address) for each in needed]:
                llvm.add_symbol(symbol, address)
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target(_HERE))
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            _loaded[root] = Loaded(engine.get_function_address(root.symbol), engine)
        return _loaded[root]


def ship(root: Root, folder: Path) -> None:
    """Put a root's machine code into a folder that a wheel will hold."""
    cache.write_file(folder / _file_name(root, _SHIPPED, _sources), _code_for(root, _SHIPPED))


def built_in_function(entry: Entry) -> Callable[..., Any]:
    return as_function(entry, load(entry).engine.get_function_address(entry.symbol + FROM_PYTHON))
