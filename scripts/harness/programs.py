"""Finds the self-checking programs, and reads what they print."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .process import Finished, StepError

FOLDERS = ["conformance", "test/programs", "benchmarks"]
PEERS_FOLDER = "benchmarks/peers"
UNSUPPORTED_LIST = "test/unsupported.txt"
SAMPLE_ONE_IN = 8


@dataclass(frozen=True)
class Program:
    # The path within the checkout, less its suffix: `conformance/basic/guard_masks_partial_block`.
    name: str
    source: Path

    @property
    def is_benchmark(self) -> bool:
        return self.name.startswith("benchmarks/")


def find_programs(root: Path, filters: Sequence[str] = ()) -> list[Program]:
    """Lists the programs whose names contain one of `filters`, or all when there is none."""
    programs = [
        Program(source.relative_to(root).with_suffix("").as_posix(), source)
        for folder in FOLDERS
        for source in sorted((root / folder).rglob("*.cu"))
        if not source.is_relative_to(root / PEERS_FOLDER)
        and "Inputs" not in source.relative_to(root).parts
    ]
    for text in filters:
        if not any(text in program.name for program in programs):
            raise StepError(f"no program's name contains '{text}'")
    return [p for p in programs if not filters or any(text in p.name for text in filters)]


def is_sampled(program: Program) -> bool:
    """Depends only on the name, so adding a program does not move the others in or out."""
    return zlib.crc32(program.name.encode()) % SAMPLE_ONE_IN == 0


def sample(programs: Sequence[Program], texts: Sequence[str]) -> list[Program]:
    """Thins out the programs whose names contain one of `texts`, and keeps the others."""
    return [p for p in programs if is_sampled(p) or not any(text in p.name for text in texts)]


def read_unsupported(root: Path) -> dict[str, str]:
    """Maps each program that Weft cannot run yet to the reason."""
    names = {program.name for program in find_programs(root)}
    reasons = {}
    for number, line in enumerate((root / UNSUPPORTED_LIST).read_text().splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        name, _, reason = line.partition(":")
        if name not in names or not reason.strip():
            raise StepError(f"{UNSUPPORTED_LIST}:{number}: expected 'PROGRAM: REASON'")
        reasons[name] = reason.strip()
    return reasons


def is_refusal(message: str) -> bool:
    """Whether an error says that a kernel is beyond `--emit triton-py` or `--target portable`."""
    reasons = ["needs Weft's runtime", "in Triton's Python", "by the portable target"]
    return any(reason in message for reason in reasons)


def expect_ok(finished: Finished) -> None:
    if finished.stdout.splitlines()[-1:] != ["ok"]:
        raise StepError(f"did not print 'ok'\n{finished.stderr}{finished.stdout}")


def read_measurement(finished: Finished) -> dict[str, float]:
    """Returns the numbers in a benchmark's last line: `ms`, and perhaps a rate."""
    try:
        fields = json.loads(finished.stdout.splitlines()[-1])
        rates = {key: float(value) for key, value in fields.items() if key.endswith("_per_s")}
        return {"ms": float(fields["ms"]), **rates}
    except (AttributeError, LookupError, ValueError) as error:
        raise StepError(f"printed no measurement\n{finished.stderr}{finished.stdout}") from error
