"""Launch CUDA kernels on whatever device Triton drives, with no part of Weft's runtime.

    from weft import triton_driver

    saxpy = triton_driver.load("saxpy.cu", "saxpy")
    saxpy[blocks, threads](2.0, x, y, n)

Arguments are PyTorch tensors on the current device, and the launch is on its current stream.
"""

import json
import math
import os
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
import triton

from weft._assumptions import Dim3, describe_launch
from weft._driver_parameters import Parameters
from weft._driver_program import Program, target_of
from weft._errors import CompileError
from weft._installation import run_compiler
from weft._launch_helpers import _block, _grid, _integer, _load_variables, _require
from weft._stored_module import StoredModule

__all__ = ["Kernel", "load"]

Shape = int | Sequence[int]

# After this many variants of a kernel, new ones take any value of its divisors and bounds.
_MAX_PINNED_VARIANTS = 4


class Kernel:
    """`kernel[grid, block]` or `kernel[grid, block, shared_bytes]` is a function that launches it.

    A struct that is passed by value is a tuple of its fields.
    """

    def __init__(self, ttir: Path, scalars: dict[str, Any] | None = None):
        manifest = json.loads(ttir.with_suffix(".json").read_bytes())
        self._ttir = ttir
        self._parameters = Parameters(manifest["arguments"], scalars or {})
        self._uses_variables = any(own["kind"] == "globals" for own in manifest["arguments"])
        self._max_threads = 1024
        self._programs: dict[Any, Program] = {}

    def __getitem__(
        self, launch: tuple[Shape, Shape] | tuple[Shape, Shape, int]
    ) -> Callable[..., None]:
        if not isinstance(launch, tuple) or len(launch) not in (2, 3):
            raise TypeError("a launch is kernel[grid, block] or kernel[grid, block, shared_bytes]")
        grid = _grid(launch[0])
        block = _block("block", launch[1])
        if math.prod(block) > self._max_threads:
            raise ValueError(f"a block of this kernel has at most {self._max_threads} threads")
        shared_bytes = _integer("shared_bytes", launch[2], 32, False) if len(launch) == 3 else 0
        _require(0 <= shared_bytes < 2**30, "'shared_bytes' to be less than 2**30")
        return partial(self._launch, grid, block, shared_bytes)

    def _launch(self, grid: Dim3, block: Dim3, shared_bytes: int, *given: Any) -> None:
        device = triton.runtime.driver.active.get_active_torch_device()
        self._run(device, grid, block, shared_bytes, self._parameters.read(given, device))

    def _run(
        self, device: Any, grid: Dim3, block: Dim3, shared_bytes: int, values: list[Any]
    ) -> None:
        if device not in self._programs:
            self._programs[device] = Program(self._ttir)
        program = self._programs[device]
        program.check(grid, block, self._parameters.names, values)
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
        described = self._image.with_name("interface.json")
        command += [*flags, "--emit=module", "-o", self._image, "--python-interface", described]
        run_compiler(command)
        self._module = StoredModule.read(self._image)
        if any("__weft_" in symbol["name"] for symbol in self._module.contents["symbols"]):
            raise CompileError(
                f"'{name}' needs Weft's runtime, for printf, an assertion, allocation or a barrier "
                "of the whole grid; use weft.load"
            )
        (self._signature,) = self._module.contents["kernels"]
        self._segments: dict[Any, Any] = {}
        # The parameters are the same for every target.
        kernels = json.loads(described.read_bytes())["kernels"]
        (scalars,) = (own["scalars"] for own in kernels if own["symbol"] == self._signature["name"])
        super().__init__(self._lower("hip:gfx942", {}), scalars)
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
            contents = self._module.contents
            self._segments[device] = _load_variables(
                device, contents["data_size_bytes"], self._module.data, contents["relocations"]
            ).view(torch.uint8)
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
