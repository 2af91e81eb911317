"""Object files for any machine, with C functions that call kernels."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding as llvm
from llvmlite import ir

from okey_env.jit.addresses import Linked, name_of
from okey_env.jit.portable import PortableCode, portable_code
from okey_env.jit.structs import row_bytes

_BYTE, _WORD, _LONG, _POINTER = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.PointerType()
_TARGET_LINE = re.compile(r"^target (triple|datalayout) = .*", re.MULTILINE)


class Machine(NamedTuple):
    """In LLVM's words."""

    triple: str
    cpu: str = ""
    features: str = ""


class ImportedClock(NamedTuple):
    """In a `Linked`: a `Clock` that the program which loads the code supplies."""

    symbol: str


class CFunction(NamedTuple):
    """It takes so many pointers, and returns an int: that of `kernel(data, *addresses)`."""

    kernel: Any
    data: Any
    pointers: int


def _targets_in(value: Any) -> Iterator[Any]:
    yield value
    for target in value.unlinked()[1].values() if isinstance(value, Linked) else ():
        yield from _targets_in(target)


def code_for(functions: Mapping[str, CFunction]) -> PortableCode:
    """This takes a minute or so, unless it is in the cache."""
    roots = (root for function in functions.values() for root in (function.kernel, function.data))
    names = (name_of(target) for root in roots for target in _targets_in(root))
    return portable_code(name.path for name in names if name)


class _Interface:
    """A module with the C functions, and their data as constants."""

    def __init__(self, symbols: Mapping[str, str], pointer_bytes: int) -> None:
        self.module, self._symbols, self._pointer_bytes = ir.Module(), symbols, pointer_bytes
        self._arrays: dict[bytes, Any] = {}

    def add(self, name: str, function: CFunction) -> None:
        outer = ir.Function(
            self.module, ir.FunctionType(_WORD, [_POINTER] * function.pointers), name
        )
        builder = ir.IRBuilder(outer.append_basic_block())
        # Numba's convention: room for the result and for an exception, and then the arguments.
        result, exception = builder.alloca(_LONG), builder.alloca(_LONG)
        pointers = (self._global(function.data), *outer.args)
        addresses = [builder.ptrtoint(pointer, _LONG) for pointer in pointers]
        signature = ir.FunctionType(_WORD, [_POINTER, _POINTER, *[_LONG] * len(addresses)])
        builder.call(self._kernel(function.kernel, signature), [result, exception, *addresses])
        builder.ret(builder.trunc(builder.load(result, typ=_LONG), _WORD))

    def _declared(self, symbol: str, signature: Any) -> Any:
        return self.module.globals.get(symbol) or ir.Function(self.module, signature, symbol)

    def _kernel(self, kernel: Any, signature: Any) -> Any:
        name = name_of(kernel)
        assert name
        return self._declared(self._symbols[name.path], signature)

    def _global(self, target: Any) -> Any:
        if isinstance(target, Linked):
            return self._constant(self._with_addresses(target))
        if isinstance(target, np.ndarray):
            if (content := target.tobytes()) not in self._arrays:
                self._arrays[content] = self._constant([_bytes(content)])
            return self._arrays[content]
        if isinstance(target, ImportedClock):
            return self._declared(target.symbol, ir.FunctionType(ir.DoubleType(), []))
        # Linking puts in the kernel's own type.
        return self._kernel(target, ir.FunctionType(_WORD, []))

    def _with_addresses(self, linked: Linked[Any]) -> list[Any]:
        """A short pointer is followed by the zeros that are already there."""
        (rows, targets), parts, done = linked.unlinked(), [], 0
        for offset in sorted(targets):
            parts += [_bytes(row_bytes(rows)[done:offset]), self._global(targets[offset])]
            done = offset + self._pointer_bytes
        return [*parts, _bytes(row_bytes(rows)[done:])]

    def _constant(self, parts: list[Any]) -> Any:
        value = ir.Constant.literal_struct(parts, packed=True)
        constant = ir.GlobalVariable(self.module, value.type, self.module.get_unique_name("data"))
        constant.initializer, constant.global_constant, constant.align = value, True, 16
        return constant


def _bytes(content: bytes) -> Any:
    return ir.Constant(ir.ArrayType(_BYTE, len(content)), bytearray(content))


def object_file(functions: Mapping[str, CFunction], code: PortableCode, machine: Machine) -> bytes:
    """Its only symbols are the functions' names. It needs a few functions of C's library."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    is_wasm = machine.triple.startswith("wasm32")
    target = llvm.Target.from_triple(machine.triple).create_target_machine(
        machine.cpu, machine.features, 2, "static" if is_wasm else "pic", "default"
    )
    interface = _Interface(code.symbols, 4 if is_wasm else 8)
    for name, function in functions.items():
        interface.add(name, function)
    # Parsing fixes each access's alignment by the target, so that must be set in the text.
    header = f'target triple = "{machine.triple}"\ntarget datalayout = "{target.target_data}"\n'
    texts = (str(interface.module), *code.modules)
    whole = _linked([llvm.parse_assembly(header + _TARGET_LINE.sub("", text)) for text in texts])
    for value in (*whole.functions, *whole.global_variables):
        if not value.is_declaration and value.name not in functions:
            value.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    passes = llvm.create_pass_builder(target, tuning)
    passes.getModulePassManager().run(whole, passes)
    return bytes(target.emit_object(whole))


def _linked(modules: list[Any]) -> Any:
    """By halves, since each link takes time for all that the first module holds."""
    if len(modules) == 1:
        return modules[0]
    first = _linked(modules[: len(modules) // 2])
    first.link_in(_linked(modules[len(modules) // 2 :]))
    return first
