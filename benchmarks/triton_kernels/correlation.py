"""The correlation of two feature maps at each horizontal shift, as in stereo matching."""

import numpy as np
import triton
import triton.language as tl

from .case import Case, Scale, random, unwritten


@triton.jit
def correlation(a, b, out, channels, height, width, BLOCK_H: tl.constexpr, BLOCK_W: tl.constexpr):
    x = tl.program_id(0) * BLOCK_W + tl.arange(0, BLOCK_W)[None, :]
    y = tl.program_id(1) * BLOCK_H + tl.arange(0, BLOCK_H)[:, None]
    shift = tl.program_id(2)
    inside = (y < height) & (x < width)
    overlaps = inside & (x >= shift)
    at = y * width + x
    total = tl.zeros([BLOCK_H, BLOCK_W], tl.float32)
    for channel in range(channels):
        plane = channel * height * width
        left = tl.load(a + plane + at, overlaps, other=0.0)
        total += left * tl.load(b + plane + at - shift, overlaps, other=0.0)
    tl.store(out + shift * height * width + at, total / channels, inside)


def case(scale: Scale) -> Case:
    shifts, *shape = {
        "test": (3, 5, 21, 43),
        "emulated": (3, 16, 32, 160),
        "timed": (5, 32, 96, 320),
    }[scale]
    _, height, width = shape
    a, b, out = random(1, *shape), random(2, *shape), unwritten(shifts, height, width)
    expected = np.zeros(out.shape)
    for shift in range(shifts):
        expected[shift, :, shift:] = (a[..., shift:] * b[..., : width - shift]).mean(axis=0)
    return Case(
        correlation,
        lambda meta: (
            triton.cdiv(width, meta["BLOCK_W"]),
            triton.cdiv(height, meta["BLOCK_H"]),
            shifts,
        ),
        (a, b, out, *shape),
        out,
        expected,
        gpu_sizes={"BLOCK_H": 32, "BLOCK_W": 32},
        ranges={"BLOCK_H": (4, 64), "BLOCK_W": (4, 512)},
    )
