"""Numba's part: a kernel's draft, which is LLVM text that only names the kernels that it calls.

Numba's own pipeline would optimise each kernel, make machine code for it, and do both again inside
every caller. Here it has contexts of its own, and runs only the steps that kernels need.
"""

import importlib
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import (
    callconv,
    compiler,
    cpu,
    datamodel,
    funcdesc,
    lowering,
    rewrites,
    ssa,
    targetconfig,
    typed_passes,
    typing,
)
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing import enumdecl, mathdecl, npydecl
from numba.cpython import mathimpl

from okey_env.jit import instructions
from okey_env.jit.instructions import BUILT_INS, Call, Code, call_kernel, signature_of
from okey_env.jit.kernels import Declared, Entry, Inlined, Intrinsic, Kernel
from okey_env.jit.linking import text_of
from okey_env.jit.wrappers import write_wrapper

# The parts of Python that a kernel may use. Importing one enters it in numba's registry.
_LANGUAGE = "builtins enumimpl iterators listobj numbers rangeobj slicing tupleobj"


class _Written(types.Opaque, types.Callable):  # type: ignore[misc]
    """The type of a callee whose call is written by a function of `instructions`."""

    def __init__(self, name: str, write: Callable[..., Code], *parameters: Any) -> None:
        super().__init__(name)
        self._write, self._parameters = write, parameters

    @property
    def key(self) -> Any:
        return self._write, self._parameters

    def code(self, context: Any, given: Any) -> Code:
        return self._write(Call(context, tuple(map(types.unliteral, given))), *self._parameters)

    def get_call_type(self, context: Any, given: Any, keywords: Any) -> Any:
        signature, _ = self.code(context, given)
        fits = len(given) == len(signature.args) and not keywords
        if fits and None not in map(context.can_convert, given, signature.args):
            return signature
        return None

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, _signature: Any) -> Any:
        return self


datamodel.register_default(_Written)(datamodel.models.OpaqueModel)


class _Typing(typing.Context):  # type: ignore[misc]
    """It remembers its answers, since inference asks the same thing thousands of times."""

    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[Any, Any] = {}
        self.resolve_getattr = cache(super().resolve_getattr)

    def load_additional_registries(self) -> None:
        for module in (enumdecl, mathdecl, npydecl):
            self.install_registry(module.registry)

    def resolve_value_type(self, value: Any) -> Any:
        if isinstance(value, Declared):
            return _Written(value.symbol, call_kernel, value)
        if isinstance(value, Intrinsic):
            return _Written(value.name, getattr(instructions, value.name), *value.parameters)
        if callable(value) and value in BUILT_INS:
            return _Written(value.__name__, *BUILT_INS[value])
        return super().resolve_value_type(value)

    def resolve_function_type(self, function: Any, given: Any, keywords: Any) -> Any:
        if any(isinstance(each, slice) for each in given):  # which cannot be hashed
            return super().resolve_function_type(function, given, keywords)
        call = (function, *given, *dict(keywords).items())
        if self._calls.get(call) is None:
            self._calls[call] = super().resolve_function_type(function, given, keywords)
        return self._calls[call]


class _Target(cpu.CPUContext):  # type: ignore[misc]
    # A table is copied into the code, since its address would be right only in this process.
    allow_dynamic_globals = False
    enable_boundscheck = False

    def load_additional_registries(self) -> None:
        for name in _LANGUAGE.split():
            importlib.import_module(f"numba.cpython.{name}")
        self.install_registry(mathimpl.registry)

    def get_function(self, function: Any, signature: Any, _firstcall: bool = True) -> Any:
        if not isinstance(function, _Written):
            return super().get_function(function, signature, _firstcall=False)
        _, emit = function.code(self.typing_context, signature.args)
        return lambda builder, args, _place=None: emit(self, builder, *args)

    def add_linking_libs(self, libraries: Any) -> None:
        if libraries:
            raise TypeError("a kernel cannot call a function that numba has compiled by itself")

    def compile_internal(self, builder: Any, function: Any, signature: Any, args: Any) -> Any:
        """Numba has some operators, such as `in` and `**`, in Python. They join the draft."""
        symbol = builder.module.get_unique_name(function.__name__)
        described = _write(self, builder.module, symbol, function, signature)
        builder.module.get_global(symbol).linkage = "internal"
        return self.call_internal(builder, described, signature, args)


class _Lower(lowering.Lower):  # type: ignore[misc]
    def lower(self) -> None:
        """Without the environment of Python objects, and without numba's runtime."""
        self.lower_normal_function(self.fndesc)


class _OneModule:
    """All that is left to do for numba's library of code."""

    def __init__(self, module: Any) -> None:
        self.create_ir_module = lambda _name: module


@cache
def _target(checks_bounds: bool) -> Any:
    target = _Target(_Typing())
    target.refresh()
    divisions = callconv.create_error_model("numpy", target)
    return target.subtarget(enable_boundscheck=checks_bounds, error_model=divisions)


def _write(target: Any, module: Any, symbol: str, function: Any, signature: Any) -> Any:
    """Add a Python function to a module, and return numba's description of it."""
    state = compiler.StateDict(func_ir=compiler.run_frontend(function), typemap=None, locals={})
    state.calltypes = None
    rewrites.rewrite_registry.apply("before-inference", state)
    state.func_ir = ssa.reconstruct_ssa(state.func_ir)
    typemap, returned, calls, _ = typed_passes.type_inference_stage(
        target.typing_context, target, state.func_ir, signature.args, signature.return_type
    )
    typed_passes.PreLowerStripPhis().run_pass(state)
    described = funcdesc.PythonFunctionDescriptor.from_specialized_function(
        state.func_ir, typemap, returned, calls, lambda *_, **__: symbol, False, False, ()
    )
    _Lower(target, _OneModule(module), described, state.func_ir, {}).lower()
    return described


def draft(kernel: Kernel, checks_bounds: bool) -> str:
    module = ir.Module()
    with global_compiler_lock, targetconfig.ConfigStack().enter(compiler.Flags()):
        _write(_target(checks_bounds), module, kernel.symbol, kernel.py_func, signature_of(kernel))
    if isinstance(kernel, Inlined):
        attributes = module.get_global(kernel.symbol).attributes
        attributes.discard("noinline")
        attributes.add("alwaysinline")
    return text_of(module)


def wrapper_draft(entry: Entry) -> str:
    module = ir.Module()
    with global_compiler_lock:
        write_wrapper(_target(False), module, entry)
    return text_of(module)
