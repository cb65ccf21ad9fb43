"""Files that are rebuilt when their inputs change, by processes that may be racing."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from weft._installation import PROGRAM


def key_of(*parts: object) -> str:
    """A name for what this build of Weft makes from `parts`."""
    program = PROGRAM.stat()
    text = repr((PROGRAM, program.st_size, program.st_mtime_ns, parts))
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def fingerprints(paths: Iterable[str]) -> dict[str, str]:
    return {path: hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in paths}


def are_unchanged(earlier: Mapping[str, str]) -> bool:
    try:
        return fingerprints(earlier) == earlier
    except OSError:
        return False


def publish(path: Path, contents: bytes) -> None:
    """Writes a file so that no reader sees half of it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=path.parent)
    with os.fdopen(descriptor, "wb") as file:
        file.write(contents)
    Path(temporary).replace(path)
