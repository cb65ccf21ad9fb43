"""Runs the kernels of `opencl_peer.cl` on an OpenCL CPU device, to show whether the OpenCL C
that Weft writes with its optimiser off is a fair baseline."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyopencl as cl
from peer import Launch, main

random = np.random.default_rng(1)


def uniform(*shape: int, limit: float = 1) -> np.ndarray:
    return (2 * random.random(shape, np.float32) - 1) * limit


def prepare(
    name: str,
    grid: Sequence[int],
    block: Sequence[int],
    inputs: Sequence[np.ndarray],
    expected: np.ndarray,
    sizes: Sequence[int],
) -> Launch:
    """Checks a kernel whose parameters are its inputs, its output and then its sizes."""
    devices = [d for p in cl.get_platforms() for d in p.get_devices(cl.device_type.CPU)]
    context = cl.Context(devices[:1])
    queue = cl.CommandQueue(context)
    program = cl.Program(context, Path(__file__).with_suffix(".cl").read_text()).build()
    kernel = cl.Kernel(program, name)
    result = np.zeros_like(expected, order="C")
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=a) for a in [*inputs, result]]

    def launch() -> None:
        kernel(queue, grid, block, *buffers, *map(np.int32, sizes), g_times_l=True).wait()

    launch()
    cl.enqueue_copy(queue, result, buffers[-1])
    np.testing.assert_allclose(result, expected, rtol=1e-4, atol=1e-5 * np.abs(expected).max())
    return launch


def vector_multiply() -> Launch:
    a, b = uniform(2, 32_000_000)
    return prepare("vectorMultiply", [a.size // 256], [256], [a, b], a * b, [a.size])


def matmul() -> Launch:
    a, b = uniform(2, 768, 768)
    return prepare("matmul", [48, 48], [16, 16], [a, b], a @ b, [768] * 3)


def gelu() -> Launch:
    x = uniform(4096 * 3072, limit=4)
    expected = 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))
    return prepare("gelu", [x.size // 256], [256], [x], expected, [x.size])


def softmax() -> Launch:
    x = uniform(3072, 4096, limit=4)
    expected = np.exp(x) / np.exp(x).sum(1, keepdims=True)
    return prepare("softmax", [3072], [256], [x], expected, [4096])


def tiled_transpose() -> Launch:
    x = uniform(4000, 6000)
    return prepare("tiledTranspose", [188, 125], [32, 8], [x], x.T, x.shape)


def histogram() -> Launch:
    x = random.integers(0, 256, 24_000_000, np.uint8)
    return prepare("histogram", [1024], [256], [x], np.bincount(x).astype(np.uint32), [x.size])


if __name__ == "__main__":
    main(
        {
            "naive/vector_multiply": vector_multiply,
            "naive/matmul": matmul,
            "ml/gelu": gelu,
            "ml/softmax": softmax,
            "tuned/tiled_transpose": tiled_transpose,
            "irregular/histogram": histogram,
        }
    )
