"""Runs `@triton.jit` functions on the CPU, with block sizes that Weft picks.

    add = weft.triton_cpu.jit(add_kernel)
    add[lambda meta: (triton.cdiv(n, meta["BLOCK"]),)](x, y, out, n)

It needs Triton 3.6 to 3.9, for its front end, and no GPU.
"""

from .._errors import CompileError, LaunchError
from ._kernel import CompiledKernel, Kernel, jit
from ._search import BlockSizeError

__all__ = ["BlockSizeError", "CompileError", "CompiledKernel", "Kernel", "LaunchError", "jit"]
