"""Times each benchmark under Weft and under the peers that this machine has.

Builds and kernel compilations run in parallel; timed runs go one at a time.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from .bench_chart import draw_chart
from .bench_table import Results, format_tables
from .conformance import WEFT_CONFIGURATIONS
from .process import StepError, in_parallel
from .programs import PEERS_FOLDER, Program, read_measurement
from .tally import excerpt
from .workspace import Compiler, Workspace, find_compiler

PEERS = ["nvcc", "openmp", "cublas", "plain", "fast-order"]
DEFAULT_PEERS = ["nvcc", "openmp", "cublas", "plain"]
# The back end that runs each size, unless another is asked for.
USUAL_CONFIGURATIONS = {"gpu": "triton", "cpu": "cpu"}


@dataclass(frozen=True)
class Contender:
    name: str
    compiler: Compiler
    # Set only for Weft's own programs, which compile their kernels as they run.
    variables: Mapping[str, str] = field(default_factory=dict)
    # The folder of a peer that has programs of its own, laid out like `benchmarks`.
    sources: Path | None = None

    def version_of(self, benchmark: Program) -> Program | None:
        if self.sources is None:
            return benchmark
        matches = self.sources.glob(short_name(benchmark) + ".*")
        return next((Program(benchmark.name, source) for source in matches), None)


@dataclass(frozen=True)
class Entry:
    """One contender's version of one benchmark."""

    benchmark: str
    contender: Contender
    executable: Path


def short_name(benchmark: Program) -> str:
    return benchmark.name.removeprefix("benchmarks/")


def find_contenders(
    workspace: Workspace, size: str, configuration: str, peers: Sequence[str]
) -> list[Contender]:
    """Lists Weft, and then those of `peers` that can run at this size on this machine."""
    backend = WEFT_CONFIGURATIONS[configuration]
    sources = workspace.root / PEERS_FOLDER
    weftcc = workspace.weftcc()
    found = [
        Contender("plain", weftcc, {**backend, "WEFT_OPT": "0"}),
        Contender("fast-order", workspace.weftcc("fast-order", ["--fp-order=fast"]), backend),
    ]
    if size == "gpu":
        if nvcc := workspace.nvcc():
            found.append(Contender("nvcc", nvcc))
        if cublas := workspace.nvcc("cublas", ["-lcublas"]):
            found.append(Contender("cublas", cublas, sources=sources / "cublas"))
    elif openmp := find_compiler("openmp", "g++", ["-O3", "-march=native", "-fopenmp"]):
        found.append(Contender("openmp", openmp, sources=sources / "openmp"))
    chosen = [contender for peer in peers for contender in found if contender.name == peer]
    return [Contender("weft", weftcc, backend), *chosen]


def run_benchmarks(
    workspace: Workspace,
    programs: Sequence[Program],
    size: str,
    configuration: str | None,
    peers: Sequence[str],
    output: Path,
) -> int:
    benchmarks = [program for program in programs if program.is_benchmark]
    if not benchmarks:
        raise StepError("no benchmark matches")
    contenders = find_contenders(
        workspace, size, configuration or USUAL_CONFIGURATIONS[size], peers
    )
    results: Results = {short_name(benchmark): {} for benchmark in benchmarks}

    def fail(benchmark: str, contender: Contender, error: StepError) -> None:
        results[benchmark][contender.name] = None
        print(f"FAILED {benchmark} [{contender.name}]: {excerpt(str(error))}", flush=True)

    def prepare(benchmark: Program) -> list[Entry]:
        entries = []
        for contender in contenders:
            if program := contender.version_of(benchmark):
                try:
                    executable = workspace.build(contender.compiler, program)
                    # Triton takes seconds to start. Kernels are specialised on their arguments,
                    # so only a run at the same size fills the cache.
                    if size == "gpu" and contender.variables:
                        workspace.run([executable, size], contender.variables)
                    entries.append(Entry(short_name(benchmark), contender, executable))
                except StepError as error:
                    fail(short_name(benchmark), contender, error)
        return entries

    entries = list(chain.from_iterable(in_parallel(prepare, benchmarks, workspace.jobs)))
    for entry in entries:
        try:
            finished = workspace.run([entry.executable, size], entry.contender.variables)
            measurement = read_measurement(finished)
        except StepError as error:
            fail(entry.benchmark, entry.contender, error)
            continue
        results[entry.benchmark][entry.contender.name] = measurement
        # A run that is cut short still leaves its figures behind.
        print(f"{entry.benchmark} [{entry.contender.name}] {measurement['ms']} ms", file=sys.stderr)

    compared = [c.name for c in contenders[1:] if any(c.name in row for row in results.values())]
    _write_reports(results, compared, size, output / (configuration or ""))
    return int(any(None in row.values() for row in results.values()))


def _write_reports(results: Results, peers: Sequence[str], size: str, output: Path) -> None:
    tables = format_tables(results, peers)
    print(tables)
    output.mkdir(parents=True, exist_ok=True)
    (output / f"{size}.md").write_text(tables)
    document = {"format_version": 1, "size": size, "benchmarks": results}
    (output / f"{size}.json").write_text(json.dumps(document, indent=2) + "\n")
    # The chart needs a peer that has every benchmark.
    for peer in peers:
        if all(peer in row for row in results.values()):
            (output / f"{size}.svg").write_text(draw_chart(results, peer))
            break
    print(f"Reports are in {output}")
