"""Measures every block size of each kernel, and places Weft's choice and a GPU's among them."""

import dataclasses
import itertools
import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from weft.triton_cpu import CompiledKernel, jit
from weft.triton_cpu._native import LoadedKernel

from benchmarks.triton_kernels import CASES
from benchmarks.triton_kernels.case import Case

from ..process import StepError, in_parallel
from .emulator import CORES, FLAGS, Emulator

HOST = "host"
MOST_LOSS = 1.1
# The sizes take turns, so that a busy spell of the machine does not count against one of them.
ROUNDS, RUNS_IN_ROUND = 5, 3

Sizes = Mapping[str, int]
# The first figure is the one to judge by.
Figures = dict[str, float]


def list_sizes(case: Case, chosen: Sizes) -> list[Sizes]:
    axes = [
        [1 << bit for bit in range(least.bit_length() - 1, most.bit_length())]
        for least, most in case.ranges.values()
    ]
    swept: list[Sizes] = [dict(zip(case.ranges, p, strict=True)) for p in itertools.product(*axes)]
    for extra in chosen, case.gpu_sizes:
        if extra not in swept:
            swept.append(extra)
    return swept


def time_on_host(case: Case, kernels: Sequence[CompiledKernel]) -> list[Figures]:
    loaded = [LoadedKernel("", kernel.code) for kernel in kernels]
    for code, kernel in zip(loaded, kernels, strict=True):
        case.output.fill(np.nan)
        code.run(kernel.words, kernel.grid)
        case.check(case.output)
    least = [float("inf")] * len(kernels)
    for _, number, _ in itertools.product(range(ROUNDS), range(len(least)), range(RUNS_IN_ROUND)):
        start = time.perf_counter()
        loaded[number].run(kernels[number].words, kernels[number].grid)
        least[number] = min(least[number], time.perf_counter() - start)
    return [{"microseconds": 1e6 * seconds} for seconds in least]


def sweep(name: str, core: str, work: Path, jobs: int) -> dict[str, Any]:
    case = CASES[name]("timed" if core == HOST else "emulated")
    kernel = (
        jit(case.kernel)
        if core == HOST
        else jit(case.kernel, target=f"riscv64:{core}", flags=FLAGS)
    )
    chosen = kernel.compile(case.grid, *case.arguments).sizes
    sizes = list_sizes(case, chosen)
    built = [kernel.compile(case.grid, *case.arguments, **some) for some in sizes]
    if core == HOST:
        figures = time_on_host(case, built)
    else:
        emulator = Emulator(work)
        runs = in_parallel(lambda code: emulator.measure(case, code, core), built, jobs)
        figures = [dataclasses.asdict(modelled) for modelled in runs]
    points = [{"sizes": some, "figures": own} for some, own in zip(sizes, figures, strict=True)]
    return {
        "kernel": name,
        "core": core,
        "chosen": points[sizes.index(chosen)],
        "gpu": points[sizes.index(case.gpu_sizes)],
        "best": min(points, key=cost),
        "points": points,
    }


def cost(point: Mapping[str, Any]) -> float:
    return float(next(iter(point["figures"].values())))


def format_row(result: Mapping[str, Any]) -> str:
    chosen, best, gpu = result["chosen"], result["best"], result["gpu"]
    cells = [result["kernel"], result["core"], len(result["points"])]
    cells += ["x".join(map(str, point["sizes"].values())) for point in (chosen, best, gpu)]
    cells += [f"{cost(chosen) / cost(best):.2f}", f"{cost(gpu) / cost(chosen):.2f}"]
    cells += ["; ".join(f"{value:,.0f} {name}" for name, value in chosen["figures"].items())]
    return "| " + " | ".join(map(str, cells)) + " |"


def sweep_block_sizes(
    filters: Sequence[str], cores: Sequence[str], work: Path, output: Path, jobs: int
) -> int:
    """Returns the exit status: 1 if a choice for a modelled core is too far from the best."""
    for text in filters:
        if not any(text in name for name in CASES):
            raise StepError(f"no kernel's name contains '{text}'")
    for core in cores:
        if core not in [HOST, *CORES]:
            raise StepError(f"'{core}' is not one of {', '.join([HOST, *CORES])}")
    names = [name for name in CASES if not filters or any(text in name for text in filters)]
    print(
        "| Kernel | Core | Sizes | Chosen | Best | GPU | Chosen / best | GPU / chosen | Figures |"
    )
    print("| --- " * 9 + "|")
    output.mkdir(parents=True, exist_ok=True)
    results = []
    for core, name in itertools.product(cores, names):
        results.append(sweep(name, core, work, jobs))
        print(format_row(results[-1]), flush=True)
        report = json.dumps({"version": 1, "sweeps": results})
        (output / "block-sizes.json").write_text(report + "\n")
    modelled = [result for result in results if result["core"] != HOST]
    return int(any(cost(r["chosen"]) > MOST_LOSS * cost(r["best"]) for r in modelled))
