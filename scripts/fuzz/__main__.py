"""The command line."""

import argparse
import math
import sys
import time
from collections.abc import Sequence
from itertools import count, islice
from pathlib import Path

from scripts.harness.__main__ import ROOT, names_from, positive

from .campaign import family_of, kernel_of, run_campaign, shrink_seed
from .families import FAMILIES
from .runner import CONFIGURATIONS, Runner, program_text


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m scripts.fuzz")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=summary,
            formatter_class=argparse.ArgumentDefaultsHelpFormatter,
        )

    run = command("run", "Compare configurations with the oracle, on a range of seeds.")
    add = run.add_argument
    add("--first", type=int, default=0, help="the first seed")
    add("--count", type=positive, default=200, help="how many kernels")
    add("--seconds", type=float, default=math.inf, help="stop after this time")
    add(
        "--config",
        type=names_from(CONFIGURATIONS),
        default="cpu,cpu-plain,cpu-check",
        help="a list",
    )
    add("--family", type=names_from(list(FAMILIES)), default=",".join(FAMILIES), help="a list")
    add("--batch", type=positive, default=40, help="kernels in one program")
    add("-j", "--jobs", type=positive, default=1, help="programs at once")

    shrink = command("shrink", "Print a small program that fails as a seed does.")
    shrink.add_argument("seed", type=int)
    shrink.add_argument("--config", choices=CONFIGURATIONS, default="cpu", help="where it fails")
    shrink.add_argument("--tries", type=positive, default=200, help="the most kernels to try")

    for each in (run, shrink):
        add = each.add_argument
        add("--prefix", type=Path, default=ROOT / "build", help="a build tree or an installation")
        add("--work", type=Path, default=ROOT / "build/fuzz", help="for all that is written")
        add("--timeout", type=positive, default=120, help="seconds to compile and run one kernel")

    command("show", "Print the program for some seeds.").add_argument("seeds", type=int, nargs="+")
    return parser


def main(argv: Sequence[str]) -> int:
    options = make_parser().parse_args(argv)
    if options.command == "show":
        print(program_text({seed: kernel_of(seed) for seed in options.seeds}))
        return 0
    options.work.mkdir(parents=True, exist_ok=True)
    runner = Runner(options.prefix.resolve(), options.work.resolve(), options.timeout)
    if options.command == "shrink":
        return shrink_seed(runner, options.seed, options.config, options.tries)
    runner.deadline = time.monotonic() + options.seconds
    wanted = (seed for seed in count(options.first) if family_of(seed) in options.family)
    seeds = list(islice(wanted, options.count))
    batches = [
        seeds[start : start + options.batch] for start in range(0, len(seeds), options.batch)
    ]
    return run_campaign(runner, batches, options.config, options.jobs)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
