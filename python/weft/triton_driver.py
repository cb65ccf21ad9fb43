"""Launch CUDA kernels on whatever device Triton drives, with no part of Weft's runtime.

    from weft import triton_driver

    saxpy = triton_driver.load("saxpy.cu", "saxpy")
    saxpy[blocks, threads](2.0, x, y, n)

Arguments are PyTorch tensors on the current device, and the launch is on its current stream.
"""

import json
import math
import numbers
import os
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
import triton

from weft._driver_program import Program, aligned_bytes, target_of
from weft._errors import CompileError
from weft._installation import run_compiler
from weft._stored_module import Dim3, StoredModule, describe_launch

__all__ = ["Kernel", "load"]

Shape = int | Sequence[int]

# The tensors that suit what a kernel accesses. Bytes suit any kernel.
_DTYPES = {
    "*fp16": [torch.float16],
    "*bf16": [torch.bfloat16],
    "*fp32": [torch.float32],
    "*fp64": [torch.float64],
    "*i16": [torch.int16, torch.uint16, torch.float16, torch.bfloat16],
    "*i32": [torch.int32, torch.uint32],
    "*i64": [torch.int64, torch.uint64],
}
# After this many variants of a kernel, new ones take any value of its divisors and bounds.
_MAX_PINNED_VARIANTS = 4


def _read_shape(name: str, shape: Shape, limits: Dim3) -> Dim3:
    sizes = list(shape) if isinstance(shape, Sequence) else [shape]
    x, y, z, *spare = sizes + [1] * (3 - len(sizes))
    if spare or not all(
        isinstance(size, numbers.Integral) and 0 < size <= limit
        for size, limit in zip((x, y, z), limits, strict=True)
    ):
        raise ValueError(f"the {name} must be up to three whole numbers, from 1 to {limits}")
    return int(x), int(y), int(z)


def _read_value(argument: dict[str, Any], value: Any, device: Any) -> Any:
    """Checks a value against one of a manifest's arguments, and returns what Triton takes."""
    name, kind = argument["name"], argument["type"]
    if kind.startswith("*"):
        if value is None:
            return torch.empty(0, dtype=torch.uint8, device=device)
        if not torch.is_tensor(value):
            raise TypeError(f"'{name}' must be a tensor, not {type(value).__name__}")
        if kind in _DTYPES and value.dtype not in (*_DTYPES[kind], torch.uint8):
            raise TypeError(f"'{name}' must be a tensor of {_DTYPES[kind][0]}, not {value.dtype}")
        if value.device != device or not value.is_contiguous():
            raise ValueError(f"'{name}' must be contiguous and on {device}")
        return value
    if kind.startswith("fp") and isinstance(value, numbers.Real):
        return float(value)
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"'{name}' must be a number of type {kind}, not {type(value).__name__}")
    half = 1 << (8 * argument["size_bytes"] - 1)
    # A manifest does not say which integers are unsigned, and a signed one must not wrap.
    if not -half <= int(value) < half:
        raise ValueError(f"'{name}' does not fit in a signed integer of type {kind}")
    return int(value)


class Kernel:
    """`kernel[grid, block]` or `kernel[grid, block, shared_bytes]` is a function that launches it.

    A struct that is passed by value is a tuple of its fields.
    """

    def __init__(self, ttir: Path):
        manifest = json.loads(ttir.with_suffix(".json").read_bytes())
        self._ttir = ttir
        self._arguments = [own for own in manifest["arguments"] if own["kind"] == "parameter"]
        self._uses_variables = any(own["kind"] == "globals" for own in manifest["arguments"])
        self._max_threads = 1024
        self._programs: dict[Any, Program] = {}

    def __getitem__(
        self, launch: tuple[Shape, Shape] | tuple[Shape, Shape, int]
    ) -> Callable[..., None]:
        if not isinstance(launch, tuple) or len(launch) not in (2, 3):
            raise TypeError("a launch is kernel[grid, block] or kernel[grid, block, shared_bytes]")
        grid = _read_shape("grid", launch[0], (2**31 - 1, 65535, 65535))
        block = _read_shape("block", launch[1], (1024, 1024, 64))
        if math.prod(block) > self._max_threads:
            raise ValueError(f"a block of this kernel has at most {self._max_threads} threads")
        shared_bytes = launch[2] if len(launch) == 3 else 0
        if not isinstance(shared_bytes, int) or not 0 <= shared_bytes < 2**30:
            raise ValueError("the size of shared memory must be a number of bytes")
        return partial(self._launch, grid, block, shared_bytes)

    def _launch(self, grid: Dim3, block: Dim3, shared_bytes: int, *given: Any) -> None:
        device = triton.runtime.driver.active.get_active_torch_device()
        fields = [
            (index, field)
            for index, value in enumerate(given)
            for field in (value if isinstance(value, tuple) else (value,))
        ]
        if [index for index, _ in fields] != [own["index"] for own in self._arguments]:
            names = ", ".join(own["name"] for own in self._arguments)
            raise TypeError(f"the arguments do not match the kernel's, which are ({names})")
        values = [
            _read_value(argument, field, device)
            for argument, (_, field) in zip(self._arguments, fields, strict=True)
        ]
        self._run(device, grid, block, shared_bytes, values)

    def _run(
        self, device: Any, grid: Dim3, block: Dim3, shared_bytes: int, values: list[Any]
    ) -> None:
        if device not in self._programs:
            self._programs[device] = Program(self._ttir)
        program = self._programs[device]
        program.check(grid, block, [own["name"] for own in self._arguments], values)
        program.launch(grid, block, shared_bytes, values, None)

    def variable(self, name: str) -> Any:
        """The bytes of a `__device__` or `__constant__` variable, as a tensor to read and write."""
        raise KeyError(f"this kernel uses no variable '{name}'")


class _SourceKernel(Kernel):
    """Compiles a variant for each kind of launch, so that none breaks an assumption."""

    def __init__(self, source: Path, name: str, flags: Sequence[str]):
        self._folder = tempfile.TemporaryDirectory(prefix="weft-")
        self._image = Path(self._folder.name, "kernel.weftmod")
        command: list[str | Path] = ["weft", "compile", source.absolute(), f"--kernel={name}"]
        run_compiler([*command, *flags, "--emit=module", "-o", self._image])
        self._module = StoredModule.read(self._image)
        if any("__weft_" in symbol["name"] for symbol in self._module.contents["symbols"]):
            raise CompileError(
                f"'{name}' needs Weft's runtime, for printf, an assertion, allocation or a barrier "
                "of the whole grid; use weft.load"
            )
        (self._signature,) = self._module.contents["kernels"]
        self._segments: dict[Any, Any] = {}
        # The parameters are the same for every target.
        super().__init__(self._lower("hip:gfx942", {}))
        self._max_threads = self._signature["max_threads_per_block"]

    def _lower(self, target: str, assumptions: dict[str, Any]) -> Path:
        ttir, assumed = self._image.with_suffix(".ttir"), self._image.with_name("assumptions.json")
        assumed.write_text(json.dumps(assumptions))
        flags = [f"--kernel={self._signature['name']}", f"--target={target}", f"--assume={assumed}"]
        run_compiler(["weft", "compile", self._image, *flags, "-o", ttir])
        return ttir

    def _run(
        self, device: Any, grid: Dim3, block: Dim3, shared_bytes: int, values: list[Any]
    ) -> None:
        for pins in (True, False):
            assumptions = describe_launch(self._signature["slots"], values, grid, block, pins=pins)
            key = (device, repr(assumptions))
            if key in self._programs or len(self._programs) < _MAX_PINNED_VARIANTS:
                break
        if key not in self._programs:
            target = target_of(triton.runtime.driver.active.get_current_target())
            self._programs[key] = Program(self._lower(target, assumptions))
        self._programs[key].launch(grid, block, shared_bytes, values, self._get_segment(device))

    def _get_segment(self, device: Any) -> Any:
        if device not in self._segments:
            contents, data = self._module.contents, bytearray(self._module.data)
            segment = aligned_bytes(contents["data_size_bytes"], device).zero_()
            segment[: len(data)] = torch.tensor(data, dtype=torch.uint8)
            for offset in contents["relocations"]:
                segment[offset : offset + 8].view(torch.int64).add_(segment.data_ptr())
            self._segments[device] = segment
        return self._segments[device]

    def variable(self, name: str) -> Any:
        device = triton.runtime.driver.active.get_active_torch_device()
        for symbol in self._module.contents["symbols"]:
            if symbol["name"] == name:
                return self._get_segment(device)[symbol["offset_bytes"] :][: symbol["size_bytes"]]
        return super().variable(name)


def load(path: str | os.PathLike[str], name: str = "", flags: Sequence[str] = ()) -> Kernel:
    """Takes the kernel `name` of a CUDA file, or a `.ttir` file with its manifest beside it.

    `flags` are those of `weft compile` for the source, such as `-DN=4` or `--fp-order=fast`.
    """
    file = Path(path)
    if file.suffix != ".ttir":
        if not name:
            raise TypeError("a CUDA file needs the name of one of its kernels")
        return _SourceKernel(file, name, flags)
    kernel = Kernel(file)
    if kernel._uses_variables:
        raise CompileError(f"'{file}' uses device variables, so load its CUDA source instead")
    return kernel
