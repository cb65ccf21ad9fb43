"""Runs child processes under a time limit, singly or in parallel. Assumes Linux."""

import contextlib
import os
import resource
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class StepError(Exception):
    """A build or a run went wrong. The first line says how; the child's output follows."""

    def __init__(self, message: str, stdout: str = ""):
        super().__init__(message + stdout)
        self.stdout = stdout


@dataclass(frozen=True)
class Finished:
    stdout: str
    stderr: str
    seconds: float
    processor_seconds: float
    peak_memory_mib: float


def run(
    command: Sequence[str | Path], environment: Mapping[str, str], timeout_seconds: float
) -> Finished:
    """Runs `command` with no shell, and raises `StepError` unless it exits with 0 in time."""
    name = Path(command[0]).name
    # Files, unlike pipes, cannot be held open by a grandchild that outlives the command.
    with (
        tempfile.TemporaryFile("w+", errors="replace") as stdout_file,
        tempfile.TemporaryFile("w+", errors="replace") as stderr_file,
    ):
        start = time.monotonic()
        try:
            child = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout_file,
                stderr=stderr_file,
                start_new_session=True,
            )
        except OSError as error:
            raise StepError(f"cannot start {command[0]}: {error.strerror}") from error
        usage = _wait(child, timeout_seconds)
        seconds = time.monotonic() - start
        stdout_file.seek(0)
        stderr_file.seek(0)
        finished = Finished(
            stdout_file.read(),
            stderr_file.read(),
            seconds,
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss / 1024,
        )

    if child.returncode == 0:
        return finished
    if seconds >= timeout_seconds:
        how = f"timed out after {timeout_seconds:g} s"
    elif child.returncode < 0:
        how = f"died: {signal.strsignal(-child.returncode)}"
    else:
        how = f"exited with {child.returncode}"
    raise StepError(f"{name} {how}\n{finished.stderr}", finished.stdout)


def _wait(child: subprocess.Popen[bytes], timeout_seconds: float) -> resource.struct_rusage:
    """Waits for `child`, ends its process group, and returns what it used."""

    def kill_group() -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)

    timer = threading.Timer(timeout_seconds, kill_group)
    timer.start()
    try:
        _, status, usage = os.wait4(child.pid, 0)
    finally:
        timer.cancel()
        kill_group()
    child.returncode = os.waitstatus_to_exitcode(status)
    return usage


def in_parallel(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[Result]:
    """Yields the results in the order of `items`."""
    with ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(function, items)
