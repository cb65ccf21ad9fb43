"""A matrix product whose programs go through the result in bands of eight tiles."""

import numpy as np
import triton
import triton.language as tl

from .case import Case, Scale, random, unwritten


@triton.jit
def matmul(a, b, c, m, n, k, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr):
    tiles_down, tiles_across = tl.cdiv(m, BLOCK_M), tl.cdiv(n, BLOCK_N)
    program = tl.program_id(0)
    down, across = tl.swizzle2d(
        program // tiles_across, program % tiles_across, tiles_down, tiles_across, 8
    )
    row = down * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
    column = across * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
    depth = tl.arange(0, BLOCK_K)
    a_tile = a + row * k + depth[None, :]
    b_tile = b + depth[:, None] * n + column
    total = tl.zeros([BLOCK_M, BLOCK_N], tl.float32)
    for done in range(0, k, BLOCK_K):
        left = tl.load(a_tile, (row < m) & (depth[None, :] < k - done), other=0.0)
        right = tl.load(b_tile, (depth[:, None] < k - done) & (column < n), other=0.0)
        total = tl.dot(left, right, total, input_precision="ieee")
        a_tile += BLOCK_K
        b_tile += BLOCK_K * n
    tl.store(c + row * n + column, total, (row < m) & (column < n))


def case(scale: Scale) -> Case:
    m, n, k = {"test": (150, 77, 93), "emulated": (128, 256, 192), "timed": (512, 768, 640)}[scale]
    a, b, c = random(1, m, k), random(2, k, n), unwritten(m, n)
    return Case(
        matmul,
        lambda meta: (triton.cdiv(m, meta["BLOCK_M"]) * triton.cdiv(n, meta["BLOCK_N"]),),
        (a, b, c, m, n, k),
        c,
        a.astype(np.float64) @ b,
        gpu_sizes={"BLOCK_M": 128, "BLOCK_N": 128, "BLOCK_K": 32},
        ranges=dict.fromkeys(["BLOCK_M", "BLOCK_N", "BLOCK_K"], (16, 256)),
    )
