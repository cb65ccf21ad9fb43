"""Where the compiler, its headers and its runtime are, and how the compiler is run."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from weft._errors import CompileError

_PACKAGE = Path(__file__).resolve().parent

# A wheel holds a whole installation. In a checkout, the build tree has the same shape.
PREFIX = _PACKAGE / "prefix" if (_PACKAGE / "prefix").is_dir() else _PACKAGE.parents[1] / "build"

# The `weft` program. It acts as `weftcc` when it is started under that name.
PROGRAM = PREFIX / "bin" / "weft"


def environment() -> dict[str, str]:
    """This process's environment, in which compilers also find NVIDIA's wheel of CCCL."""
    folders = [Path(entry, "nvidia/cuda_cccl/include") for entry in sys.path]
    paths = [str(folder) for folder in folders if folder.is_dir()][:1]
    paths += filter(None, [os.environ.get("CPLUS_INCLUDE_PATH")])
    return {**os.environ, "CPLUS_INCLUDE_PATH": os.pathsep.join(paths)}


def run_compiler(command: Sequence[str | Path], *, shows_warnings: bool = True) -> str:
    """Runs `weft`, `weftcc` or the host's compiler, and returns its output."""
    try:
        result = subprocess.run(
            command,
            executable=PROGRAM if command[0] in ("weft", "weftcc") else None,
            env=environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise CompileError(f"cannot run '{command[0]}': {error.strerror}") from error
    if result.returncode != 0:
        ending = f"'{command[0]}' ended with status {result.returncode}"
        raise CompileError(result.stderr.rstrip() or ending)
    if shows_warnings:
        print(result.stderr, end="", file=sys.stderr)
    return result.stdout
