"""Two GPUs, played by the runtime's mock driver, which records launches and runs nothing."""

from pathlib import Path

from conftest import run_python

MOCK = Path(__file__).parents[2] / "build/test/Runtime/mock"

PRELUDE = """
import array, ctypes, weft
module = weft.compile("__device__ int on_gpu[4]; __global__ void mark(int *x) { *x = 1; }")
gpus = [module.variable("on_gpu", f"cuda:{index}") for index in range(2)]
"""


def run(script, **settings):
    settings |= {"LD_LIBRARY_PATH": str(MOCK), "MOCK_DRIVER_LOG": "1", "WEFT_BACKEND": "sass"}
    return run_python(PRELUDE + script, **settings)


def test_launch_follows_its_array_and_leaves_the_current_gpu_alone():
    output = run("""
module.mark[1, 7](gpus[1])
current = ctypes.c_int()
ctypes.CDLL("libcuda.so.1").cuCtxGetDevice(ctypes.byref(current))
on_cpu = array.array("i", [0])
module.mark[1, 7](on_cpu)
print(current.value, on_cpu[0])
""")
    assert output == "mock: launch on GPU 1 with 7 threads\n0 1\n"


def test_compile_error_at_a_launch_raises_each_time_with_the_compilers_words():
    script = """
for _ in range(2):
    try:
        module.mark[1, 1](gpus[0])
    except weft.CompileError as error:
        print(str(error).splitlines()[0])
"""
    first, second = run(script, WEFT_SASS_SCHEDULE="fastest").splitlines()
    assert first == second
    assert first.startswith("mark: unknown value 'fastest' for '--schedule'")
