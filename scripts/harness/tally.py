"""Prints the verdicts of a run as they arrive, and its closing line."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from .process import StepError
from .programs import UNSUPPORTED_LIST, Program, is_refusal

# The portable target and Triton's Python take only some kernels, but all of these.
NEVER_REFUSED = ("benchmarks/naive/", "benchmarks/ml/")
SHOWN_LINES = 12
SHOWN_COLUMNS = 300


@dataclass(frozen=True)
class Verdict:
    case: str
    status: Literal["passed", "failed", "skipped"]
    detail: str = ""


def judge(case: str, step: Callable[[], object]) -> Verdict:
    try:
        step()
    except StepError as error:
        return Verdict(case, "failed", str(error))
    return Verdict(case, "passed")


def expect_failure(verdict: Verdict, reason: str) -> Verdict:
    """Reverses the verdict on an unsupported program, so that the list of them stays true."""
    if verdict.status == "failed":
        return Verdict(verdict.case, "skipped", reason)
    return Verdict(verdict.case, "failed", f"passes, but {UNSUPPORTED_LIST} lists it")


def excuse_refusal(program: Program, verdict: Verdict) -> Verdict:
    reason = next((line for line in verdict.detail.splitlines() if is_refusal(line)), None)
    if reason is None or program.name.startswith(NEVER_REFUSED):
        return verdict
    return Verdict(verdict.case, "skipped", reason)


def excerpt(detail: str) -> str:
    lines = detail.splitlines()[:SHOWN_LINES]
    return "\n    ".join(line[:SHOWN_COLUMNS] for line in lines)


def report(verdicts: Iterable[Verdict]) -> int:
    """Returns the exit status: 0 when something passed and nothing failed."""
    counts: Counter[str] = Counter()
    for verdict in verdicts:
        counts[verdict.status] += 1
        if verdict.status != "passed":
            print(f"{verdict.status.upper()} {verdict.case}: {excerpt(verdict.detail)}", flush=True)
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 0 if counts["passed"] and not counts["failed"] else 1
