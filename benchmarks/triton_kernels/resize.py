"""Bilinear resizing of an image's planes, with the corners aligned."""

import numpy as np
import triton
import triton.language as tl

from .case import Case, Scale, random, unwritten


@triton.jit
def neighbours(position, step, size):
    """The two source pixels around a position, and the second one's share."""
    source = position.to(tl.float32) * step
    before = tl.minimum(source.to(tl.int32), size - 1)
    return before, tl.minimum(before + 1, size - 1), source - before.to(tl.float32)


@triton.jit
def resize(
    image, out, height, width, new_height, new_width, BLOCK_H: tl.constexpr, BLOCK_W: tl.constexpr
):
    x = tl.program_id(0) * BLOCK_W + tl.arange(0, BLOCK_W)[None, :]
    y = tl.program_id(1) * BLOCK_H + tl.arange(0, BLOCK_H)[:, None]
    inside = (y < new_height) & (x < new_width)
    left, right, across = neighbours(x, (width - 1) / (new_width - 1), width)
    top, bottom, down = neighbours(y, (height - 1) / (new_height - 1), height)
    image += tl.program_id(2) * height * width
    upper = tl.load(image + top * width + left, inside)
    upper += (tl.load(image + top * width + right, inside) - upper) * across
    lower = tl.load(image + bottom * width + left, inside)
    lower += (tl.load(image + bottom * width + right, inside) - lower) * across
    out += tl.program_id(2) * new_height * new_width
    tl.store(out + y * new_width + x, upper + (lower - upper) * down, inside)


def stretch(image: np.ndarray, axis: int, size: int) -> np.ndarray:
    known = np.arange(image.shape[axis])
    wanted = np.linspace(0, known[-1], size)
    return np.apply_along_axis(lambda line: np.interp(wanted, known, line), axis, image)


def case(scale: Scale) -> Case:
    planes, height, width, new_height, new_width = {
        "test": (2, 19, 23, 45, 37),
        "emulated": (1, 60, 160, 120, 320),
        "timed": (3, 180, 320, 360, 640),
    }[scale]
    # A smooth image keeps the rounding of positions from mattering.
    image = random(1, planes, height, width).cumsum(axis=1).cumsum(axis=2)
    out = unwritten(planes, new_height, new_width)
    return Case(
        resize,
        lambda meta: (
            triton.cdiv(new_width, meta["BLOCK_W"]),
            triton.cdiv(new_height, meta["BLOCK_H"]),
            planes,
        ),
        (image, out, height, width, new_height, new_width),
        out,
        stretch(stretch(image, 1, new_height), 2, new_width),
        gpu_sizes={"BLOCK_H": 32, "BLOCK_W": 32},
        ranges={"BLOCK_H": (4, 128), "BLOCK_W": (8, 512)},
    )
