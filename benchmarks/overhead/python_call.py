"""What one warm call from Python costs, beside CuPy's `RawKernel` if there is a GPU.

The kernel does next to nothing, so the time of a long batch, up to the end of its last kernel, is
that of the calls. The candidates take turns, and each reports its median batch.
"""

import json
import statistics
import time

import numpy as np
import torch
import weft

SOURCE = """
extern "C" __global__ void saxpy(float a, const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
"""
COUNT, CALLS, BATCHES = 32, 2000, 21


def through_weft(x, y):
    kernel = weft.compile(SOURCE).saxpy

    def batch():
        for _ in range(CALLS):
            kernel[1, COUNT](1.0, x, y, COUNT)

    return batch, y


def through_cupy(cupy):
    kernel = cupy.RawKernel(SOURCE, "saxpy")
    x, y = cupy.ones(COUNT, "f4"), cupy.zeros(COUNT, "f4")
    # CuPy does not know the parameters' types, so scalars are converted ahead of the loop.
    a, n = np.float32(1), np.int32(COUNT)

    def batch():
        for _ in range(CALLS):
            kernel((1,), (COUNT,), (a, x, y, n))

    return batch, y


def main():
    candidates = {
        "weft/numpy": through_weft(np.ones(COUNT, "f4"), np.zeros(COUNT, "f4")),
        "weft/torch-cpu": through_weft(torch.ones(COUNT), torch.zeros(COUNT)),
    }
    has_gpu = torch.cuda.is_available()
    if has_gpu:
        import cupy

        candidates |= {
            "weft/torch-gpu": through_weft(torch.ones(COUNT).cuda(), torch.zeros(COUNT).cuda()),
            "weft/cupy": through_weft(cupy.ones(COUNT, "f4"), cupy.zeros(COUNT, "f4")),
            "cupy/RawKernel": through_cupy(cupy),
        }

    seconds = {name: [] for name in candidates}
    for _ in range(BATCHES):
        for name, (batch, _) in candidates.items():
            start = time.perf_counter()
            batch()
            if has_gpu:
                torch.cuda.synchronize()
            seconds[name].append((time.perf_counter() - start) / CALLS)

    for name, (_, y) in candidates.items():
        if y.tolist() != [CALLS * BATCHES] * COUNT:
            raise SystemExit(f"{name} gave a wrong result")
        microseconds = round(statistics.median(seconds[name]) * 1e6, 3)
        print(json.dumps({"name": f"overhead/python_call/{name}", "microseconds": microseconds}))


if __name__ == "__main__":
    main()
