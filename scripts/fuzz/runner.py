"""Builds many kernels into one program, and runs it in each configuration."""

import math
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from scripts.harness.conformance import WEFT_CONFIGURATIONS
from scripts.harness.process import StepError, run
from scripts.harness.workspace import environment_without_toolkit

from .kernel import NUMBER

HOST = Path(__file__).parent / "host"
BUILD_TIMEOUT_SECONDS = 1800
ORACLE = "oracle"
# The oracle under UBSan, with other bytes around its buffers and its threads in reverse. A kernel
# for which it differs from the oracle is the generator's mistake.
CHECKED_ORACLE = "oracle-check"
CONFIGURATIONS = [*WEFT_CONFIGURATIONS, "cpu-sanitize", "nvcc", CHECKED_ORACLE]
ORACLE_FLAGS = ["-std=c++20", "-ffp-contract=off", "-fno-strict-aliasing", f"-I{HOST / 'oracle'}"]
SANITIZER_FLAGS = ["-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all"]


@dataclass(frozen=True)
class Outcome:
    # One word for each buffer, or nothing if the kernel did not finish.
    buffers: tuple[str, ...] = ()
    error: str = ""


@dataclass(frozen=True)
class Toolchain:
    command: Sequence[str]
    environment: Mapping[str, str]
    # Built once, and linked into every program.
    sources: Sequence[Path]


def program_text(kernels: Mapping[int, str]) -> str:
    cases = (text.replace(NUMBER, str(number)) for number, text in kernels.items())
    return "\n".join(['#include "driver.h"\n', *cases])


class Runner:
    def __init__(self, prefix: Path, work: Path, timeout_seconds: int):
        self.work = work
        self.timeout_seconds = timeout_seconds
        # Kernels that have not finished by then get no outcome.
        self.deadline = math.inf
        self.environment = environment_without_toolkit()
        driver = [HOST / "driver.cpp"]
        fibres = [*driver, HOST / "oracle/fibres.cpp"]
        weftcc = [str(prefix / "bin/weftcc"), "-std=c++17"]
        host = ["c++", *ORACLE_FLAGS]
        self._toolchains = {
            ORACLE: Toolchain(host, self.environment, fibres),
            CHECKED_ORACLE: Toolchain([*host, *SANITIZER_FLAGS], self.environment, fibres),
            "weftcc": Toolchain(weftcc, self.environment, driver),
            "cpu-sanitize": Toolchain([*weftcc, "--sanitize"], self.environment, driver),
            "nvcc": Toolchain(["nvcc", "-std=c++17", "-arch=native"], dict(os.environ), driver),
        }
        self._objects: dict[str, list[Path]] = {}
        self._lock = threading.Lock()

    def is_late(self) -> bool:
        return time.monotonic() >= self.deadline

    @contextmanager
    def program(self, kernels: Mapping[int, str]) -> Iterator["Program"]:
        folder = Path(tempfile.mkdtemp(prefix="program-", dir=self.work))
        try:
            yield Program(self, folder, kernels)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def build(self, name: str, source: Path, executable: Path) -> None:
        toolchain = self._toolchains[name]

        def invoke(*arguments: str | Path) -> None:
            command = [*toolchain.command, "-w", f"-I{HOST}", *arguments]
            run(command, toolchain.environment, BUILD_TIMEOUT_SECONDS)

        with self._lock:
            if name not in self._objects:
                objects = [self.work / f"{name}-{each.stem}.o" for each in toolchain.sources]
                for support, built in zip(toolchain.sources, objects, strict=True):
                    # Processes may share a work folder.
                    if not built.exists() or built.stat().st_mtime < _newest_host_file():
                        partial = executable.with_suffix(".o")
                        invoke("-O2", "-c", support, "-o", partial)
                        partial.replace(built)
                self._objects[name] = objects
        language = ["-x", "c++"] if name in (ORACLE, CHECKED_ORACLE) else []
        invoke(*self._objects[name], *language, source, "-o", executable)


def _newest_host_file() -> float:
    return max(path.stat().st_mtime for path in HOST.rglob("*"))


class Program:
    def __init__(self, runner: Runner, folder: Path, kernels: Mapping[int, str]):
        self._runner = runner
        self._folder = folder
        self._kernels = kernels
        self._source = folder / "kernels.cu"
        self._source.write_text(program_text(kernels))

    def run(
        self, configuration: str, numbers: Sequence[int], shows_values: bool = False
    ) -> Iterator[tuple[int, Outcome]]:
        """Goes on past a kernel that fails to build, crashes or hangs."""
        if not numbers:
            return
        runner = self._runner
        toolchain = "weftcc" if configuration in WEFT_CONFIGURATIONS else configuration
        executable = self._folder / f"built-by-{toolchain}"
        try:
            if not executable.exists() and not runner.is_late():
                runner.build(toolchain, self._source, executable)
        except StepError as error:
            yield from self._run_halves(configuration, numbers, error)
            return
        environment = {
            **runner.environment,
            **WEFT_CONFIGURATIONS.get(configuration, {}),
            "WEFT_CACHE_DIR": str(self._folder / "cache"),
            "POCL_CACHE_DIR": str(self._folder / "pocl"),
            "TRITON_CACHE_DIR": str(self._folder / "triton"),
            "CUDA_CACHE_DISABLE": "1",
        }
        modes = [
            "values" if shows_values else "digest",
            "shaken" if configuration == CHECKED_ORACLE else "straight",
        ]
        pending = list(numbers)
        while pending and not runner.is_late():
            command = [str(executable), str(runner.timeout_seconds), *modes, *map(str, pending)]
            limit: float = runner.timeout_seconds * (len(pending) + 1)
            limit = min(limit, runner.deadline - time.monotonic())
            try:
                output, failure = run(command, environment, limit).stdout, ""
            except StepError as error:
                output, failure = error.stdout, str(error).removesuffix(error.stdout)
            for line in output.split("\n")[:-1]:
                if pending and line.startswith(f"{pending[0]} "):
                    yield pending.pop(0), Outcome(tuple(line.split()[1:]))
            if pending and not runner.is_late():
                yield pending.pop(0), Outcome(error=failure or "it printed no result")

    def _run_halves(
        self, configuration: str, numbers: Sequence[int], error: StepError
    ) -> Iterator[tuple[int, Outcome]]:
        if len(self._kernels) == 1:
            yield numbers[0], Outcome(error=str(error))
            return
        for half in numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]:
            with self._runner.program({number: self._kernels[number] for number in half}) as part:
                yield from part.run(configuration, half)
