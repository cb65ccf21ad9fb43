"""Every mistake raises an exception that says where it is, and the process goes on."""

import numpy as np
import pytest
import torch
import weft
from conftest import run_python


def floats(count=8):
    return np.zeros(count, np.float32)


def read_only():
    return np.frombuffer(bytes(32), np.float32)


class OnlyDlpack:
    def __init__(self, inner):
        self.__dlpack__ = inner.__dlpack__

    def __dlpack__(self): ...


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (
            {"x": np.zeros(8)},
            TypeError,
            r"'x' \(const float \*\) needs an array of float32, but got one of float64",
        ),
        ({"y": torch.zeros(8).int()}, TypeError, "'y'.* int32"),
        ({"x": np.zeros(8, ">f4")}, TypeError, "'x'.* byte order"),
        ({"x": np.zeros(8, object)}, TypeError, "'x'"),
        ({"x": np.zeros(8, "datetime64[s]")}, TypeError, "'x'.* cannot borrow"),
        ({"x": [1.0]}, TypeError, "'x'.* needs an array, but got list"),
        ({"x": 4096}, TypeError, "'x'.* needs an array, but got int"),
        ({"x": torch.zeros(8).to_sparse()}, TypeError, "'x'.* cannot borrow"),
        ({"x": torch.zeros(8, device="meta")}, (TypeError, ValueError), "'x'"),
        ({"y": read_only()}, ValueError, "'y'.* read-only"),
        ({"y": OnlyDlpack(read_only())}, ValueError, "'y'.* read-only"),
        ({"x": floats(16)[::2]}, ValueError, "'x'.* contiguous"),
        ({"x": floats()[::-1]}, ValueError, "'x'.* contiguous"),
        ({"y": torch.zeros(2, 4).T}, ValueError, "'y'.* contiguous"),
        ({"x": torch.zeros(1).expand(8)}, ValueError, "'x'.* contiguous"),
        ({"x": np.frombuffer(bytes(33), np.float32, offset=1)}, ValueError, "'x'.* aligned to 4"),
        ({"a": "2"}, TypeError, "'a'.* needs a real number, but got str"),
        ({"a": 1j}, TypeError, "'a'.* needs a real number"),
        ({"a": torch.ones(1)}, TypeError, "'a'.* needs a real number"),
        ({"a": None}, TypeError, "'a'"),
        ({"n": 8.0}, TypeError, r"'n' \(int\) needs an integer, but got float"),
        ({"n": 2**31}, OverflowError, "'n'.* cannot hold 2147483648"),
        ({"n": -(2**70)}, OverflowError, "'n'"),
        ({"m": 1}, TypeError, "'m' is not a parameter"),
    ],
)
def test_wrong_argument_names_its_parameter(kernels, change, error, message):
    with pytest.raises(error, match=f"^saxpy: .*{message}"):
        kernels.saxpy[1, 32](**{"a": 1, "x": floats(), "y": floats(), "n": 8} | change)


def test_wrong_count(kernels):
    with pytest.raises(
        TypeError, match=r"'n' \(int\) is missing.* saxpy\(float a, const float \*x"
    ):
        kernels.saxpy[1, 32](1, floats(), floats())
    with pytest.raises(TypeError, match="5 arguments were given for 4"):
        kernels.saxpy[1, 32](1, floats(), floats(), 8, 8)
    with pytest.raises(TypeError, match=r"'a'.* twice"):
        kernels.saxpy[1, 32](1, floats(), floats(), 8, a=1)


def test_wrong_device(kernels):
    with pytest.raises(ValueError, match=r"'x'.* is on cpu, but the launch is on cuda:0"):
        kernels.saxpy.configure(1, 32, device="cuda:0")(1, floats(), floats(), 8)
    with pytest.raises(ValueError, match="'device'"):
        kernels.narrow.configure(1, 32, device="tpu")
    with pytest.raises(weft.LaunchError, match=r"no GPU back end|invalid device"):
        kernels.narrow.configure(1, 32, device="cuda:99")()


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ((0, (np.zeros(1), 1), [(0, 0)] * 2), "'request.span.data' needs an array of float32"),
        ((0, (None, 1), [(0, 0), (0, "")]), r"'request.weights\[1\].y' needs a real number"),
        ((0, {"data": None, "size": 1}, []), "'request.span' needs .* the field 'count'"),
        ((0, (None, 1)), "'request'.* needs 3 values, but got 2"),
        (b"short", "'request'.* needs 40 contiguous bytes"),
    ],
)
def test_wrong_part_of_a_struct_is_named(kernels, request_, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kernels.weigh[1, 1](request_, floats())


def test_array_must_be_whole_aligned_objects(kernels):
    with pytest.raises(ValueError, match=r"'v'.* multiple of 16 bytes"):
        kernels.swizzle[1, 1](floats(6))
    with pytest.raises(ValueError, match=r"'v'.* aligned to 16"):
        kernels.swizzle[1, 1](torch.zeros(5)[1:])
    with pytest.raises(TypeError, match=r"'out'.* 16-byte records.* 12-byte"):
        kernels.describe[1, 1]((0, 0), np.zeros(4, "f8,i4"))
    with pytest.raises(ValueError, match=r"'z'.* resolve_conj"):
        kernels.conjugate[1, 1](torch.tensor([1j]).conj())


@pytest.mark.parametrize(
    ("key", "error", "message"),
    [
        (1, TypeError, r"kernel\[grid, block\]"),
        ((1.5, 1), TypeError, "'grid' needs an integer"),
        ((-1, 1), ValueError, "'grid'"),
        (((1, 70000), 1), ValueError, "grid.y is 70000, but the limit is 65535"),
        ((1, 0), ValueError, "'block'"),
        ((1, (1, 1, 1, 1)), ValueError, "'block' needs one to three"),
        ((1, (16, 8)), ValueError, "threads in the block is 128, but the limit is 64"),
        ((1, 1, 1 << 30), ValueError, "shared_bytes is 1073741824"),
        ((1, 1, 0, 12345), TypeError, "'stream'"),
    ],
)
def test_wrong_configuration(kernels, key, error, message):
    with pytest.raises(error, match=f"^narrow: .*{message}"):
        kernels.narrow[key]()


def test_call_without_a_shape(kernels):
    with pytest.raises(TypeError, match=r"kernel\[grid, block\]"):
        kernels.narrow()


def test_compile_error_has_clangs_message():
    with pytest.raises(weft.CompileError, match=r":2:1: error: use of undeclared identifier 'z'"):
        weft.compile("__global__ void broken() {\nz = 1; }")
    with pytest.raises(weft.CompileError, match="'pmevent' is not supported"):
        weft.compile('__global__ void mark() { asm volatile("pmevent 1;"); }')
    with pytest.raises(FileNotFoundError):
        weft.load("missing.cu")


def test_failed_assertion_raises_and_is_forgiven(device):
    check = weft.compile("__global__ void check(int *n) { assert(*n > 0); *n += 1; }").check
    n = torch.zeros(1, dtype=torch.int32, device=device)
    with pytest.raises(weft.LaunchError, match=r"(?s)^check: .*:1: .*Assertion `\*n > 0` failed"):
        check[1, 1](n)
    check[1, 1](n.fill_(1))
    assert n.item() == 2


def test_fault_on_the_cpu_raises_and_is_forgiven(kernels):
    y = floats()
    with pytest.raises(weft.LaunchError, match="illegal memory access"):
        kernels.saxpy[1, 32](1, None, y, 8)
    kernels.saxpy[1, 32](1, floats() + 1, y, 8)
    assert set(y) == {1}


def test_fault_in_one_block_ends_those_that_wait_for_it():
    script = """
import array, weft
meet = weft.compile('''
    #include <cooperative_groups.h>
    __global__ void meet(int *first, int *second) {
      (blockIdx.x ? second : first)[0] = 1;
      cooperative_groups::this_grid().sync();
      if (blockIdx.x == 0) first[1] = second[0];
    }''').meet.configure(2, 1, cooperative=True)
first, second = array.array("i", [0, 0]), array.array("i", [0])
try:
    meet(first, None)
except weft.LaunchError as error:
    print(error)
meet(first, second)
print(*first)
"""
    failure, result = run_python(script, WEFT_NUM_THREADS="2").splitlines()
    assert "illegal memory access" in failure
    assert result == "1 1"


def test_trap_raises_and_division_by_zero_does_not(device):
    module = weft.compile("""
        __global__ void stop(int *) { __trap(); }
        __global__ void divide(int *n) { n[0] = n[1] / n[2] + n[1] % n[2]; }""")
    n = torch.zeros(3, dtype=torch.int32, device=device)
    with pytest.raises(weft.LaunchError, match="launch failure"):
        module.stop[1, 1](n)
    with pytest.raises(TypeError, match=r"parameter 1 \(int \*\)"):
        module.stop[1, 1](0)
    module.divide[1, 1](n)
    assert n[1:].tolist() == [0, 0]
