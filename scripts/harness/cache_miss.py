"""Measures what `weft compile` adds to a kernel's first launch. Triton's own time is left out."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from statistics import median

from .bench_table import markdown
from .kernels import Kernel, compile_kernel, extract_kernels
from .process import StepError, in_parallel
from .programs import Program, read_unsupported
from .workspace import Workspace

# What the runtime asks for on each back end.
EMIT_BY_TARGET = {"cuda:90": "ttir", "cpu": "so"}


def measure_cache_misses(workspace: Workspace, programs: Sequence[Program], output: Path) -> int:
    unsupported = read_unsupported(workspace.root)
    supported = [program for program in programs if program.name not in unsupported]
    found = in_parallel(lambda p: extract_kernels(workspace, p), supported, workspace.jobs)
    kernels = list(chain.from_iterable(found))
    if not kernels:
        raise StepError("these programs have no kernels")
    table = markdown(
        ["Target", "Kernels", "Median, s", "Worst, s", "Median, MiB", "Worst, MiB"],
        [_measure(workspace, kernels, target) for target in EMIT_BY_TARGET],
    )
    print(table)
    output.mkdir(parents=True, exist_ok=True)
    (output / "cache-miss.md").write_text(table)
    return 0


def _measure(workspace: Workspace, kernels: Sequence[Kernel], target: str) -> list[str]:
    seconds, mebibytes = [], []
    for kernel in kernels:
        output = kernel.output("timed", EMIT_BY_TARGET[target])
        finished = compile_kernel(workspace, kernel, target, kernel.specialised_flags(), output)
        seconds.append(finished.seconds)
        mebibytes.append(finished.peak_memory_mib)

    def summary(values: list[float], digits: int) -> list[str]:
        worst = kernels[values.index(max(values))]
        where = f"{worst.module.parent.name}: {worst.name}"
        return [f"{median(values):.{digits}f}", f"{max(values):.{digits}f} ({where})"]

    return [target, str(len(kernels)), *summary(seconds, 2), *summary(mebibytes, 0)]
