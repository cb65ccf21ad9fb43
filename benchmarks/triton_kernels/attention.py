"""Attention with a running softmax, so that the scores are never stored."""

import numpy as np
import triton
import triton.language as tl

from .case import Case, Scale, random, unwritten


@triton.jit
def attention(
    q, k, v, out, tokens, scale, WIDTH: tl.constexpr, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr
):
    feature = tl.program_id(1) * tokens * WIDTH + tl.arange(0, WIDTH)[None, :]
    query = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
    queries = tl.load(q + query * WIDTH + feature, query < tokens, other=0.0) * scale
    most = tl.full([BLOCK_M], -float("inf"), tl.float32)
    total = tl.zeros([BLOCK_M], tl.float32)
    mixed = tl.zeros([BLOCK_M, WIDTH], tl.float32)
    for start in range(0, tokens, BLOCK_N):
        key = start + tl.arange(0, BLOCK_N)
        at, inside = key[:, None] * WIDTH + feature, key < tokens
        keys = tl.load(k + at, inside[:, None], other=0.0)
        scores = tl.dot(queries, tl.trans(keys), input_precision="ieee")
        scores = tl.where(inside[None, :], scores, -float("inf"))
        new_most = tl.maximum(most, tl.max(scores, axis=1))
        weights = tl.exp(scores - new_most[:, None])
        decay = tl.exp(most - new_most)
        total = total * decay + tl.sum(weights, axis=1)
        values = tl.load(v + at, inside[:, None], other=0.0)
        mixed = tl.dot(weights, values, mixed * decay[:, None], input_precision="ieee")
        most = new_most
    tl.store(out + query * WIDTH + feature, mixed / total[:, None], query < tokens)


def case(scale: Scale) -> Case:
    shape = {"test": (3, 77, 32), "emulated": (1, 256, 64), "timed": (4, 768, 64)}[scale]
    heads, tokens, width = shape
    q, k, v, out = random(1, *shape), random(2, *shape), random(3, *shape), unwritten(*shape)
    weights = np.exp(q.astype(np.float64) @ k.transpose(0, 2, 1) * width**-0.5)
    return Case(
        attention,
        lambda meta: (triton.cdiv(tokens, meta["BLOCK_M"]), heads),
        (q, k, v, out, tokens, width**-0.5, width),
        out,
        weights @ v / weights.sum(axis=2, keepdims=True),
        gpu_sizes={"BLOCK_M": 128, "BLOCK_N": 64},
        ranges={"BLOCK_M": (8, 256), "BLOCK_N": (8, 256)},
    )
