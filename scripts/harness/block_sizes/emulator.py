"""Runs a compiled kernel under QEMU as a RISC-V core, checks its result and models its time."""

import os
import tempfile
from pathlib import Path

import numpy as np
from weft.triton_cpu import CompiledKernel

from benchmarks.triton_kernels.case import Case

from ..process import run
from .pipeline_model import TIMEOUT_SECONDS, Modelled, model_run

# The VLEN of each core for which LLVM has a model of the vector unit.
CORES = {"spacemit-x60": 256, "sifive-x280": 512, "sifive-p670": 128}
# QEMU 7 lacks these extensions.
FLAGS = ["--cpu-features=-zicond,-zvbb,-zvkb,-zfa,-zcb"]


class Emulator:
    def __init__(self, work: Path):
        work.mkdir(parents=True, exist_ok=True)
        self._work = work.resolve()
        here = Path(__file__).parent
        for command in [
            ["clang-22", "-shared", "-fPIC", here / "count_blocks.c", "-o", work / "count.so"],
            ["riscv64-linux-gnu-gcc", here / "run_kernel.c", "-o", work / "run_kernel"],
        ]:
            run([*map(str, command), "-O2"], os.environ, TIMEOUT_SECONDS)

    def measure(self, case: Case, kernel: CompiledKernel, core: str) -> Modelled:
        arrays = {a.ctypes.data: a for a in case.arguments if isinstance(a, np.ndarray)}
        with tempfile.TemporaryDirectory(dir=self._work) as name:
            folder = Path(name)
            (folder / "kernel.so").write_bytes(kernel.code)
            arguments = []
            for kind, word in zip(kernel.types, kernel.words, strict=True):
                arguments.append(str(folder / str(word) if kind[0] == "*" else word))
                if kind[0] == "*":
                    arrays[word].tofile(arguments[-1])
            # QEMU would take a comma in the path for the start of an option.
            plugin = str(self._work / "count.so").replace(",", ",,")
            command = ["qemu-riscv64", "-L", "/usr/riscv64-linux-gnu", "-plugin", f"file={plugin}"]
            command += ["-cpu", f"rv64,v=true,vlen={CORES[core]},vext_spec=v1.0"]
            command += [str(self._work / "run_kernel"), str(folder / "kernel.so")]
            counts = run(
                [*command, *map(str, kernel.grid), *arguments], os.environ, TIMEOUT_SECONDS
            )
            output = np.fromfile(folder / str(case.output.ctypes.data), case.output.dtype)
            case.check(output.reshape(case.output.shape))
            return model_run(counts.stdout, core, folder)
