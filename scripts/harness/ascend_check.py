"""Checks that triton-ascend's compiler turns the portable form of every kernel into linalg.

Its `triton-adapter-opt` needs no NPU. The stages after it need Huawei's toolkit, and are not run.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from .kernels import compile_kernel, extract_kernels
from .process import StepError, in_parallel
from .programs import Program
from .tally import judge, report
from .workspace import Workspace

# As in triton/backends/ascend/compiler.py. The first replaces a mask that it cannot follow by a
# load of all lanes, so it must find nothing to do.
DROP_MASKS = "--discrete-mask-access-conversion"
TO_LINALG = [
    "--triton-to-annotation",
    "--triton-to-unstructure",
    "--triton-to-hivm",
    "--triton-to-hfusion",
    "--triton-to-llvm",
    "--bubble-up-operation",
    "--triton-to-linalg=global-kernel=false named-ops=True",
]


def check_ascend(workspace: Workspace, programs: Sequence[Program], adapter: Path) -> int:
    def count_masks(text: str) -> int:
        accesses = [line for line in text.splitlines() if "tt.load" in line or "tt.store" in line]
        return sum(line.partition(":")[0].count(",") > ("tt.store" in line) for line in accesses)

    def check(program: Program) -> None:
        for kernel in extract_kernels(workspace, program):
            for variant, flags in [("general", []), ("specialised", kernel.specialised_flags())]:
                ttir = kernel.output(f"portable-{variant}", "ttir")
                compile_kernel(workspace, kernel, "portable", flags, ttir)
                cleaned, converted = (
                    workspace.run([adapter, ttir, "--canonicalize", *more], {}).stdout
                    for more in ([], [DROP_MASKS])
                )
                if count_masks(converted) != count_masks(cleaned):
                    raise StepError(f"Ascend drops a mask of {ttir}")
                passes = ["--canonicalize", "--cse", DROP_MASKS, *TO_LINALG]
                if " tt." in workspace.run([adapter, ttir, *passes], {}).stdout.replace("{tt.", "").replace(", tt.", ""):
                    raise StepError(f"Ascend leaves some of Triton's ops in {ttir}")

    return report(
        in_parallel(lambda own: judge(own.name, partial(check, own)), programs, workspace.jobs)
    )
