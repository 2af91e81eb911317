"""Kernels as LLVM code that is not yet optimised for any machine.

What numba keeps has been optimised for this processor and for 64-bit pointers. So a process of its
own compiles the kernels again, with numba's optimiser and code generator switched off.
"""

import gzip
import json
import pkgutil
import subprocess
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import numba
from numba.core import codegen, cpu, registry

from okey_env.formats.files import write_atomically
from okey_env.jit import compiler
from okey_env.jit.addresses import symbol_of
from okey_env.jit.cache import KernelCache, fingerprint


class PortableCode(NamedTuple):
    modules: list[str]
    symbols: dict[str, str]  # by each kernel's "module:name"


def portable_code(kernels: Iterable[str]) -> PortableCode:
    """Of these kernels, as "module:name", and of all that they call."""
    paths = sorted(set(kernels))
    stamp = fingerprint(__name__, *(path.partition(":")[0] for path in paths))
    name = f"{zlib.crc32(' '.join(paths).encode()):08x}.json.gz"
    file = KernelCache("portable", name, stamp).cache_path / name
    # The checksum of gzip makes any damage a miss.
    with suppress(OSError, EOFError, ValueError, zlib.error):
        code = PortableCode(*json.loads(gzip.decompress(file.read_bytes())))
        file.parent.touch()
        return code
    command = [sys.executable, "-m", __name__, *paths]
    packed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, packed)
    return PortableCode(*json.loads(gzip.decompress(packed)))


def _collect(paths: list[str]) -> PortableCode:
    """After this, the process can run no kernel."""
    modules: list[str] = []
    kernels = {path: pkgutil.resolve_name(path) for path in paths}
    registry.cpu_target.target_context.refresh()
    numba.config.BOUNDSCHECK = None
    compiler._Announcement.made = True

    def nothing(*_args: Any, **_keywords: Any) -> None:
        pass

    library = codegen.JITCodeLibrary
    library.add_ir_module = lambda _, module: modules.append(str(module))
    library.finalize = library.add_linking_library = nothing
    library.has_dynamic_globals = False
    # Numba files each kernel under a built-in function of its own.
    cpu.CPUContext.get_executable = lambda *_: [None].clear
    cpu.CPUContext.create_cpython_wrapper = cpu.CPUContext.create_cfunc_wrapper = nothing
    KernelCache.load_overload = KernelCache.save_overload = nothing  # type: ignore[method-assign]
    return PortableCode(modules, {path: symbol_of(kernel)[1] for path, kernel in kernels.items()})


if __name__ == "__main__":
    sys.stdout.buffer.write(gzip.compress(json.dumps(_collect(sys.argv[1:])).encode(), 1))
