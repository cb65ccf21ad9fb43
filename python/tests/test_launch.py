"""Launches that work: each kind of argument, array and configuration."""

import array
import ctypes
import dataclasses
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import weft
from conftest import INPUTS, run_python


class OnlyDlpack:
    """An array of a library that Weft has never heard of."""

    def __init__(self, inner):
        self.inner = inner

    def __dlpack__(self, **options):
        return self.inner.__dlpack__(**options)


class OnlyOldDlpack(OnlyDlpack):
    def __dlpack__(self, stream=None):
        return self.inner.__dlpack__(stream=stream)


class OlderTensor(torch.Tensor):
    """As before PyTorch had DLPack's table of C functions."""

    __dlpack_c_exchange_api__ = None


def test_numpy_arrays_are_written_in_place(kernels):
    x, y = np.arange(1000, dtype=np.float32), np.ones(1000, np.float32)
    x.flags.writeable = False
    kernels.saxpy[4, 256](2, x, y, 999)
    np.testing.assert_array_equal(y, [*(2 * x[:-1] + 1), 1])


@pytest.mark.parametrize(
    "wrap", [torch.nn.Parameter, lambda x: x.as_subclass(OlderTensor), OnlyDlpack, OnlyOldDlpack]
)
def test_views_of_tensors_are_written_in_place(kernels, device, wrap):
    x, y = torch.arange(12.0, device=device), torch.zeros(3, 4, device=device)
    kernels.saxpy[1, 32](0.5, wrap(x[1:]), wrap(y[1]), 4)
    assert y.tolist() == [[0] * 4, [0.5, 1, 1.5, 2], [0] * 4]


def test_any_buffer_is_an_array(kernels):
    y = array.array("f", [1, 2])
    kernels.saxpy[1, 32](1, (ctypes.c_float * 2)(10, 20), y, 2)
    assert list(y) == [11, 22]


def test_arguments_can_be_named(kernels):
    x = np.ones(1, np.float32)
    kernels.saxpy[1, 32](np.float32(3), n=np.int64(1), y=x, x=x.copy())
    assert x == 4


def test_grid_and_block_have_up_to_three_axes(kernels, device):
    extents = torch.zeros(6, dtype=torch.int32, device=device)
    kernels.shape[(2, 3), [4, np.int32(1), 2]](extents)
    assert extents.tolist() == [2, 3, 1, 4, 1, 2]


def test_empty_grid_does_nothing(kernels, device):
    extents = torch.zeros(6, dtype=torch.int32, device=device)
    kernels.shape[0, 32](extents)
    assert not extents.any()
    kernels.saxpy[1, 32](1, torch.empty(0, device=device), torch.empty(0, device=device), 0)


def test_scalars_keep_their_values(kernels, device):
    out = torch.zeros(8, dtype=torch.float64, device=device)
    kernels.scalars[1, 1](out, np.True_, 255, -(2**40), 2**64 - 1, 0.1, 1.5, -3, 1)
    assert out.tolist() == [1, 255, -(2**40), 615, 0.1, 1.5, -3, 1]


@dataclasses.dataclass
class Span:
    count: int
    data: object


@pytest.mark.parametrize(
    "span", [lambda x: (x, 3), lambda x: {"count": 3, "data": x}, lambda x: Span(3, x)]
)
def test_structs_come_by_position_or_by_name(kernels, device, span):
    x, out = torch.arange(4.0, device=device), torch.zeros(1, device=device)
    kernels.weigh[1, 1]((100, span(x), np.array([[0, 0], [0, 5]])), out)
    assert out.item() == 110


class Particle(ctypes.Structure):
    _fields_ = [("mass", ctypes.c_double), ("charge", ctypes.c_int)]


def test_structs_come_as_raw_bytes_and_in_structured_arrays(kernels):
    out = np.zeros(2, np.dtype(Particle))
    kernels.describe[1, 1](Particle(2.5, -1), out)
    kernels.describe[1, 1](out[0], out[1:])
    assert out.tolist() == [(2.5, -1)] * 2


def test_vector_types_are_arrays_of_their_elements(kernels, device):
    v, z = torch.arange(4.0, device=device), torch.tensor([1 + 2j], device=device)
    kernels.swizzle[1, 1](v)
    kernels.conjugate[1, 1](z)
    assert (v.tolist(), z.item()) == ([3, 2, 1, 0], 1 - 2j)


def test_narrow_floats(kernels, device):
    x, out = torch.arange(32.0, device=device), torch.zeros(32, device=device)
    kernels.widen[1, 32](x.half(), x.bfloat16(), out)
    assert out.equal(2 * x)


def test_none_is_null_and_void_takes_any_array(kernels):
    out = np.zeros(2, bool)
    kernels.isNull[1, 1](None, out)
    kernels.isNull[1, 1](b"bytes", out[1:])
    assert out.tolist() == [True, False]


def test_overlap_is_checked_at_every_launch(kernels, device):
    values = torch.ones(9, dtype=torch.int32, device=device)
    kernels.runningSum[1, 1](values[:4], values[4:], 4)
    values.fill_(1)
    kernels.runningSum[1, 1](values[4:8], values[7:], 4)
    assert values[7] == 8


def test_dynamic_shared_memory_needs_no_opting_in(kernels, device):
    values = torch.arange(20000, dtype=torch.int32, device=device)
    kernels.reverse[1, 128, values.nbytes](values, len(values))
    assert values.tolist() == list(range(20000))[::-1]


def test_cooperative_launch(device):
    kernel = weft.compile("""
        #include <cooperative_groups.h>
        __global__ void exchange(int *v) {
          int other = v[1 - blockIdx.x];
          cooperative_groups::this_grid().sync();
          v[blockIdx.x] = other;
        }""").exchange
    values = torch.tensor([1, 2], dtype=torch.int32, device=device)
    with pytest.raises(weft.LaunchError, match=r"grid\.sync"):
        kernel[2, 1](values.clone())
    kernel.configure(2, 1, cooperative=True)(values)
    assert values.tolist() == [2, 1]


def test_printf_arrives_before_the_launch_returns(device, capfd):
    kernel = weft.compile('__global__ void greet(int n) { printf("hello %d\\n", n); }').greet
    kernel.configure(1, 1, device=device)(7)
    assert capfd.readouterr().out == "hello 7\n"


def test_threads_launch_at_once(kernels):
    def count(_):
        x, y = np.ones(4096, np.float32), np.zeros(4096, np.float32)
        for _ in range(200):
            kernels.saxpy[16, 256](1, x, y, 4096)
        return set(y)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, range(4))) == [{200}] * 4


@pytest.mark.skipif(torch.cuda.is_available(), reason="no fork survives a GPU's driver")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_worker_can_launch(kernels):
    x, y = np.ones(1 << 20, np.float32), multiprocessing.RawArray("f", 1 << 20)

    def launch():
        kernels.saxpy[4096, 256](1, x, y, len(x))

    launch()
    worker = multiprocessing.get_context("fork").Process(target=launch)
    worker.start()
    worker.join()
    assert set(y) == {2}


def test_tuning_leaves_no_trace_in_neighbouring_arrays(device):
    script = f"""
import torch, weft
y, x = torch.ones(2, 1 << 16, device="{device}")
weft.load("{INPUTS / "kernels.cu"}").saxpy[256, 256](2, x, y, len(x))
print(x.unique().tolist(), y.unique().tolist())
"""
    output = run_python(script, WEFT_TUNE="1", WEFT_LOG="1")
    assert output.endswith(" wins\n[1.0] [3.0]\n")
