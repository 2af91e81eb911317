"""Turns annotated Python functions into compiled kernels.

A kernel has the one signature that its annotations give, and is compiled or loaded when first
needed, so a program pays only for the game that it plays. Kernels allocate nothing, count no
references and check no bounds (unless NUMBA_BOUNDSCHECK=1): validate before calling one.
"""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba import types
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from okey_env.jit.cache import KernelCache, cache_root, fingerprint
from okey_env.jit.structs import Rows, Struct, dtype_of

F = TypeVar("F", bound=Callable[..., Any])

_SCALARS = {int: types.int64, bool: types.boolean, float: types.float64, type(None): types.none}
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_COMPILER_STACK = 16 << 20
_stack_size_lock = threading.Lock()


def numba_type(annotation: Any) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        _, element, axes = arguments
        return types.Array(numba.from_dtype(np.dtype(element)), axes, "C")
    if origin is Rows:
        return types.Array(numba_type(arguments[0]), 1, "C")
    if origin is tuple:
        return types.Tuple([numba_type(argument) for argument in arguments])
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    if issubclass(annotation, Struct):
        return numba.from_dtype(dtype_of(annotation))
    members = [numba_type(member) for member in get_type_hints(annotation).values()]
    return types.BaseTuple.from_types(members, annotation)


def _on_a_large_stack(work: Callable[[], None]) -> None:
    """Numba and LLVM recurse deeply, and a caller's own thread may have a small stack."""
    if threading.current_thread() is threading.main_thread() or global_compiler_lock.is_locked():
        return work()
    with ThreadPoolExecutor(1, "okey-compiler") as pool:
        with _stack_size_lock:
            usual = threading.stack_size(_COMPILER_STACK)
            try:
                done = pool.submit(work)
            finally:
                threading.stack_size(usual)
        return done.result()


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        # One definition inside a function makes a kernel for each choice of the kernels that it
        # closes over. Those are part of its name, and their modules of its fingerprint.
        parts = [cell.cell_contents.py_func for cell in function.__closure__ or ()]
        self._stamp = fingerprint(function.__module__, *(part.__module__ for part in parts))
        self._name = "_".join(each.__name__ for each in (function, *parts))
        function.__qualname__ = f"{self._name}_{self._stamp}" if parts else self._name
        super().__init__(function, targetoptions=_OPTIONS | options)

    @cached_property
    def _declared(self) -> Any:
        hints = get_type_hints(self.py_func, include_extras=True)
        returned = numba_type(hints.pop("return"))
        return returned(*map(numba_type, hints.values()))

    def compile(self, _signature: Any) -> Any:
        _on_a_large_stack(self._compile_once)
        # Calling the dispatcher again checks the arguments against the declared signature.
        return self

    def _compile_once(self) -> None:
        with global_compiler_lock:
            if not self.overloads:
                self._cache = KernelCache(self.py_func.__module__, self._name, self._stamp)
                super().compile(self._declared)
                self.disable_compile()

    def fold_argument_types(self, args: Any, kws: Any) -> Any:
        # A recursive call must find the compilation in progress, whatever its integers' widths.
        return self._compiler.fold_argument_types(self._declared.args, {})


class _Announcement(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when a kernel is not in the cache."""

    made = False

    def on_start(self, started: Any) -> None:
        if not self.made and isinstance(started.data["dispatcher"], _Kernel):
            self.made = True
            print(f"okey: compiling, for this first use only, into {cache_root()}", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcement())


def kernel(function: F) -> F:
    """Compile a function for other kernels. It has no wrapper, so Python cannot call it."""
    return cast(F, _Inner(function, no_cpython_wrapper=True, forceinline=False))


def inlined(function: F) -> F:
    """A kernel that becomes part of each caller, where LLVM would leave a call in a hot loop."""
    return cast(F, _Inner(function, no_cpython_wrapper=True, forceinline=True))


def entry(function: F) -> F:
    """Compile a function that Python calls too. It runs without the interpreter's lock."""
    return cast(F, _Kernel(function, nogil=True, forceinline=False))


class _Inner(_Kernel):
    def __call__(self, *args: Any) -> Any:
        raise TypeError(f"{self.py_func.__name__} is a @kernel; Python can call only an @entry")
