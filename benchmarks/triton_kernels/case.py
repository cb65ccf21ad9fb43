"""What every kernel in this folder describes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

# Awkward shapes for checking, small ones for an emulator, and larger ones for timing.
Scale = Literal["test", "emulated", "timed"]


@dataclass(frozen=True)
class Case:
    kernel: Any
    grid: Callable[[dict[str, Any]], Sequence[int]]
    # All but the block sizes.
    arguments: Sequence[Any]
    output: np.ndarray
    expected: np.ndarray
    # The sizes that would be usual on a GPU.
    gpu_sizes: Mapping[str, int]
    # Each size is swept in powers of two, from the first of these to the second.
    ranges: Mapping[str, tuple[int, int]]

    def check(self, output: np.ndarray) -> None:
        scale = np.abs(self.expected).max()
        np.testing.assert_allclose(output, self.expected, rtol=0, atol=2e-5 * scale)


def random(seed: int, *shape: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal(shape, dtype=np.float32)


def unwritten(*shape: int) -> np.ndarray:
    return np.full(shape, np.nan, dtype=np.float32)
