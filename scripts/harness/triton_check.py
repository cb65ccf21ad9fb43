"""Checks that real Triton compiles every kernel for NVIDIA and AMD. It needs no GPU."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from .kernels import Kernel, compile_kernel, extract_kernels
from .process import StepError, in_parallel, run
from .programs import Program, is_sampled, read_unsupported
from .tally import Verdict, judge, report
from .workspace import Workspace

TARGETS = ["cuda:90", "hip:gfx942"]
COMPILE_SCRIPT = Path(__file__).resolve().parents[1] / "compile_with_triton.py"


def check_triton(
    workspace: Workspace,
    programs: Sequence[Program],
    pythons: Sequence[Path],
    sampled_pythons: Sequence[Path],
) -> int:
    """Each Python has one Triton installed."""
    unsupported = read_unsupported(workspace.root)

    def check(program: Program) -> list[Verdict]:
        chosen = [*pythons, *(sampled_pythons if is_sampled(program) else [])]
        if not chosen:
            return []
        if program.name in unsupported:
            return [Verdict(program.name, "skipped", unsupported[program.name])]
        try:
            files = _lower(workspace, extract_kernels(workspace, program))
        except StepError as error:
            return [Verdict(f"{program.name} [lowering]", "failed", str(error))]
        if not files:
            return [Verdict(program.name, "skipped", "has no kernels")]
        return [
            judge(f"{program.name} [{python}]", partial(_compile, workspace, python, files))
            for python in chosen
        ]

    return report(chain.from_iterable(in_parallel(check, programs, workspace.jobs)))


def _lower(workspace: Workspace, kernels: Sequence[Kernel]) -> list[Path]:
    """Writes each variant of each kernel for each target."""
    files = []
    for kernel in kernels:
        for target in TARGETS:
            for variant, flags in kernel.variants().items():
                files.append(kernel.output(f"{target.partition(':')[0]}-{variant}", "ttir"))
                compile_kernel(workspace, kernel, target, flags, files[-1])
    return files


def _compile(workspace: Workspace, python: Path, files: Sequence[Path]) -> None:
    environment = {**workspace.environment, "PYTHONPATH": str(workspace.prefix / "share/weft")}
    run([python, "-B", COMPILE_SCRIPT, *files], environment, workspace.timeout_seconds * len(files))
