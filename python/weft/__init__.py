"""Run CUDA kernels from Python, on the CPU or on a GPU.

    import weft

    weft.load("saxpy.cu").saxpy[blocks, threads](a, x, y, n)

`weft.torch` has what is particular to PyTorch.
"""

import importlib
from typing import TYPE_CHECKING

from weft._errors import CompileError, Error, LaunchError

__all__ = [
    "CompileError",
    "Error",
    "Kernel",
    "LaunchError",
    "Launcher",
    "Module",
    "compile",
    "load",
]

__version__: str

if TYPE_CHECKING:
    from weft import torch as torch
    from weft._module import Kernel, Launcher, Module, compile, load
else:

    def __getattr__(name):
        # The commands, and the modules that only run the compiler, start without the runtime.
        if name in __all__:
            globals()[name] = getattr(importlib.import_module("weft._module"), name)
            return globals()[name]
        if name == "torch":
            return importlib.import_module("weft.torch")
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("weft-cuda")
        raise AttributeError(f"module 'weft' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
