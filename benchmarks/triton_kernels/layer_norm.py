"""Layer normalisation, in three passes over each row."""

import numpy as np
import triton
import triton.language as tl

from .case import Case, Scale, random, unwritten


@triton.jit
def layer_norm(x, weight, bias, out, columns, epsilon, BLOCK: tl.constexpr):
    x += tl.program_id(0) * columns
    out += tl.program_id(0) * columns
    sums = tl.zeros([BLOCK], tl.float32)
    for start in range(0, columns, BLOCK):
        column = start + tl.arange(0, BLOCK)
        sums += tl.load(x + column, column < columns, other=0.0)
    mean = tl.sum(sums, axis=0) / columns

    squares = tl.zeros([BLOCK], tl.float32)
    for start in range(0, columns, BLOCK):
        column = start + tl.arange(0, BLOCK)
        inside = column < columns
        distance = tl.where(inside, tl.load(x + column, inside) - mean, 0.0)
        squares += distance * distance
    scale = 1 / tl.sqrt(tl.sum(squares, axis=0) / columns + epsilon)

    for start in range(0, columns, BLOCK):
        column = start + tl.arange(0, BLOCK)
        inside = column < columns
        normal = (tl.load(x + column, inside) - mean) * scale
        result = normal * tl.load(weight + column, inside) + tl.load(bias + column, inside)
        tl.store(out + column, result, inside)


def case(scale: Scale) -> Case:
    rows, columns = {"test": (5, 1001), "emulated": (16, 3072), "timed": (256, 3072)}[scale]
    x, weight, bias = random(1, rows, columns) + 1, random(2, columns), random(3, columns)
    out, wide, epsilon = unwritten(rows, columns), x.astype(np.float64), 1e-5
    deviation = np.sqrt(wide.var(axis=1, keepdims=True) + epsilon)
    return Case(
        layer_norm,
        lambda meta: (rows,),
        (x, weight, bias, out, columns, epsilon),
        out,
        (wide - wide.mean(axis=1, keepdims=True)) / deviation * weight + bias,
        gpu_sizes={"BLOCK": triton.next_power_of_2(columns)},
        ranges={"BLOCK": (4, 8192)},
    )
