"""Checks with Clang that what Weft emits for OpenCL is OpenCL C 1.2. It needs no device."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from .kernels import Kernel, compile_kernel, extract_kernels
from .process import StepError, in_parallel
from .programs import Program
from .tally import Verdict, judge, report
from .workspace import Workspace

CLANG = ["clang-22", "-cl-std=CL1.2", "-fsyntax-only", "-w"]
# Clang reads inline PTX only for NVIDIA's target, and does not know that it has 64-bit atomics.
FOR_NVIDIA = ["--target=nvptx64-nvidia-nvcl", "-nogpulib", "-Xclang", "-cl-ext=+all"]
# Each variant's target, and whether it assumes what the runtime does at a typical launch.
VARIANTS = {
    "portable": ("opencl", False),
    "buffers": ("opencl:images,windows=8", True),
    "nvidia": ("opencl:images,ptx=90,local=49152", True),
}


def check_opencl(workspace: Workspace, programs: Sequence[Program]) -> int:
    """Also checks the files that earlier runs on OpenCL have left in the kernel cache."""

    def check(program: Program) -> Verdict:
        try:
            files = _translate(workspace, extract_kernels(workspace, program))
        except StepError as error:
            return Verdict(f"{program.name} [translation]", "failed", str(error))
        if not files:
            return Verdict(program.name, "skipped", "has no kernels")
        return judge(program.name, partial(_compile, workspace, files))

    def check_cached(file: Path) -> Verdict:
        return judge(str(file), partial(_compile, workspace, [file]))

    cached = sorted((workspace.work / "kernel-cache").glob("*/*.cl"))
    return report(
        chain(
            in_parallel(check, programs, workspace.jobs),
            in_parallel(check_cached, cached, workspace.jobs),
        )
    )


def _translate(workspace: Workspace, kernels: Sequence[Kernel]) -> list[Path]:
    files = []
    for kernel in kernels:
        for variant, (target, specialised) in VARIANTS.items():
            files.append(kernel.output(f"opencl-{variant}", "cl"))
            flags = kernel.specialised_flags() if specialised else []
            compile_kernel(workspace, kernel, target, flags, files[-1])
    return files


def _compile(workspace: Workspace, files: Sequence[Path]) -> None:
    for file in files:
        has_ptx = "ptx=" in file.read_text(errors="replace")
        workspace.run([*CLANG, *(FOR_NVIDIA if has_ptx else []), file], {})
