"""What a launch takes, and how it fails."""

import os

import numpy as np
import pytest
import triton
import triton.language as tl
from weft.triton_cpu import CompileError, LaunchError, _native, jit


@triton.jit
def gather_arguments(out, pair, small, large, real: tl.float64, flag, absent):
    values, one = pair
    tl.store(out, tl.load(values + one))
    tl.store(out + 1, small)
    tl.store(out + 2, large)
    tl.store(out + 3, real)
    tl.store(out + 4, flag)
    tl.store(out + 5, absent is None)


def test_every_kind_of_argument_arrives():
    out = np.zeros(6)
    pair = (np.array([3, 0.5], np.float16), 1)
    jit(gather_arguments)[(1,)](out, pair, np.int32(-7), 2**40, 0.1, True, None, num_warps=8)
    assert list(out) == [0.5, -7, 2**40, 0.1, 1, 1]


@triton.jit
def count(out, step):
    at = (tl.program_id(2) * tl.num_programs(1) + tl.program_id(1)) * tl.num_programs(0)
    tl.atomic_add(out + (at + tl.program_id(0)).to(tl.int64) * step, 1)


COUNT = jit(count)


@pytest.mark.parametrize("grid", [(0,), (1,), (1000, 7), (5, 4, 3)])
def test_each_program_runs_once(grid):
    out = np.zeros(7001, np.int32)
    COUNT[grid](out, 1)
    np.testing.assert_array_equal(out, np.arange(7001) < np.prod(grid))


def test_a_bad_access_raises_and_later_launches_work():
    out = np.zeros(2, np.int32)
    with pytest.raises(LaunchError, match="not mapped"):
        COUNT[(2,)](out, 2**45)
    COUNT[(2,)](out, 1)
    assert out[1] == 1


def test_a_forked_child_can_launch():
    out = np.zeros(5000, np.int32)
    COUNT[(5000,)](out, 1)
    if (child := os.fork()) == 0:
        try:
            COUNT[(5000,)](out, 1)
        finally:
            os._exit(int((out != 2).any()))
    assert os.waitpid(child, 0)[1] == 0


def test_a_second_kernel_object_finds_the_code_in_the_cache(monkeypatch):
    out = np.zeros(1, np.int32)
    COUNT[(1,)](out, 1)
    monkeypatch.delattr(_native, "run_weft")
    jit(count)[(1,)](out, 1)
    assert out[0] == 2


OUT = np.zeros(1, np.int32)


@pytest.mark.parametrize(
    ("launch", "error", "text"),
    [
        (lambda: jit(print), TypeError, "expected a @triton.jit function"),
        (lambda: COUNT[(1,)](OUT), TypeError, r"count\(\) missing .* 'step'"),
        (lambda: COUNT[(1,)](OUT, 1, 2), TypeError, "takes 2 arguments"),
        (lambda: COUNT[(1,)](OUT, 1, out=OUT), TypeError, "two values for 'out'"),
        (lambda: COUNT[(1,)](OUT, 1, stpe=1), KeyError, "stpe"),
        (lambda: COUNT[(1,)](OUT.astype(">i4"), 1), TypeError, "byte order"),
        (lambda: COUNT[(-1,)](OUT, 1), ValueError, "a grid is one to three sizes"),
        (lambda: COUNT[(1, 1, 1, 1)](OUT, 1), ValueError, "a grid is one to three sizes"),
        (lambda: jit(count, target="riscv64")[(1,)](OUT, 1), LaunchError, "use compile"),
        (lambda: jit(count, flags=["--vlen", "3"])[(1,)](OUT, 1), CompileError, "power of two"),
    ],
)
def test_misuse_is_named(launch, error, text):
    with pytest.raises(error, match=text):
        launch()
    assert OUT[0] == 0
