"""Copies of an extension's sources in which PyTorch's CUDA device is its CPU.

An extension checks `x.is_cuda()`, allocates on `kCUDA` and registers under the dispatch key `CUDA`.
With no GPU, each has to mean the CPU. Macros would change PyTorch's own headers too, so the
extension's files are copied with those names replaced, much as PyTorch does for AMD's GPUs.
Lines keep their numbers, and messages name the original files.
"""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from weft._files import publish

_KEPT = rb"""
    //[^\n]* | /\*.*?\*/                                 # comments
  | \bR"(?P<tag>\w*)\(.*?\)(?P=tag)" | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
  | \bcase\s+[\w:]+                                      # the switch may have a case for the CPU
"""

# A pattern, the last word of its kind in a match, and what takes that word's place.
_REPLACED = [
    (rb"\btype\s*\(\s*\)\s*\.\s*is_cuda\b", b"is_cuda", b"options().device().is_cpu"),
    (rb"(?:\.|->)\s*(?:is_)?cuda(?=\s*\(\s*\))", b"cuda", b"cpu"),
    (rb"\bcheckAllSameGPU\b", b"SameGPU", b"Defined"),
    (rb"\bkCUDA\b", b"CUDA", b"CPU"),
    (rb"\b(?:DeviceType|DispatchKey|Backend)\s*::\s*(?:Autograd|Autocast)?CUDA\b", b"CUDA", b"CPU"),
    (rb"TORCH_LIBRARY_IMPL\s*\([^,]*,\s*(?:Autograd|Autocast)?CUDA\b", b"CUDA", b"CPU"),
    (rb'\b[dD]evice\s*\(\s*"cuda(?::0)?"', b"cuda", b"cpu"),
]

_TOKEN = re.compile(
    _KEPT + b"".join(b"|(?P<rule%d>%s)" % (n, rule[0]) for n, rule in enumerate(_REPLACED)),
    re.VERBOSE | re.DOTALL,
)
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]+)"|<([^>\n]+)>)', re.MULTILINE)


def retarget(text: bytes) -> bytes:
    def replace(token: re.Match[bytes]) -> bytes:
        for number, (_, old, new) in enumerate(_REPLACED):
            if token[f"rule{number}"]:
                return new.join(token[0].rsplit(old, 1))
        return token[0]

    return _TOKEN.sub(replace, text)


class CpuSources:
    """A tree under `root` with the same paths as the original files."""

    def __init__(self, root: Path, include_folders: Sequence[Path]) -> None:
        self._root = root
        self._folders = include_folders
        self._copied: set[Path] = set()

    def place_of(self, path: Path) -> Path:
        return self._root / path.relative_to(path.anchor)

    def copy(self, path: Path) -> Path:
        """Copies a file, and those of the extension's headers that it may include."""
        path = Path(os.path.normpath(path))
        if path not in self._copied:
            self._copied.add(path)
            text = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
            line = f"#line 1 {json.dumps(str(path), ensure_ascii=False)}\n"
            publish(self.place_of(path), os.fsencode(line) + retarget(text))
            for quoted, angled in _INCLUDE.findall(text):
                self._copy_header(quoted or angled, [path.parent] if quoted else [])
        return self.place_of(path)

    def _copy_header(self, name: bytes, first_folders: list[Path]) -> None:
        for folder in [*first_folders, *self._folders]:
            header = folder / os.fsdecode(name)
            if header.is_file():
                # The name may lead out of this folder again, through `..`.
                self.place_of(folder).mkdir(parents=True, exist_ok=True)
                self.copy(header)
                return
