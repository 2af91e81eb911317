"""What a kernel's code depends on, as a digest. Whatever is missed here would run stale.

The key follows what a kernel says, and not the file that it stands in: its bytecode, its
annotations, and the value of every name that it can reach. An edit compiles just what it changes.
"""

from collections.abc import Iterator
from enum import Enum
from functools import cache
from hashlib import sha256
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np

from okey_env.jit.cache import digest
from okey_env.jit.kernels import Declared, Indirect, Intrinsic, Kernel, Shared
from okey_env.jit.structs import Struct, dtype_of

# What kernels use of these never changes its meaning.
_LIBRARIES = ("math", "numpy")


class Source(NamedTuple):
    key: str  # of the kernel's draft, which holds only the names and signatures of its callees
    callees: list[Kernel]


class Sources(dict[Kernel, Source]):
    """Each kernel is read once, when it is first looked up."""

    def __missing__(self, kernel: Kernel) -> Source:
        function, code = kernel.py_func, kernel.py_func.__code__
        values = dict(_values_in(function.__globals__, code.co_names))
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            values |= _values_in({name: cell.cell_contents}, (name, *code.co_names))
        constants = [each for each in code.co_consts if each != (function.__doc__ or ...)]
        body = code.co_code, code.co_exceptiontable, code.co_names, code.co_freevars
        key = digest(body, _described([type(kernel), kernel, constants, *values.items()]))
        self[kernel] = Source(key, [each for each in values.values() if isinstance(each, Kernel)])
        return self[kernel]

    def reached(self, *roots: Kernel, through_shared: bool = False) -> list[Kernel]:
        """These kernels, and then all whose code goes in with theirs."""
        reached = list(dict.fromkeys(roots))
        seen = set(reached)
        for kernel in reached:
            for callee in self[kernel].callees:
                if callee not in seen and (through_shared or not isinstance(callee, Shared)):
                    seen.add(callee)
                    reached.append(callee)
        return reached


def _values_in(
    namespace: dict[str, Any], names: tuple[str, ...], path: tuple[ModuleType, ...] = ()
) -> Iterator[tuple[str, Any]]:
    """Bytecode lists globals and attributes together, so a name may be either at any depth."""
    for name in names:
        if name in namespace:
            yield name, (value := namespace[name])
            if isinstance(value, ModuleType) and value.__name__ not in _LIBRARIES:
                inner = () if value in path else _values_in(vars(value), names, (*path, value))
                yield from ((f"{name}.{part}", each) for part, each in inner)


def _described(value: Any) -> Any:
    """A value in a form whose `repr` is whole, and is the same in every process."""
    match value:
        case Enum():
            return _described_type(type(value)), value.name
        case int() | float() | str():
            return value
        case Declared():
            return _described_function(value)
        case Intrinsic():
            return value.name, _described(value.parameters)
        case np.ndarray() | np.generic():
            content = sha256(value.tobytes()).hexdigest()
            return value.dtype.descr, value.shape, value.strides, content
        case tuple() | list():
            return _described_type(type(value)), [_described(each) for each in value]
        case ModuleType():
            return value.__name__
        case FunctionType() | BuiltinFunctionType():
            return value.__module__, value.__qualname__
        case CodeType():
            raise TypeError(f"a kernel cannot hold a function or a comprehension: {value}")
    return _described_type(value) if isinstance(value, type) or get_args(value) else value


@cache
def _described_function(function: Declared) -> str:
    hints = _described(list(function.hints.values()))
    return digest(function.symbol, isinstance(function, Indirect), hints)


@cache
def _described_type(kind: Any) -> str:
    if get_origin(kind) is Annotated:
        # What comes first is only for mypy, and numpy's part in it differs between releases.
        return digest(_described(get_args(kind)[1:]))
    if get_args(kind):
        return digest(_described([get_origin(kind), *get_args(kind)]))
    if issubclass(kind, Struct):
        return digest(dtype_of(kind).descr)
    details: Any = None
    if issubclass(kind, Enum):
        details = [(name, member.value) for name, member in kind.__members__.items()]
    elif hasattr(kind, "_fields"):
        details = kind._fields, _described(list(get_type_hints(kind).values()))
    return digest(kind.__module__, kind.__qualname__, details)
