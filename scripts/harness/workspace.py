"""Builds programs, keeping each executable until its sources or its compiler change, and runs
them in a controlled environment."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .process import Finished, StepError, run
from .programs import FOLDERS, Program, find_programs

BUILD_TIMEOUT_SECONDS = 300
# Variables that would change what a configuration means, or lead Weft to a CUDA toolkit.
HIDDEN_VARIABLES = [
    "WEFT_BACKEND",
    "WEFT_CHECK",
    "WEFT_EMIT",
    "WEFT_OPENCL_SVM",
    "WEFT_OPT",
    "WEFT_SASS_SCHEDULE",
    "WEFT_TARGET",
    "WEFT_TUNE",
    "NVCC_APPEND_FLAGS",
    "NVCC_PREPEND_FLAGS",
    "CPATH",
    "CUDA_HOME",
    "CUDA_PATH",
    "LIBRARY_PATH",
]
# For the programs in a folder named `libraries`.
LIBRARY_FLAGS = ["-lcublas", "-lcublasLt", "-lcurand"]


@dataclass(frozen=True)
class Compiler:
    # Names the folder that holds its executables.
    label: str
    program: Path
    flags: Sequence[str]
    # A digest of the compiler's own files.
    identity: str
    environment: Mapping[str, str]


def digest(files: Iterable[Path]) -> str:
    state = hashlib.sha256()
    for path in sorted(files):
        if path.is_file():
            state.update(bytes(path) + hashlib.sha256(path.read_bytes()).digest())
    return state.hexdigest()


def has_gpu() -> bool:
    return Path("/dev/nvidiactl").exists()


def environment_without_toolkit() -> dict[str, str]:
    environment = {k: v for k, v in os.environ.items() if k not in HIDDEN_VARIABLES}
    # A folder such as /usr/bin, which holds Python as well as nvcc, has to stay.
    environment["PATH"] = os.pathsep.join(
        folder
        for folder in os.get_exec_path()
        if not Path(folder, "nvcc").exists() or Path(folder, "python3").exists()
    )
    return environment


class Workspace:
    """A checkout (`root`), the Weft under test (`prefix`) and a folder for output (`work`)."""

    def __init__(self, root: Path, prefix: Path, work: Path, jobs: int, timeout_seconds: float):
        self.root = root.resolve()
        self.prefix = prefix.resolve()
        self.weft = self.prefix / "bin" / "weft"
        self.work = work.resolve()
        self.jobs = jobs
        self.timeout_seconds = timeout_seconds
        self.environment = environment_without_toolkit()
        self.environment["WEFT_CACHE_DIR"] = str(self.work / "kernel-cache")
        self.environment["POCL_CACHE_DIR"] = str(self.work / "pocl-cache")
        # Any file beside the programs may be a header of theirs.
        shared = {path for folder in FOLDERS for path in (self.root / folder).rglob("*")}
        self._headers = digest(shared - {program.source for program in find_programs(self.root)})

    def weftcc(self, label: str = "weftcc", flags: Sequence[str] = ()) -> Compiler:
        program = self.prefix / "bin" / "weftcc"
        if not program.exists():
            raise StepError(f"{program} does not exist; run 'make build' or pass --prefix")
        files = [program, self.weft, *(self.prefix / "include").rglob("*")]
        return Compiler(label, program, ["-O3", *flags], digest(files), self.environment)

    def nvcc(self, label: str = "nvcc", flags: Sequence[str] = ()) -> Compiler | None:
        return find_compiler(label, "nvcc", ["-O3", "-arch=native", "--extended-lambda", *flags])

    def build(self, compiler: Compiler, program: Program) -> Path:
        """Returns the executable. No two threads may build one program with one compiler."""
        executable = self.work / compiler.label / program.name
        stamp = executable.with_suffix(".key")
        key = "\n".join(
            [digest([program.source]), self._headers, compiler.identity, *compiler.flags]
        )
        if executable.exists() and stamp.exists() and stamp.read_text() == key:
            return executable
        stamp.unlink(missing_ok=True)
        executable.parent.mkdir(parents=True, exist_ok=True)
        libraries = LIBRARY_FLAGS if program.source.parent.name == "libraries" else []
        run(
            [compiler.program, program.source, "-o", executable, *compiler.flags, *libraries],
            compiler.environment,
            BUILD_TIMEOUT_SECONDS,
        )
        stamp.write_text(key)
        return executable

    def run(self, command: Sequence[str | Path], variables: Mapping[str, str]) -> Finished:
        return run(command, {**self.environment, **variables}, self.timeout_seconds)


def find_compiler(label: str, name: str, flags: Sequence[str]) -> Compiler | None:
    """Looks on the user's PATH for a peer's compiler."""
    found = shutil.which(name)
    if found is None:
        return None
    return Compiler(label, Path(found), flags, digest([Path(found)]), dict(os.environ))
