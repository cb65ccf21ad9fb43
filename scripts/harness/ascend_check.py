"""Checks that triton-ascend's compiler turns the portable form of every kernel into linalg.

Its `triton-adapter-opt` needs no NPU. The stages after it need Huawei's toolkit, and are not run.
"""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from .kernels import compile_kernel, extract_kernels
from .process import StepError, in_parallel
from .programs import Program, is_refusal
from .tally import Verdict, excuse_refusal, judge, report
from .workspace import Workspace

# As in triton/backends/ascend/compiler.py. The first passes rewrite the accesses that they cannot
# follow, in ways that touch inactive lanes, so they must leave every mask in place.
REWRITE_ACCESSES = [
    "--discrete-mask-access-conversion",
    "--triton-to-annotation",
    "--triton-to-unstructure",
]
TO_LINALG = [
    "--triton-to-hivm",
    "--triton-to-hfusion",
    "--triton-to-llvm",
    "--bubble-up-operation",
    "--triton-to-linalg=global-kernel=false named-ops=True",
]
MASKED_ACCESS = re.compile(r"tt\.load %[^ ,]+, |tt\.store %[^ ,]+, %[^ ,]+, ")
TRITON_OP = re.compile(r'(= |^ +)"?tt\.\w+', re.MULTILINE)


def check_ascend(workspace: Workspace, programs: Sequence[Program], adapter: Path) -> int:
    def check_file(ttir: Path) -> None:
        rewritten = workspace.run([adapter, ttir, *REWRITE_ACCESSES], {}).stdout
        if len(MASKED_ACCESS.findall(rewritten)) != len(MASKED_ACCESS.findall(ttir.read_text())):
            raise StepError(f"Ascend drops a mask of {ttir}")
        linalg = workspace.run([adapter, ttir, *REWRITE_ACCESSES, *TO_LINALG], {}).stdout
        if TRITON_OP.search(linalg):
            raise StepError(f"Ascend leaves some of Triton's ops in {ttir}")

    def check(program: Program) -> None:
        refusal = None
        for kernel in extract_kernels(workspace, program):
            for variant, flags in kernel.variants().items():
                ttir = kernel.output(f"portable-{variant}", "ttir")
                try:
                    compile_kernel(workspace, kernel, "portable", flags, ttir)
                except StepError as error:
                    if not is_refusal(str(error)):
                        raise
                    refusal = error
                else:
                    check_file(ttir)
        if refusal:
            raise refusal

    def decide(program: Program) -> Verdict:
        return excuse_refusal(program, judge(program.name, partial(check, program)))

    return report(in_parallel(decide, programs, workspace.jobs))
