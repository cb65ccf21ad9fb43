"""The sum of two vectors."""

import numpy as np
import triton
import triton.language as tl

from .case import Case, Scale, random, unwritten


@triton.jit
def vector_add(x, y, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < n
    tl.store(out + at, tl.load(x + at, inside) + tl.load(y + at, inside), inside)


def case(scale: Scale) -> Case:
    n = {"test": 5003, "emulated": 100_000, "timed": 1_000_000}[scale]
    x, y, out = random(1, n), random(2, n), unwritten(n)
    return Case(
        vector_add,
        lambda meta: (triton.cdiv(n, meta["BLOCK"]),),
        (x, y, out, n),
        out,
        np.add(x, y),
        gpu_sizes={"BLOCK": 1024},
        ranges={"BLOCK": (4, 65536)},
    )
