"""With `WEFT_BACKEND=opencl`, launches work on copies of the host's arrays."""

from conftest import run_python

SCRIPT = """
import array, weft
module = weft.compile('''
    struct Span { int *data; int count; };
    __device__ int unreachable;
    __global__ void add(Span to, const int *from) {
      if (threadIdx.x < to.count) to.data[threadIdx.x] += from ? from[0] : 100;
    }''')
data = memoryview(array.array("i", range(8)))
module.add[1, 32]((data[1:3], 2), memoryview(array.array("i", [10])).toreadonly())
module.add[1, 32]((data[4:], 2), data[7:])
module.add[1, 32]((data, 1), None)
module.add[1, 32]((data[:0], 0), data)
print(*data)
try:
    module.variable("unreachable", "cpu")
except weft.LaunchError as error:
    print(error)
"""


def test_results_come_back_from_slices_overlaps_and_fields():
    *log, results, refusal = run_python(SCRIPT, WEFT_BACKEND="opencl", WEFT_LOG="1").splitlines()
    assert any("add(Span, int const*) for opencl" in line for line in log)
    assert results == "100 11 12 3 11 12 6 7"
    assert refusal.endswith("cannot reach the variables of an OpenCL device")
