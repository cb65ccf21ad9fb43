"""The softmax of each row. A tile must hold a whole row."""

import numpy as np
import triton
import triton.language as tl

from .case import Case, Scale, random, unwritten


@triton.jit
def softmax(x, out, columns, BLOCK: tl.constexpr):
    start = tl.program_id(0) * columns
    column = tl.arange(0, BLOCK)
    inside = column < columns
    row = tl.load(x + start + column, inside, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + start + column, weights * (1 / tl.sum(weights, axis=0)), inside)


def case(scale: Scale) -> Case:
    rows, columns = {"test": (7, 301), "emulated": (32, 781), "timed": (1024, 781)}[scale]
    x, out = random(1, rows, columns), unwritten(rows, columns)
    weights = np.exp(x.astype(np.float64))
    fitting = triton.next_power_of_2(columns)
    return Case(
        softmax,
        lambda meta: (rows,),
        (x, out, columns),
        out,
        weights / weights.sum(axis=1, keepdims=True),
        gpu_sizes={"BLOCK": fitting},
        ranges={"BLOCK": (fitting, 16384)},
    )
