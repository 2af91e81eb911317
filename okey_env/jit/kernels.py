"""The marks that make annotated Python functions into kernels.

A kernel has the one signature that its annotations give, and is compiled or loaded when first
needed, so a program pays only for the game that it plays. Kernels allocate nothing, count no
references and check no bounds (unless NUMBA_BOUNDSCHECK=1): validate before calling one.
"""

import operator
from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast, get_type_hints

from okey_env.jit.cache import digest

F = TypeVar("F", bound=Callable[..., Any])


class Declared:
    """A function of which kernels need only the annotations in order to call it."""

    __name__: str

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.py_func = function
        # A definition inside a function makes a kernel for each choice of what it closes over.
        parts = [cell.cell_contents for cell in function.__closure__ or ()]
        choice = f".{digest(parts)[:8]}" if parts else ""
        self.symbol = f"{function.__module__}.{function.__name__}{choice}"

    @cached_property
    def hints(self) -> dict[str, Any]:
        """Those of the arguments, and last that of the result."""
        return get_type_hints(self.py_func, include_extras=True)

    def __call__(self, *args: Any) -> Any:
        raise TypeError(f"{self.__name__} is a @kernel; Python can call only an @entry")

    def __repr__(self) -> str:
        return self.symbol

    def __reduce__(self) -> str:
        return self.__name__


class Indirect(Declared):
    """It calls the kernel whose address is its first argument."""


class Kernel(Declared):
    """Its code goes into the machine code of each root that reaches it."""


class Inlined(Kernel):
    pass


class Root(Kernel):
    """A kernel with machine code of its own."""

    @cached_property
    def address(self) -> int:
        from okey_env.jit.loading import load

        return load(self).address


class Shared(Root):
    pass


class Entry(Root):
    @cached_property
    def _built_in(self) -> Callable[..., Any]:
        from okey_env.jit.loading import built_in_function

        return built_in_function(self)

    # A method would add a frame of Python's to each call.
    __call__ = property(operator.attrgetter("_built_in"))


class Intrinsic:
    """Code that the function of this name in `instructions` writes into the calling kernel."""

    def __init__(self, name: str, *parameters: Any) -> None:
        self.name, self.parameters = name, parameters

    def __call__(self, *args: Any) -> Any:
        raise TypeError(f"only a kernel can call {self.name}")


def kernel(function: F) -> F:
    """Compile a function for other kernels. Python cannot call it."""
    return cast(F, Kernel(function))


def inlined(function: F) -> F:
    """A kernel that becomes part of each caller, where LLVM would leave a call in a hot loop."""
    return cast(F, Inlined(function))


def shared(function: F) -> F:
    """A kernel that is optimised once, and never copied into its callers. It has an address.

    This is for those that are called by address, and for large ones that many entries reach.
    """
    return cast(F, Shared(function))


def entry(function: F) -> F:
    """Compile a function that Python calls too. It runs without the interpreter's lock."""
    return cast(F, Entry(function))


def indirect(declaration: F) -> F:
    """Lets kernels call the kernel at the first argument, which must take exactly the others."""
    return cast(F, Indirect(declaration))
