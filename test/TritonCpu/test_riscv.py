"""The benchmarks are right on RISC-V, and the sweep judges a choice there."""

import json
import re

import pytest
from weft.triton_cpu import _native, jit

from benchmarks.triton_kernels import CASES
from scripts.harness.__main__ import main
from scripts.harness.block_sizes.emulator import CORES, FLAGS, Emulator


@pytest.fixture(scope="module")
def emulator(tmp_path_factory):
    return Emulator(tmp_path_factory.mktemp("emulator"))


@pytest.mark.parametrize(("name", "core"), list(zip(CASES, 3 * list(CORES), strict=False)))
def test_kernel_is_right_under_qemu(name, core, emulator):
    case = CASES[name]("test")
    kernel = jit(case.kernel, target=f"riscv64:{core}", flags=FLAGS)
    modelled = emulator.measure(case, kernel.compile(case.grid, *case.arguments), core)
    # Each element takes some work, and none of these cores starts more than four instructions.
    assert case.output.size / 64 < modelled.instructions < 4 * modelled.cycles


def test_the_choice_is_near_the_best_of_a_sweep(tmp_path):
    assert (
        main(["block-sizes", "layer_norm", "--work", str(tmp_path), "--output", str(tmp_path)]) == 0
    )
    (sweep,) = json.loads((tmp_path / "block-sizes.json").read_text())["sweeps"]
    cycles = [point["figures"]["cycles"] for point in sweep["points"]]
    assert max(cycles) > 2 * sweep["chosen"]["figures"]["cycles"]


# From 512 lanes on, a partial tile has one more version, for its full strips.
@pytest.mark.parametrize(
    ("name", "small", "large"),
    [("vector_add", 1024, 1 << 20), ("matmul", 256, 1024), ("attention", 256, 1024)],
)
def test_code_does_not_grow_with_the_block_size(name, small, large):
    case = CASES[name]("test")

    def count_instructions(size):
        sizes = dict.fromkeys(case.gpu_sizes, size)
        ttir = jit(case.kernel).compile(case.grid, *case.arguments, **sizes).ttir
        code = _native.run_weft("compile", "kernel.ttir", ttir, ["--emit", "cpu-llvm"])
        return len(re.findall(rb"^  ", code, re.MULTILINE))

    assert count_instructions(large) < 1.25 * count_instructions(small)
