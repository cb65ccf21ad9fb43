"""Weft and its peers: how each gets a version of a benchmark that can be timed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .conformance import WEFT_CONFIGURATIONS
from .programs import PEERS_FOLDER, Program
from .workspace import Compiler, Workspace, find_compiler

SCRIPT_PEERS = ["opencl", "openblas", "pytorch"]
PEERS = ["nvcc", "openmp", "cublas", "plain", "fast-order", "one-thread", "opencl-plain"]
PEERS += SCRIPT_PEERS
DEFAULT_PEERS = ["nvcc", "openmp", "cublas", "plain"]

# PyTorch allocates its results. This has it reuse huge pages, as the benchmarks do.
REUSE_MEMORY = {
    "GLIBC_TUNABLES": "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0x100000000"
    ":glibc.malloc.hugetlb=1"
}

Command = list[str | Path]


@dataclass(frozen=True)
class Contender:
    name: str
    # Builds its version of a benchmark, if it has one.
    prepare: Callable[[Program], Command | None]
    variables: Mapping[str, str] = field(default_factory=dict)


def short_name(benchmark: Program) -> str:
    return benchmark.name.removeprefix("benchmarks/")


def find_contenders(
    workspace: Workspace, size: str, configuration: str, peers: Sequence[str], python: Path
) -> list[Contender]:
    """Lists Weft, and then those of `peers` that can run at this size on this machine."""
    backend = WEFT_CONFIGURATIONS[configuration]
    folder = workspace.root / PEERS_FOLDER
    weftcc = workspace.weftcc()

    def weft(name: str, variables: Mapping[str, str], compiler: Compiler = weftcc) -> Contender:
        def prepare(benchmark: Program) -> Command:
            command: Command = [workspace.build(compiler, benchmark), size]
            # Triton takes seconds to start. Kernels are specialised on their arguments, so only
            # a run at the same size fills the cache.
            if size == "gpu":
                workspace.run(command, variables)
            return command

        return Contender(name, prepare, variables)

    def with_own_programs(compiler: Compiler) -> Contender:
        """Their folder is laid out like `benchmarks`."""

        def prepare(benchmark: Program) -> Command | None:
            for source in (folder / compiler.label).glob(short_name(benchmark) + ".*"):
                return [workspace.build(compiler, Program(benchmark.name, source)), size]
            return None

        return Contender(compiler.label, prepare)

    def script(name: str) -> Contender:
        command: Command = [python, folder / f"{name}_peer.py"]
        offered = workspace.run(command, {}).stdout.split()
        return Contender(
            name,
            lambda b: [*command, short_name(b)] if short_name(b) in offered else None,
            REUSE_MEMORY,
        )

    found = [
        weft("plain", {**backend, "WEFT_OPT": "0"}),
        weft("fast-order", backend, workspace.weftcc("fast-order", ["--fp-order=fast"])),
        weft("opencl-plain", WEFT_CONFIGURATIONS["opencl-plain"]),
    ]
    if size == "gpu":
        if nvcc := workspace.nvcc():
            found.append(Contender("nvcc", lambda b: [workspace.build(nvcc, b), size]))
        if cublas := workspace.nvcc("cublas", ["-lcublas"]):
            found.append(with_own_programs(cublas))
    else:
        found.append(weft("one-thread", {**backend, "WEFT_NUM_THREADS": "1"}))
        found += [script(name) for name in SCRIPT_PEERS if name in peers]
        if openmp := find_compiler("openmp", "g++", ["-O3", "-march=native", "-fopenmp"]):
            found.append(with_own_programs(openmp))
    chosen = [contender for peer in peers for contender in found if contender.name == peer]
    return [weft("weft", backend), *chosen]
