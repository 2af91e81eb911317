"""What kernels are written with. Nothing outside this package touches numba or LLVM."""

from okey_env.jit.compiler import entry, inlined, kernel
from okey_env.jit.intrinsics import clear_struct, copy_struct, count, highest, lowest, on_stack

__all__ = [
    "clear_struct",
    "copy_struct",
    "count",
    "entry",
    "highest",
    "inlined",
    "kernel",
    "lowest",
    "on_stack",
]
