"""Times each benchmark under Weft and under the peers that this machine has.

Builds and kernel compilations run in parallel; timed runs go one at a time.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from .bench_chart import draw_chart
from .bench_table import Results, format_tables
from .contenders import Command, Contender, find_contenders, short_name
from .process import StepError, in_parallel
from .programs import Program, read_measurement
from .tally import excerpt
from .workspace import Workspace

# The back end that runs each size, unless another is asked for.
USUAL_CONFIGURATIONS = {"gpu": "triton", "cpu": "cpu"}


@dataclass(frozen=True)
class Entry:
    """One contender's version of one benchmark."""

    benchmark: str
    contender: Contender
    command: Command


def run_benchmarks(
    workspace: Workspace,
    programs: Sequence[Program],
    size: str,
    configuration: str | None,
    peers: Sequence[str],
    output: Path,
    peer_python: Path = Path(sys.executable),
) -> int:
    benchmarks = [program for program in programs if program.is_benchmark]
    if not benchmarks:
        raise StepError("no benchmark matches")
    contenders = find_contenders(
        workspace, size, configuration or USUAL_CONFIGURATIONS[size], peers, peer_python
    )
    results: Results = {short_name(benchmark): {} for benchmark in benchmarks}

    def fail(benchmark: str, contender: Contender, error: StepError) -> None:
        results[benchmark][contender.name] = None
        print(f"FAILED {benchmark} [{contender.name}]: {excerpt(str(error))}", flush=True)

    def prepare(benchmark: Program) -> list[Entry]:
        entries = []
        for contender in contenders:
            try:
                if command := contender.prepare(benchmark):
                    entries.append(Entry(short_name(benchmark), contender, command))
            except StepError as error:
                fail(short_name(benchmark), contender, error)
        return entries

    entries = list(chain.from_iterable(in_parallel(prepare, benchmarks, workspace.jobs)))
    for entry in entries:
        try:
            measurement = read_measurement(workspace.run(entry.command, entry.contender.variables))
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
