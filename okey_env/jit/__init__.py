"""What kernels are written with. Nothing outside this package touches numba or LLVM.

A kernel's way to the processor: `lowering` has numba write it as LLVM text, its draft. `linking`
joins drafts and optimises them for one machine. `loading` puts the result into this process, and
`objects` into an export. `cache` keeps both drafts and machine code, under the keys of `keys`.
"""

from okey_env.jit.intrinsics import clear_struct, copy_struct, count, highest, lowest, on_stack
from okey_env.jit.kernels import entry, inlined, kernel, shared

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
    "shared",
]
