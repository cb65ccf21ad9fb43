"""Runs the front end on a source, and keeps the result beside the runtime's kernels.

An entry is a checksum, a line of JSON that describes the module and the files that went into it,
and the module image.
"""

import contextlib
import hashlib
import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weft import _native
from weft._files import are_unchanged, fingerprints, key_of, publish
from weft._installation import run_compiler


def _cache_file(name: str) -> Path:
    return Path(os.fsdecode(_native.cache_folder()), name)


def _checksum(contents: bytes) -> bytes:
    return hashlib.sha256(contents).hexdigest().encode()


@dataclass(frozen=True)
class Source:
    # A file, or the text itself.
    origin: Path | str
    flags: tuple[str, ...]
    # Kernel templates with their arguments.
    instances: tuple[str, ...]
    sanitize: bool

    def run(self, options: Sequence[str | Path]) -> str:
        """Runs `weft compile` on it."""
        return run_compiler(["weft", "compile", self._file(), *self.flags, *options])

    def build(self) -> tuple[dict[str, Any], bytes]:
        """The description of the module, and its image."""
        text = self.origin.read_bytes() if isinstance(self.origin, Path) else None
        entry = _cache_file(key_of(self, text, Path.cwd()) + ".module")
        with contextlib.suppress(OSError):
            checksum, _, contents = entry.read_bytes().partition(b"\n")
            line, _, image = contents.partition(b"\n")
            if checksum == _checksum(contents) and are_unchanged(json.loads(line)["includes"]):
                return json.loads(line), image

        with tempfile.TemporaryDirectory() as folder:
            module, described = Path(folder, "module.weftmod"), Path(folder, "interface.json")
            checks = ["--python-sanitize"] if self.sanitize else []
            self.run(["--emit", "module", "-o", module, "--python-interface", described, *checks])
            interface, image = json.loads(described.read_bytes()), module.read_bytes()
        # An entry only saves time, so a full disk or a vanished header is no error.
        with contextlib.suppress(OSError):
            interface["includes"] = fingerprints(interface["includes"])
            contents = json.dumps(interface).encode() + b"\n" + image
            publish(entry, _checksum(contents) + b"\n" + contents)
        return interface, image

    def _file(self) -> Path:
        if isinstance(self.origin, str):
            text = self.origin
        elif not self.instances:
            return self.origin
        else:
            text = f'#include "{self.origin}"'
        # The compiler reports which kernel each of these variables points to.
        for number, name in enumerate(self.instances):
            text += f"\nauto *const __weft_instance_{number} = &{name};"
            text += f"\nvoid *__weft_use_{number}() {{ return (void *)__weft_instance_{number}; }}"
        file = _cache_file(key_of(text)[:16] + ".cu")
        publish(file, (text + "\n").encode(errors="surrogateescape"))
        return file
