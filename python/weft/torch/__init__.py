"""Weft in PyTorch: kernels as custom operators, and ordinary C++/CUDA extensions."""

from weft.torch._extension import load, load_inline
from weft.torch._operator import custom_op

__all__ = ["custom_op", "load", "load_inline"]
