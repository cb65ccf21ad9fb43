"""Rotary position embedding, which turns each feature with its partner in the other half."""

import numpy as np
import triton
import triton.language as tl

from .case import Case, Scale, random, unwritten


@triton.jit
def rope(x, cosines, sines, out, tokens, half, BLOCK_T: tl.constexpr, BLOCK_F: tl.constexpr):
    feature = tl.program_id(0) * BLOCK_F + tl.arange(0, BLOCK_F)[None, :]
    token = tl.program_id(1) * BLOCK_T + tl.arange(0, BLOCK_T)[:, None]
    inside = (token < tokens) & (feature < half)
    cosine = tl.load(cosines + token * half + feature, inside)
    sine = tl.load(sines + token * half + feature, inside)
    at = (tl.program_id(2) * tokens + token) * 2 * half + feature
    first, second = tl.load(x + at, inside), tl.load(x + at + half, inside)
    tl.store(out + at, first * cosine - second * sine, inside)
    tl.store(out + at + half, second * cosine + first * sine, inside)


def case(scale: Scale) -> Case:
    heads, tokens, half = {"test": (3, 45, 22), "emulated": (2, 250, 64), "timed": (8, 1000, 64)}[
        scale
    ]
    x, out = random(1, heads, tokens, 2 * half), unwritten(heads, tokens, 2 * half)
    turns = np.exp(1j * np.outer(np.arange(tokens), 10000.0 ** (-np.arange(half) / half)))
    turned = (x[..., :half] + 1j * x[..., half:]) * turns
    return Case(
        rope,
        lambda meta: (
            triton.cdiv(half, meta["BLOCK_F"]),
            triton.cdiv(tokens, meta["BLOCK_T"]),
            heads,
        ),
        (x, turns.real.astype(np.float32), turns.imag.astype(np.float32), out, tokens, half),
        out,
        np.concatenate([turned.real, turned.imag], axis=2),
        gpu_sizes={"BLOCK_T": 16, "BLOCK_F": 64},
        ranges={"BLOCK_T": (4, 256), "BLOCK_F": (8, 128)},
    )
