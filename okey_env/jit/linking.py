"""From kernels to an object file: the one way, for this process and for the exports."""

import gc
import re
import sys
import threading
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from llvmlite import binding as llvm

from okey_env.jit import cache
from okey_env.jit.kernels import Entry, Kernel
from okey_env.jit.keys import Sources
from okey_env.jit.progress import Progress

_COMPILER_STACK = 16 << 20
_modules: dict[tuple[str, str], Any] = {}  # by the triple, and the name of the draft
compiler_lock = threading.RLock()


class Machine(NamedTuple):
    """In LLVM's words."""

    triple: str
    cpu: str = ""
    features: str = ""


class Job(NamedTuple):
    """An object file to be made. Only its `exported` symbols can be seen from outside."""

    name: str  # for the user who waits
    target: Any  # LLVM's target machine
    sources: Sources
    kernels: Sequence[Kernel]
    exported: Collection[str]
    checks_bounds: bool = False
    wrapped: Entry | None = None  # the entry that Python is to call
    interface: str = ""  # further LLVM text
    unwinds: bool = False  # whether every function gets unwind data


def object_file(job: Job) -> bytes:
    """Numba and LLVM recurse deeply, and a caller's own thread may have a small stack."""
    with compiler_lock:
        if threading.current_thread() is threading.main_thread():
            return _compiled(job)
        usual = threading.stack_size(_COMPILER_STACK)
        with ThreadPoolExecutor(1, "okey-compiler") as pool:
            try:
                done = pool.submit(_compiled, job)
            finally:
                threading.stack_size(usual)
            return done.result()


def _compiled(job: Job) -> bytes:
    # Numba makes millions of objects, and the collector would look through them again and again.
    collects = gc.isenabled()
    gc.disable()
    try:
        with Progress(job.name, len(job.kernels), sys.stderr) as progress:
            parts = [_parsed(job.interface, job.target)]
            for kernel in job.kernels:
                parts.append(_module_of(kernel, job).clone())
                progress.advance()
            if job.wrapped:
                parts.append(_parsed(_wrapper_draft(job.wrapped, job), job.target))
            return _optimised(_linked(parts), job)
    finally:
        if collects:
            gc.enable()


def _stored_text(name: str, make: Callable[[Any], str]) -> str:
    if (stored := cache.read(name)) is not None:
        return stored.decode()
    from okey_env.jit import lowering  # which imports numba

    cache.write(name, (text := make(lowering)).encode())
    return text


def _wrapper_draft(entry: Entry, job: Job) -> str:
    name = f"{entry.symbol}-{job.sources[entry].key}.wrapper"
    return _stored_text(name, lambda lowering: lowering.wrapper_draft(entry))


def _module_of(kernel: Kernel, job: Job) -> Any:
    """A kernel's draft, parsed and tidied once, however many object files it goes into."""
    name = f"{kernel.symbol}-{cache.digest(job.sources[kernel].key, job.checks_bounds)}.draft"
    if (job.target.triple, name) not in _modules:
        text = _stored_text(name, lambda lowering: lowering.draft(kernel, job.checks_bounds))
        module, passes = _parsed(text, job.target), llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, _pass_builder(job.target))
        _modules[job.target.triple, name] = module
    return _modules[job.target.triple, name]


def text_of(module: Any) -> str:
    """Without the lines that name a machine, so that it serves for any."""
    return re.sub(r"(?m)^target \w+ = .*", "", str(module), count=2)


def _parsed(text: str, target: Any) -> Any:
    """Parsing fixes each access's alignment by the target, so that must stand in the text."""
    header = f'target triple = "{target.triple}"\ntarget datalayout = "{target.target_data}"\n'
    return llvm.parse_assembly(header + text)


def _linked(modules: list[Any]) -> Any:
    """By halves, since each link takes time for all that the first module holds."""
    if len(modules) == 1:
        return modules[0]
    first = _linked(modules[: len(modules) // 2])
    first.link_in(_linked(modules[len(modules) // 2 :]))
    return first


def _pass_builder(target: Any) -> Any:
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    return llvm.create_pass_builder(target, tuning)


def _optimised(whole: Any, job: Job) -> bytes:
    for value in (*whole.functions, *whole.global_variables):
        if not value.is_declaration and value.name not in job.exported:
            value.linkage = "internal"
    whole.verify()
    passes = _pass_builder(job.target)
    passes.getModulePassManager().run(whole, passes)
    for function in whole.functions:
        if function.is_declaration and function.name.startswith(("numba_", "NRT_")):
            raise TypeError(f"{job.name} needs numba's runtime, for {function.name}")
    return bytes(job.target.emit_object(_with_unwind_data(whole) if job.unwinds else whole))


def _with_unwind_data(module: Any) -> Any:
    """LLVM omits it where nothing throws. Llvmlite can ask for it only in a module's text."""
    text = re.sub(r"(?m)^attributes .* nounwind\b", r"\g<0> uwtable", str(module))
    return llvm.parse_assembly(text)
