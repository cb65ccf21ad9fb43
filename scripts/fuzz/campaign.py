"""Compares configurations with the oracle over a range of seeds, and examines one failure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from scripts.harness.process import in_parallel
from scripts.harness.tally import excerpt

from .choices import Choices
from .families import choose_family, write_kernel
from .runner import CHECKED_ORACLE, ORACLE, Outcome, Program, Runner, program_text
from .shrink import shrink

SHOWN_ELEMENTS = 6


@dataclass(frozen=True)
class Finding:
    seed: int
    configuration: str
    # Empty if the configuration agrees with the oracle.
    problem: str


def family_of(seed: int) -> str:
    return choose_family(Choices(seed + (1 << 62)))


def kernel_of(seed: int) -> str:
    return write_kernel(family_of(seed), Choices(seed))


def run_campaign(
    runner: Runner,
    batches: Sequence[Sequence[int]],
    configurations: Sequence[str],
    jobs: int,
) -> int:
    """Returns the exit status."""

    def check(seeds: Sequence[int]) -> list[Finding]:
        findings = []
        if not runner.is_late():
            for finding in _compare(runner, seeds, configurations):
                findings.append(finding)
                if finding.problem:
                    case = f"{finding.seed} ({family_of(finding.seed)}) [{finding.configuration}]"
                    source = runner.work / f"failed-{finding.seed}.cu"
                    source.write_text(program_text({finding.seed: kernel_of(finding.seed)}))
                    print(f"FAILED {case}: {excerpt(finding.problem)}", flush=True)
        return findings

    counts: Counter[tuple[str, bool]] = Counter()
    for findings in in_parallel(check, batches, jobs):
        counts.update((each.configuration, bool(each.problem)) for each in findings)
    for name in configurations:
        print(f"{name}: {counts[name, False]} kernels passed, {counts[name, True]} failed")
    return 0 if counts and not any(failed for _, failed in counts) else 1


def _compare(
    runner: Runner, seeds: Sequence[int], configurations: Sequence[str]
) -> Iterator[Finding]:
    with runner.program({seed: kernel_of(seed) for seed in seeds}) as program:
        expected = dict(program.run(ORACLE, seeds))
        yield from (Finding(s, ORACLE, each.error) for s, each in expected.items() if each.error)
        valid = [seed for seed in seeds if seed in expected and not expected[seed].error]
        for configuration in configurations:
            for seed, outcome in program.run(configuration, valid):
                problem = outcome.error
                if not problem and outcome != expected[seed]:
                    problem = f"wrong results\n{describe(program, seed, configuration)}"
                yield Finding(seed, configuration, problem)


def describe(program: Program, number: int, configuration: str) -> str:
    """Says how the configuration's results differ from the oracle's. Empty if they do not."""
    outcomes = [
        outcome
        for name in (configuration, ORACLE)
        for _, outcome in program.run(name, [number], shows_values=True)
    ]
    lines = [outcome.error for outcome in outcomes if outcome.error]
    if lines or len(outcomes) < 2:
        return "\n".join(lines)
    for position, words in enumerate(zip(outcomes[0].buffers, outcomes[1].buffers, strict=True)):
        (*actual, digest), (*expected, expected_digest) = (word.split(",") for word in words)
        if digest != expected_digest:
            pairs = enumerate(zip(actual, expected, strict=True))
            wrong = [
                f"[{index}] is {got}, not {want}" for index, (got, want) in pairs if got != want
            ]
            overrun = ["its guards are overwritten"] * digest.endswith("!")
            shown = "; ".join(overrun + wrong[:SHOWN_ELEMENTS])
            lines.append(f"buffer {position}, {len(wrong)} of {len(actual)} wrong: {shown}")
    return "\n".join(lines)


def shrink_seed(runner: Runner, seed: int, configuration: str, max_tries: int) -> int:
    """Prints a small program that fails in the same way, by a crash or by its results."""

    def run_all(kernels: Sequence[str]) -> list[Outcome | None]:
        """Nothing for a kernel that passes."""
        numbers = range(len(kernels))
        with runner.program(dict(enumerate(kernels))) as program:
            expected = dict(program.run(ORACLE, numbers))
            outcomes = program.run(configuration, numbers)
            return [None if each == expected[number] else each for number, each in outcomes]

    choices, write = Choices(seed), partial(write_kernel, family_of(seed))
    [first] = run_all([write(choices)])
    if first is None:
        print(f"kernel {seed} passes on {configuration}")
        return 1

    def find_failing(kernels: Sequence[str]) -> list[bool]:
        return [
            each is not None and bool(each.error) == bool(first.error) for each in run_all(kernels)
        ]

    kernel = shrink(choices.record, write, find_failing, max_tries)
    with runner.program({seed: kernel}) as program:
        notes = [
            f"On {configuration}:",
            *excerpt(describe(program, seed, configuration)).splitlines(),
        ]
        if describe(program, seed, CHECKED_ORACLE):
            notes.append("The kernel's results are not defined, which is a bug in the generator.")
    print("".join(f"// {note.strip()}\n" for note in notes) + program_text({seed: kernel}))
    return 0
