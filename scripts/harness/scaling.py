"""Measures how the compiler's time and memory grow with a kernel's size.

Each shape repeats one kind of statement. Times are the processor's, so a busy machine matters
little.
"""

from collections.abc import Sequence
from pathlib import Path

from .bench_table import markdown
from .process import Finished
from .workspace import Workspace

GROWTH = 10
# In each, {i} is the statement's number.
SHAPES = {
    "arithmetic": "x = x * y + {i}.5f; y = fmaxf(y - x, {i}.25f);",
    "accesses": "x += in[t + {i} * n]; out[t + {i} * n] = x;",
    "branches": "if (x > {i}.5f) x = in[t + {i}]; else out[t] = y += x;",
    "loops": "for (int k = {i}; k < n; ++k) x += in[t + k * n] * y;",
    "barriers": "s[t % 256] = x; __syncthreads(); x += s[(t + {i}) % 256]; __syncthreads();",
    "shuffles": "x += __shfl_xor_sync(~0u, x * y, {i} % 31 + 1);",
    "calls": "x = step(x, in[t + {i}]);",
}
PROGRAM = """
__device__ float step(float x, float y) {{ return x > y ? expf(x - y) : x * y; }}
__global__ void grown(const float *in, float *out, int n) {{
  __shared__ float s[256];
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[t], y = in[t + n];
{statements}
  out[t] = x + y;
}}
"""
ASSUMPTIONS = ["--block=256", "--align=16", "--no-alias", "--small-grid"]
OUTPUTS = ["ttir", "so", "opencl", "cubin"]


def measure_scaling(workspace: Workspace, shapes: Sequence[str], size: int, output: Path) -> int:
    rows = []
    for shape in shapes:
        small, large = (_compile(workspace, shape, count) for count in (size, GROWTH * size))
        rows.append([shape, *map(_compare, small, large)])
    table = markdown(["Shape", "module", *OUTPUTS], rows)
    print(f"{GROWTH * size} statements, and the growth from {size}:\n\n{table}")
    output.mkdir(parents=True, exist_ok=True)
    (output / "scaling.md").write_text(table)
    return 0


def _compare(small: Finished, large: Finished) -> str:
    time_growth = large.processor_seconds / small.processor_seconds
    memory_growth = large.peak_memory_mib / small.peak_memory_mib
    return (
        f"{large.processor_seconds:.2f} s ({time_growth:.1f}x), "
        f"{large.peak_memory_mib:.0f} MiB ({memory_growth:.1f}x)"
    )


def _compile(workspace: Workspace, shape: str, count: int) -> list[Finished]:
    """Builds the module as weftcc would, and then each output as a launch would."""
    source = workspace.work / "scaling" / f"{shape}-{count}.cu"
    source.parent.mkdir(parents=True, exist_ok=True)
    statements = "\n".join(f"  {SHAPES[shape].format(i=i)}" for i in range(count))
    source.write_text(PROGRAM.format(statements=statements))
    module = source.with_suffix(".weftmod")
    weft: list[str | Path] = [workspace.weft, "compile"]
    steps = [workspace.run([*weft, source, "--emit=module", "-o", module], {})]
    for emit in OUTPUTS:
        flags = ["--kernel=grown", f"--emit={emit}", *ASSUMPTIONS]
        steps.append(workspace.run([*weft, module, *flags, "-o", f"{module}.{emit}"], {}))
    return steps
