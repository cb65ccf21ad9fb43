"""What the sanitizer and the checking mode find is an exception, and the process goes on."""

import numpy as np
import pytest
import torch
import weft
from conftest import needs_gpu, run_python

SOURCE = """
__global__ void fill(float *out, int first) { out[first + (int)threadIdx.x] = 1; }
__global__ void reverse(int *data, bool waits) {
  __shared__ int row[64];
  row[threadIdx.x] = data[threadIdx.x];
  if (waits) __syncthreads();
  data[threadIdx.x] = row[63 - threadIdx.x];
}
__global__ void speak(int *out) { printf("before\\n"); out[1] = 0; }"""


@pytest.fixture(scope="module")
def sanitized(private_cache):
    return weft.compile(SOURCE, sanitize=True)


@pytest.mark.parametrize(("first", "where"), [(1, "0 bytes past the end"), (-2, "8 bytes before")])
def test_access_outside_an_array_is_not_made(sanitized, first, where):
    whole = np.zeros(16, np.float32)
    message = rf"(?s):2:.*out-of-bounds write.*{where} (of )?array 'out' of 32 bytes"
    with pytest.raises(weft.LaunchError, match=message):
        sanitized.fill[100, 8](whole[4:12], first)
    sanitized.fill[100, 8](whole[4:12], 0)
    assert whole.tolist() == [0] * 4 + [1] * 8 + [0] * 4


def test_null_pointer_is_told_from_an_overrun(sanitized):
    with pytest.raises(weft.LaunchError, match="comes from a null pointer"):
        sanitized.fill[1, 8](None, 0)


def test_output_before_a_finding_is_not_left_for_the_next_launch(sanitized, capfd):
    with pytest.raises(weft.LaunchError, match="out-of-bounds"):
        sanitized.speak[1, 1](np.zeros(1, np.int32))
    assert capfd.readouterr().out == "before\n"


def test_race_fails_each_launch_that_has_it(sanitized):
    for _ in range(2):
        with pytest.raises(weft.LaunchError, match=r"data race.* 'row'"):
            sanitized.reverse[1, 64](np.zeros(64, np.int32), False)
        with pytest.raises(weft.LaunchError, match="out-of-bounds read"):
            sanitized.reverse[1, 64](np.zeros(60, np.int32), True)
        data = np.arange(64, dtype=np.int32)
        sanitized.reverse[1, 64](data, True)
        assert data.tolist() == list(range(63, -1, -1))


@needs_gpu
def test_sanitized_kernel_does_not_run_unchecked_on_a_gpu(sanitized):
    with pytest.raises(ValueError, match="only on the CPU"):
        sanitized.fill[1, 8](torch.zeros(8, device="cuda"), 0)


def test_finding_of_the_checking_mode_raises():
    script = """
import array, weft
source = "__global__ void move(int *data, int *to) { to[threadIdx.x] = data[63 - threadIdx.x]; }"
move, data = weft.compile(source).move[1, 64], array.array("i", range(64))
try:
    move(data, data)
except weft.LaunchError as error:
    print(error)
move(array.array("i", range(64)), data)
print(data[0])
"""
    first, *_, last = run_python(script, WEFT_CHECK="1").splitlines()
    assert first.startswith("move: ") and "error: missing barrier" in first
    assert last == "63"
