"""Turns a launch's Python values into those that Triton's binder and the compiled code take."""

import operator
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

Grid = Sequence[int] | Callable[[dict[str, Any]], Sequence[int]]

_WORD_MASK = 2**64 - 1
_MOST_PROGRAMS_ALONG_AXIS = 2**31 - 1
_MOST_PROGRAMS = 2**62
_FLOAT_FORMATS = {"fp16": "<e", "fp32": "<f", "fp64": "<d"}


class _Array:
    """A NumPy array, with the two members by which Triton knows a tensor."""

    def __init__(self, array: Any):
        if not (array.dtype.isnative and array.flags.aligned):
            raise TypeError("an array must be aligned, and in this machine's byte order")
        self.dtype = array.dtype
        self._address: int = array.ctypes.data

    def data_ptr(self) -> int:
        return self._address


def adapt(value: Any) -> Any:
    """Leaves alone whatever is neither NumPy's nor a tuple."""
    if isinstance(value, int | float):
        return value
    if isinstance(value, tuple):
        parts = [adapt(part) for part in value]
        return type(value)(*parts) if hasattr(value, "_fields") else tuple(parts)
    if hasattr(value, "__array_interface__"):
        return _Array(value) if hasattr(value, "ctypes") else value.item()
    device = getattr(value, "device", None)
    if getattr(device, "type", "cpu") != "cpu":
        raise TypeError(f"a tensor must be on the CPU, not on '{device}'")
    return value


def flatten(types: Sequence[Any], values: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    """Yields the type and the value of each argument of the compiled function."""
    for kind, value in zip(types, values, strict=True):
        if isinstance(kind, tuple):
            yield from flatten(kind, value)
        elif kind.startswith("tensordesc"):
            raise TypeError("make the descriptor in the kernel, with tl.make_tensor_descriptor")
        elif kind != "constexpr":
            yield kind, value


def to_word(kind: str, value: Any) -> int:
    if kind[0] == "*":
        return value if isinstance(value, int) else int(value.data_ptr())
    if kind[0] in "iu":
        return operator.index(value) & _WORD_MASK
    if kind == "bf16":
        return to_word("fp32", value) >> 16
    try:
        return int.from_bytes(struct.pack(_FLOAT_FORMATS[kind], value), "little")
    except OverflowError:
        return to_word(kind, value * float("inf"))


def to_integer(kind: str, value: Any) -> int | None:
    """What the chooser can know of an argument: an integer's word, as a signed number."""
    if kind[0] not in "iu":
        return None
    word = to_word(kind, value)
    return word - 2**64 if word >> 63 else word


def resolve_grid(grid: Grid, arguments: Mapping[str, Any]) -> tuple[int, int, int]:
    sizes = [operator.index(size) for size in (grid(dict(arguments)) if callable(grid) else grid)]
    x, y, z, *_ = [*sizes, 1, 1, 1]
    fits = all(0 <= size <= _MOST_PROGRAMS_ALONG_AXIS for size in sizes)
    if not (1 <= len(sizes) <= 3 and fits and x * y * z <= _MOST_PROGRAMS):
        raise ValueError(f"a grid is one to three sizes from 0 to 2**31 - 1, not {tuple(sizes)}")
    return x, y, z
