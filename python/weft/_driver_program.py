"""One variant of a kernel, compiled and launched through Triton's active driver.

The rules are those of include/weft/Format/Manifest.h.
"""

import copy
import json
import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import triton

from weft._assumptions import SMALL_LIMIT, Dim3
from weft._driver_parameters import place_of
from weft._errors import CompileError, LaunchError
from weft._launch_helpers import _aligned_bytes, _persistent_programs, _require, _require_apart
from weft.triton_worker import compile_kernel

SINK_BYTES = 65536
# A kernel has to ask for more shared memory than this, the 128 bytes that it declares included.
DEFAULT_SHARED_BYTES = 48 * 1024


def target_of(device: Any) -> str:
    """Weft's name for what to compile for one of Triton's `GPUTarget`s."""
    if device.backend in ("cuda", "hip"):
        return f"{device.backend}:{device.arch}"
    # Intel's GPUs need barriers, and their waves are no wider than NVIDIA's.
    return "portable:cuda" if device.backend == "xpu" else "portable"


def _round_up(count: int, unit: int) -> int:
    return -(-count // unit) * unit


class Program:
    """A `.ttir` file with its manifest, on the device that is current."""

    def __init__(self, ttir: Path):
        self.manifest = json.loads(ttir.with_suffix(".json").read_bytes())
        self._driver = triton.runtime.driver.active
        self._target = self._driver.get_current_target()
        self._device = self._driver.get_active_torch_device()
        # Barriers are placed for the width of a wave, so IR is right for its own target alone.
        made_for = self.manifest["target"]
        is_portable = made_for == "portable:cuda" and self._target.warp_size <= 32
        if made_for != target_of(self._target) and not is_portable:
            raise LaunchError(
                f"'{ttir}' is for {made_for}, but this device needs "
                f"'--target {target_of(self._target)}'"
            )
        try:
            self._compiled = compile_kernel(ttir, self._target)
        except Exception as error:  # Triton raises many kinds.
            raise CompileError(f"Triton cannot compile '{ttir}': {error}") from error
        self._by_shared_bytes: dict[int, Any] = {}

    def check(self, grid: Dim3, block: Dim3, names: Sequence[str], values: Sequence[Any]) -> None:
        """Raises ValueError if a launch breaks what the code assumes."""
        assumed = self.manifest["assumptions"]
        shape = tuple(assumed.get("block", block))
        _require(shape == block, f"blocks of {shape} threads")
        if assumed.get("small_grid"):
            threads = max(g * b for g, b in zip(grid, block, strict=True))
            _require(threads <= SMALL_LIMIT, "at most 2**30 threads along each axis")
        classes: dict[int, dict[str, Any]] = {}
        for name, value, facts in zip(names, values, assumed.get("slots", []), strict=False):
            number = value.data_ptr() if torch.is_tensor(value) else value
            if "value" in facts:
                _require(number == facts["value"], f"'{name}' to be {facts['value']}")
            if divisor := facts.get("divisibility"):
                _require(number % divisor == 0, f"'{name}' to be a multiple of {divisor}")
            if facts.get("small"):
                _require(0 <= number <= SMALL_LIMIT, f"'{name}' to be from 0 to 2**30")
            if "alias_class" in facts:
                classes.setdefault(facts["alias_class"], {})[name] = value
        _require_apart(*classes.values())

    def launch(
        self, grid: Dim3, block: Dim3, shared_bytes: int, values: Sequence[Any], variables: Any
    ) -> None:
        mapping = self.manifest["grid"]
        programs = [1, 1, 1]
        for dim, axis in enumerate(mapping["program_axis"]):
            programs[axis] = -(-grid[dim] * mapping["multiply"][dim] // mapping["divide"][dim])
        holds_shared = self.manifest["shared_memory"] == "scratch"
        stride = _round_up(self.manifest["scratch_bytes"] + holds_shared * shared_bytes, 256)
        if mapping["persistent"]:
            threads = self._compiled.metadata.num_warps * self._target.warp_size
            resident = _persistent_programs(self._multiprocessors, threads, stride)
            programs = [min(math.prod(programs), resident), 1, 1]
        shared_offset = _round_up(self._compiled.metadata.shared, 128)

        def supply(argument: dict[str, Any]) -> Any:
            match argument["kind"]:
                case "parameter":
                    places = [place_of(own) for own in self.manifest["arguments"][: len(values)]]
                    return values[places.index(place_of(argument))].data_ptr()
                case "grid_dim":
                    return grid[argument["index"]]
                case "block_dim":
                    return block[argument["index"]]
                case "scratch":
                    return _aligned_bytes(programs[0] * stride, self._device)
                case "sink":
                    return _aligned_bytes(SINK_BYTES, self._device)
            return {
                "globals": variables,
                "dynamic_shared_bytes": shared_bytes,
                "scratch_stride": stride,
                "shared_offset": shared_offset,
            }[argument["kind"]]

        kernel = self._compiled
        if self.manifest["shared_memory"] == "native":
            own_bytes = self.manifest["static_shared_bytes"] + shared_bytes
            kernel = self._with_shared_bytes(shared_offset + own_bytes)
        extra = [supply(argument) for argument in self.manifest["arguments"][len(values) :]]
        try:
            kernel[tuple(programs)](*values, *extra)
        except (RuntimeError, triton.OutOfResources) as error:
            raise LaunchError(str(error)) from error

    @cached_property
    def _multiprocessors(self) -> int:
        properties = self._driver.utils.get_device_properties(self._driver.get_current_device())
        return int(properties.get("multiprocessor_count", 16))

    def _with_shared_bytes(self, count: int) -> Any:
        """Triton launches with the shared memory that a kernel's metadata names, and no more."""
        if count not in self._by_shared_bytes:
            kernel = self._by_shared_bytes[count] = copy.copy(self._compiled)
            must_ask = count + 128 > DEFAULT_SHARED_BYTES
            shared = max(count, DEFAULT_SHARED_BYTES + 1) if must_ask else count
            kernel.metadata = kernel.metadata._replace(shared=shared)
            backend = triton.compiler.make_backend(self._target)
            kernel.packed_metadata = backend.pack_metadata(kernel.metadata)
        return self._by_shared_bytes[count]
