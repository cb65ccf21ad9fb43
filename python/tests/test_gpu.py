"""What only a GPU has: streams, graphs, and other libraries' arrays."""

import numpy as np
import pytest
import torch
from conftest import needs_gpu

pytestmark = needs_gpu

# Long enough that a kernel on any other stream would run first.
DELAY_CYCLES = 200_000_000


def ones_and_zeros(kernels):
    x, y = torch.ones(1024, device="cuda"), torch.zeros(1024, device="cuda")
    kernels.saxpy[4, 256](0, x, y, 1024)
    torch.cuda.synchronize()
    return x, y


@pytest.mark.parametrize("is_current", [True, False])
def test_launch_is_queued_on_the_stream(kernels, is_current):
    x, y = ones_and_zeros(kernels)
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(DELAY_CYCLES)
        x.fill_(5)
        if is_current:
            kernels.saxpy[4, 256](1, x, y, 1024)
    if not is_current:
        kernels.saxpy[4, 256, 0, stream](1, x, y, 1024)
    assert not stream.query()
    stream.synchronize()
    assert set(y.tolist()) == {5}


def test_cpu_and_gpu_arrays_do_not_mix_in_one_launch(kernels):
    x, _ = ones_and_zeros(kernels)
    with pytest.raises(ValueError, match=r"'y'.* is on cpu, but the launch is on cuda:0"):
        kernels.saxpy[4, 256](1, x, np.zeros(1024, np.float32), 1024)


def test_launches_are_captured_in_graphs(kernels):
    x, y = ones_and_zeros(kernels)
    values = torch.full((32,), 3, dtype=torch.int32, device="cuda")
    kernels.shuffle[1, 32](values.clone())
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        kernels.saxpy[4, 256](1, x, y, 1024)
        kernels.shuffle[1, 32](values)
    assert not y.any()
    graph.replay()
    graph.replay()
    assert (set(y.tolist()), set(values.tolist())) == ({2}, {1})


def test_cupy_arrays_use_cupys_stream(kernels):
    cupy = pytest.importorskip("cupy")
    ones_and_zeros(kernels)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x, y = cupy.ones(1024, "f4"), cupy.zeros(1024, "f4")
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            torch.cuda._sleep(DELAY_CYCLES)
        x.fill(5)
        kernels.saxpy[4, 256](1, x, y, 1024)
        assert set(y.tolist()) == {5}
    z = cupy.array([1 + 2j, 3j], "c8")
    kernels.conjugate[1, 1](z[1:])
    assert z.tolist() == [1 + 2j, -3j]
    for wrong, reason in [(x[::2], "contiguous"), (x.astype("i4"), "int32")]:
        with pytest.raises((TypeError, ValueError), match=f"'x'.*{reason}"):
            kernels.saxpy[4, 256](1, wrong, y, 1)


def test_jax_arrays_can_be_read_but_not_written(kernels, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    x = pytest.importorskip("jax.numpy").full(1024, 3.0)
    _, y = ones_and_zeros(kernels)
    kernels.saxpy[4, 256](1, x, y, 1024)
    assert set(y.tolist()) == {3}
    with pytest.raises(ValueError, match=r"'y'.* read-only"):
        kernels.saxpy[4, 256](1, y, x, 1024)
