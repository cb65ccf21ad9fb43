"""The checks and buffers of a launch through Triton, for `triton_driver` and `--emit triton-py`.

The compiler copies what an emitted module needs of this file into it. It cuts the file at each pair
of blank lines, and a definition may use only those above it.
"""

import itertools
import numbers
from typing import Any

import torch


def _require(condition: bool, assumption: str) -> None:
    if not condition:
        raise ValueError(f"this kernel needs {assumption}")


def _dim3(name: str, sizes: Any, limits: tuple[int, int, int]) -> tuple[int, int, int]:
    given = list(sizes) if hasattr(sizes, "__len__") else [sizes]
    x, y, z, *spare = given + [1] * (3 - len(given))
    fits = not spare and all(
        isinstance(size, numbers.Integral) and 0 < int(size) <= limit
        for size, limit in zip((x, y, z), limits, strict=True)
    )
    _require(fits, f"'{name}' to be at least 1 and at most {limits}, in whole numbers")
    return int(x), int(y), int(z)


def _grid(sizes: Any) -> tuple[int, int, int]:
    return _dim3("grid", sizes, (2**31 - 1, 65535, 65535))


def _block(name: str, sizes: Any) -> tuple[int, int, int]:
    return _dim3(name, sizes, (1024, 1024, 64))


def _persistent_programs(multiprocessors: int, threads: int, scratch_stride: int) -> int:
    """About as many as run at once, within 1 GiB of scratch. Each loops over its share."""
    resident = multiprocessors * max(2048 // threads, 1)
    return max(min(resident, 2**30 // max(scratch_stride, 1)), 1)


def _tensor(name: str, tensor: Any, device: Any, dtypes: Any = ()) -> Any:
    """None stands for a null pointer."""
    if tensor is None:
        return torch.empty(0, dtype=dtypes[0] if dtypes else torch.int8, device=device)
    if not isinstance(tensor, torch.Tensor) or (dtypes and tensor.dtype not in dtypes):
        found = tensor.dtype if isinstance(tensor, torch.Tensor) else type(tensor).__name__
        wanted = f"a tensor of {dtypes[0]}" if dtypes else "a tensor"
        raise TypeError(f"'{name}' must be {wanted}, not {found}")
    _require(tensor.device == device, f"'{name}' to be on {device}")
    is_contiguous = tensor.layout == torch.strided and tensor.is_contiguous()
    _require(is_contiguous, f"'{name}' to be contiguous")
    return tensor


def _integer(name: str, value: Any, bits: int, signed: bool | None = None) -> int:
    """Returns the signed number with the same bits, which is how the kernel takes any integer."""
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"'{name}' must be an integer, not {type(value).__name__}")
    half = 1 << (bits - 1)
    low, end = 0 if signed is False else -half, half if signed else 2 * half
    _require(low <= int(value) < end, f"'{name}' to be from {low} to {end - 1}")
    return (int(value) + half) % (2 * half) - half


def _real(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"'{name}' must be a number, not {type(value).__name__}")
    return float(value)


def _half(name: str, value: Any, dtype: Any) -> int:
    """Returns the bits, which is how the kernel takes a 16-bit float."""
    return int(torch.tensor(_real(name, value), dtype=dtype).view(torch.int16))


def _require_apart(*groups: dict[str, Any]) -> None:
    """Each group maps names to tensors, which may overlap only within their group."""
    for ours, theirs in itertools.combinations(groups, 2):
        for (name, a), (other, b) in itertools.product(ours.items(), theirs.items()):
            start = max(a.data_ptr(), b.data_ptr())
            end = min(a.data_ptr() + a.nbytes, b.data_ptr() + b.nbytes)
            _require(start >= end, f"'{name}' and '{other}' not to overlap")


def _aligned_bytes(count: int, device: Any) -> Any:
    spare = torch.empty(count + 255, dtype=torch.int8, device=device)
    return spare[-spare.data_ptr() % 256 :][:count]


def _load_variables(device: Any, size: int, initial: bytes, relocations: list[int]) -> Any:
    segment = _aligned_bytes(size, device).zero_()
    segment[: len(initial)] = torch.tensor(bytearray(initial), dtype=torch.uint8).view(torch.int8)
    for offset in relocations:
        segment[offset : offset + 8].view(torch.int64).add_(segment.data_ptr())
    return segment
