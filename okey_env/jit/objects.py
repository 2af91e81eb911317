"""Object files for any machine, with C functions that call kernels."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding as llvm
from llvmlite import ir

from okey_env.jit import linking
from okey_env.jit.addresses import Linked
from okey_env.jit.kernels import Kernel
from okey_env.jit.keys import Sources
from okey_env.jit.linking import Machine as Machine
from okey_env.jit.structs import row_bytes

_BYTE, _WORD, _LONG, _POINTER = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.PointerType()
_PARAMETERS = {"p": _POINTER, "i": _WORD}


class ImportedClock(NamedTuple):
    """In a `Linked`: a `Clock` that the program which loads the code supplies."""

    symbol: str


class CFunction(NamedTuple):
    """It returns an int: that of `kernel(data, *arguments)`."""

    kernel: Any
    data: Any
    parameters: str  # a "p" for each pointer, and an "i" for each int


class _Interface:
    """A module with the C functions, and their data as constants."""

    def __init__(self, pointer_bytes: int) -> None:
        self.module, self._pointer_bytes = ir.Module(), pointer_bytes
        self.kernels: list[Kernel] = []
        self._arrays: dict[bytes, Any] = {}

    def add(self, name: str, function: CFunction) -> None:
        parameters = [_PARAMETERS[letter] for letter in function.parameters]
        outer = ir.Function(self.module, ir.FunctionType(_WORD, parameters), name)
        builder = ir.IRBuilder(outer.append_basic_block())
        # Numba's convention: room for the result and for an exception, and then the arguments.
        result, exception = builder.alloca(_LONG), builder.alloca(_LONG)
        numbers = [
            (builder.sext if each.type == _WORD else builder.ptrtoint)(each, _LONG)
            for each in (self._global(function.data), *outer.args)
        ]
        signature = ir.FunctionType(_WORD, [_POINTER, _POINTER, *[_LONG] * len(numbers)])
        builder.call(self._kernel(function.kernel, signature), [result, exception, *numbers])
        builder.ret(builder.trunc(builder.load(result, typ=_LONG), _WORD))

    def _declared(self, symbol: str, signature: Any) -> Any:
        return self.module.globals.get(symbol) or ir.Function(self.module, signature, symbol)

    def _kernel(self, kernel: Kernel, signature: Any) -> Any:
        self.kernels.append(kernel)
        return self._declared(kernel.symbol, signature)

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


def _target(machine: Machine) -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(machine.triple).create_target_machine(
        machine.cpu, machine.features, 2, "static" if _is_wasm(machine) else "pic", "default"
    )


def _is_wasm(machine: Machine) -> bool:
    return machine.triple.startswith("wasm32")


def object_file(
    functions: Mapping[str, CFunction], machine: Machine, without: Collection[Any] = ()
) -> bytes:
    """Its only symbols are the functions' names.

    It needs a few functions of C's library, and a `kernel_file` with the kernels of `without`.
    """
    interface = _Interface(4 if _is_wasm(machine) else 8)
    for name, function in functions.items():
        interface.add(name, function)
    sources, text = Sources(), linking.text_of(interface.module)
    reached = sources.reached(*interface.kernels, through_shared=True)
    kernels = [kernel for kernel in reached if kernel not in without]
    job = linking.Job(machine.triple, _target(machine), sources, kernels, functions, interface=text)
    return linking.object_file(job._replace(unwinds="windows" in machine.triple))


def kernel_file(kernels: Collection[Any], machine: Machine) -> bytes:
    """An object file whose symbols are these kernels."""
    sources, symbols = Sources(), [kernel.symbol for kernel in kernels]
    reached = sources.reached(*kernels, through_shared=True)
    job = linking.Job(machine.triple, _target(machine), sources, reached, symbols)
    return linking.object_file(job)
