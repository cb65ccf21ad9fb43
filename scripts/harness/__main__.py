"""The command line."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from .ascend_check import check_ascend
from .bench import run_benchmarks
from .cache_miss import measure_cache_misses
from .conformance import CONFIGURATIONS, WEFT_CONFIGURATIONS, check_conformance
from .contenders import DEFAULT_PEERS, PEERS
from .launchers import check_launchers
from .opencl_check import check_opencl
from .process import StepError
from .programs import SAMPLE_ONE_IN, find_programs, sample
from .sass_check import check_sass
from .sass_latencies import check_latencies
from .scaling import SHAPES, measure_scaling
from .triton_check import check_triton
from .workspace import Workspace, has_gpu

ROOT = Path(__file__).resolve().parents[2]
MAX_DEFAULT_JOBS = 16


def names_from(choices: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = [name for name in dict.fromkeys(text.split(",")) if name]
        for name in names:
            if name not in choices:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(choices)}")
        return names

    return parse


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def make_parser(root: Path) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m scripts.harness")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> Callable[..., object]:
        add = commands.add_parser(
            name,
            help=summary,
            description=summary,
            formatter_class=argparse.ArgumentDefaultsHelpFormatter,
        ).add_argument
        jobs = min(len(os.sched_getaffinity(0)), MAX_DEFAULT_JOBS)
        add("filters", nargs="*", metavar="TEXT", help="keep programs whose path contains any")
        add(
            "--sample",
            action="append",
            default=[],
            metavar="TEXT",
            help=f"keep one in {SAMPLE_ONE_IN} of the programs whose path contains this",
        )
        add("--prefix", type=Path, default=root / "build", help="a build tree or an installation")
        add("--work", type=Path, default=root / "build/harness", help="for all that is written")
        add("-j", "--jobs", type=positive, default=jobs, help="processes at once")
        add("--timeout", type=float, default=120, help="seconds for one run")
        return add

    add = command("conformance", "Run the self-checking programs.")
    add(
        "--config",
        type=names_from(CONFIGURATIONS),
        default="cpu,cpu-plain,cpu-check",
        help=f"any of {','.join(CONFIGURATIONS)}",
    )

    add = command("bench", "Time the benchmarks beside their peers.")
    add("--size", choices=["cpu", "gpu"], default="gpu" if has_gpu() else "cpu", help="and device")
    add("--config", choices=WEFT_CONFIGURATIONS, help="in place of the size's usual back end")
    add(
        "--peers",
        type=names_from(PEERS),
        default=",".join(DEFAULT_PEERS),
        help=f"any of {','.join(PEERS)}; those that this machine lacks are left out",
    )
    add(
        "--peer-python",
        type=Path,
        default=sys.executable,
        help="has the packages of scripts/requirements/peers.txt",
    )
    reports = root / "build/reports"
    add("--output", type=Path, default=reports, help="for Markdown, JSON and SVG")

    add = command("cache-miss", "Measure the time and memory that compiling one kernel takes.")
    add("--output", type=Path, default=reports, help="for the table")

    add = command("scaling", "Measure how compile time and memory grow with a kernel's size.")
    add("--shapes", type=names_from(list(SHAPES)), default=",".join(SHAPES), help="any of these")
    add("--size", type=positive, default=40, help="statements in the smaller kernel")
    add("--output", type=Path, default=reports, help="for the table")

    add = command("triton", "Compile every kernel with real Triton, for NVIDIA and AMD.")
    for flag, summary in [
        ("--python", "a Python that has Triton; may be repeated"),
        ("--sampled-python", f"the same, for one program in {SAMPLE_ONE_IN}"),
    ]:
        add(flag, type=Path, action="append", default=[], help=summary)

    add = command(
        "launchers", "Run programs through launchers in Python; needs PyTorch and Triton."
    )
    add(
        "--target",
        default="cuda:90",
        help="of --emit triton-py, or 'driver' for weft.triton_driver",
    )
    add = command("ascend", "Compile the portable form of every kernel with triton-ascend.")
    add("--adapter", type=Path, required=True, help="its program triton-adapter-opt")

    command("opencl", "Check that Clang takes the OpenCL C of every kernel.")
    add = command("sass", "Check SASS encodings with NVIDIA's disassembler.")
    add("--nvdisasm", type=Path, required=True, help="from CUDA 12, since 13 lacks sm_70")
    command(
        "sass-latencies", "Measure this GPU's latencies, and check the SASS tables against them."
    )

    summary = (
        "Sweep the block sizes of benchmarks/triton_kernels/. Run it in a Python that has Triton."
    )
    add = commands.add_parser("block-sizes", help=summary, description=summary).add_argument
    add("filters", nargs="*", metavar="TEXT", help="keep kernels whose name contains any")
    add("--cores", default="spacemit-x60", help="RISC-V cores to model, or 'host' to time this one")
    add("--work", type=Path, default=root / "build/harness", help="for the emulator's files")
    add("--output", type=Path, default=reports, help="for every figure, as JSON")
    add("-j", "--jobs", type=positive, default=1, help="emulators at once")
    return parser


def main(argv: Sequence[str], root: Path = ROOT) -> int:
    options = make_parser(root).parse_args(argv)
    try:
        if options.command == "block-sizes":
            from .block_sizes.sweep import sweep_block_sizes

            cores = options.cores.split(",")
            return sweep_block_sizes(
                options.filters, cores, options.work, options.output, options.jobs
            )
        workspace = Workspace(root, options.prefix, options.work, options.jobs, options.timeout)
        programs = sample(find_programs(workspace.root, options.filters), options.sample)
        if options.command == "conformance":
            return check_conformance(workspace, programs, options.config)
        if options.command == "triton":
            return check_triton(workspace, programs, options.python, options.sampled_python)
        if options.command == "launchers":
            return check_launchers(workspace, programs, options.target)
        if options.command == "ascend":
            return check_ascend(workspace, programs, options.adapter)
        if options.command == "sass":
            return check_sass(workspace, programs, options.nvdisasm)
        if options.command == "sass-latencies":
            return check_latencies(workspace)
        if options.command == "opencl":
            return check_opencl(workspace, programs)
        if options.command == "scaling":
            return measure_scaling(workspace, options.shapes, options.size, options.output)
        if options.command == "cache-miss":
            return measure_cache_misses(workspace, programs, options.output)
        return run_benchmarks(
            workspace,
            programs,
            options.size,
            options.config,
            options.peers,
            options.output,
            options.peer_python,
        )
    except StepError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
