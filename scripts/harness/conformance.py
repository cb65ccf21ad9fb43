"""Runs the self-checking programs, and the benchmarks at test size, in each configuration."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from .process import StepError, in_parallel
from .programs import Program, expect_ok, read_measurement, read_unsupported
from .tally import Verdict, excuse_refusal, expect_failure, judge, report
from .workspace import Compiler, Workspace

# The environment in which a program built by weftcc runs.
WEFT_CONFIGURATIONS = {
    "cpu": {"WEFT_BACKEND": "cpu"},
    "cpu-plain": {"WEFT_BACKEND": "cpu", "WEFT_OPT": "0"},
    "cpu-check": {"WEFT_BACKEND": "cpu", "WEFT_CHECK": "1"},
    "cpu-portable": {"WEFT_BACKEND": "cpu", "WEFT_TARGET": "portable"},
    "triton": {"WEFT_BACKEND": "triton"},
    "triton-plain": {"WEFT_BACKEND": "triton", "WEFT_OPT": "0"},
    "triton-portable": {"WEFT_BACKEND": "triton", "WEFT_TARGET": "portable"},
    "triton-py": {"WEFT_BACKEND": "triton", "WEFT_EMIT": "triton-py"},
    "opencl": {"WEFT_BACKEND": "opencl"},
    "opencl-svm": {"WEFT_BACKEND": "opencl", "WEFT_OPENCL_SVM": "1"},
    "opencl-buffers": {"WEFT_BACKEND": "opencl", "WEFT_OPENCL_SVM": "0"},
    "opencl-plain": {"WEFT_BACKEND": "opencl", "WEFT_OPT": "0"},
    "sass": {"WEFT_BACKEND": "sass"},
    "sass-safe": {"WEFT_BACKEND": "sass", "WEFT_SASS_SCHEDULE": "safe"},
    "sass-plain": {"WEFT_BACKEND": "sass", "WEFT_OPT": "0"},
}


def _emulator(architecture: str, processor: str) -> list[str]:
    return [f"qemu-{architecture}", "-L", f"/usr/{architecture}-linux-gnu", "-cpu", processor]


# The target for which a program is built ahead of time, and the command that then runs it.
TARGET_CONFIGURATIONS = {
    "x86_64": ("x86_64", []),
    "aarch64": ("aarch64", _emulator("aarch64", "cortex-a53")),
    **{
        f"riscv64-{bits}": (
            "riscv64",
            _emulator("riscv64", f"rv64,v=true,vlen={bits},vext_spec=v1.0"),
        )
        for bits in [128, 256, 1024]
    },
}
CONFIGURATIONS = [*WEFT_CONFIGURATIONS, *TARGET_CONFIGURATIONS, "cpu-sanitize", "nvcc"]


def check_conformance(
    workspace: Workspace, programs: Sequence[Program], configurations: Sequence[str]
) -> int:
    unsupported = read_unsupported(workspace.root)
    by_target: dict[str, list[str]] = {}
    for name in configurations:
        if name not in ("cpu-sanitize", "nvcc"):
            by_target.setdefault(TARGET_CONFIGURATIONS.get(name, ("", []))[0], []).append(name)
    builds = [
        (workspace.weftcc(target, ["--target", target]) if target else workspace.weftcc(), names)
        for target, names in by_target.items()
    ]
    if "cpu-sanitize" in configurations:
        builds.append((workspace.weftcc("sanitized", ["--sanitize"]), ["cpu-sanitize"]))
    nvcc = None
    if "nvcc" in configurations:
        nvcc = workspace.nvcc()
        if nvcc is None:
            raise StepError("nvcc is not on the PATH")

    def check(program: Program) -> list[Verdict]:
        verdicts = []
        for weftcc, names in builds:
            verdicts += _build_and_run(workspace, weftcc, program, names)
        verdicts = [excuse_refusal(program, verdict) for verdict in verdicts]
        if program.name in unsupported:
            verdicts = [expect_failure(v, unsupported[program.name]) for v in verdicts]
        if nvcc:
            verdicts += _build_and_run(workspace, nvcc, program, ["nvcc"])
        return verdicts

    return report(chain.from_iterable(in_parallel(check, programs, workspace.jobs)))


def _build_and_run(
    workspace: Workspace, compiler: Compiler, program: Program, configurations: Sequence[str]
) -> list[Verdict]:
    try:
        executable = workspace.build(compiler, program)
    except StepError as error:
        return [Verdict(f"{program.name} [build]", "failed", str(error))]
    return [
        judge(f"{program.name} [{name}]", partial(_run, workspace, program, executable, name))
        for name in configurations
    ]


def _run(workspace: Workspace, program: Program, executable: Path, configuration: str) -> None:
    variables = WEFT_CONFIGURATIONS.get(configuration, {})
    _, emulator = TARGET_CONFIGURATIONS.get(configuration, ("", []))
    if program.is_benchmark:
        read_measurement(workspace.run([*emulator, executable, "test"], variables))
    else:
        expect_ok(workspace.run([*emulator, executable], variables))
