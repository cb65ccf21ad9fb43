"""Builds an extension's shared library, and rebuilds only what has changed.

`weftcc` compiles the CUDA files and the host's compiler the rest, with the flags that
`torch.utils.cpp_extension` would use. The headers in include/ come ahead of PyTorch's own.
"""

import contextlib
import json
import os
import re
import shlex
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch

from weft._files import are_unchanged, fingerprints, key_of, publish
from weft._installation import PREFIX, run_compiler
from weft.torch._cpu_sources import CpuSources

_HERE = Path(__file__).resolve().parent
_TORCH = Path(torch.__file__).resolve().parent

_CUDA_FLAGS = [
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
    "-Xcompiler=-fPIC",
]

# launches.cpp stands between the extension and these.
_LAUNCH_FUNCTIONS = ["cudaLaunchKernel", "cudaLaunchCooperativeKernel", "cudaLaunchKernelExC"]


def _standard() -> str:
    settings = (_TORCH / "share/cmake/Torch/TorchConfig.cmake").read_text()
    return "-std=c++" + max(re.findall(r"CXX_STANDARD (\d+)", settings), default="17")


def _dependencies(rule: Path) -> list[str]:
    """The files that a rule for make lists."""
    words = re.findall(r"(?:\\[^\n]|[^\s\\])+", os.fsdecode(rule.read_bytes()))
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words[1:]]


@dataclass
class Build:
    name: str
    folder: Path
    sources: list[Path]
    include_folders: list[Path]
    cflags: list[str]
    cuda_cflags: list[str]
    ldflags: list[str]
    on_gpu: bool
    verbose: bool

    def run(self) -> Path:
        """Returns the library, whose name changes with its contents."""
        # Where both register an operator for the CPU, the CUDA file's comes last and so wins.
        sources = sorted(self.sources, key=lambda source: source.suffix == ".cu")
        folders = self.include_folders
        if not self.on_gpu:
            copies = CpuSources(self.folder / "sources", folders)
            # A header whose name a macro supplies is not copied, and is found in its own place.
            originals = [*folders, *dict.fromkeys(source.parent for source in sources)]
            folders = [*map(copies.place_of, folders), *originals]
            sources = [copies.copy(source) for source in sources]
        flags = self._common_flags(folders)
        jobs = int(os.environ.get("MAX_JOBS") or len(os.sched_getaffinity(0)))
        with ThreadPoolExecutor(jobs) as pool:
            all_sources = [*sources, _HERE / "launches.cpp"]
            return self._link(list(pool.map(lambda file: self._compile(file, flags), all_sources)))

    @property
    def _host_compiler(self) -> list[str]:
        return shlex.split(os.environ.get("CXX") or "c++")

    def _common_flags(self, folders: list[Path]) -> list[str]:
        system_folders = [
            *([] if self.on_gpu else [_HERE / "include/cpu"]),
            _HERE / "include/common",
            _TORCH / "include",
            _TORCH / "include/torch/csrc/api/include",
            Path(sysconfig.get_path("include")),
        ]
        return [
            f"-DTORCH_EXTENSION_NAME={self.name}",
            "-DTORCH_API_INCLUDE_EXTENSION_H",
            f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
            # A PyTorch without CUDA lacks that file.
            "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE",
            _standard(),
            *(f"-I{folder}" for folder in folders),
            *(word for folder in system_folders for word in ("-isystem", str(folder))),
        ]

    def _compile(self, source: Path, flags: list[str]) -> str:
        if source.suffix == ".cu":
            command = ["weftcc", "-ccbin", self._host_compiler[-1], *flags, *_CUDA_FLAGS]
            command += self.cuda_cflags
        else:
            command = [*self._host_compiler, *flags, "-fPIC", "-isystem", str(PREFIX / "include")]
            command += ["-isystem", str(PREFIX / "include/cccl"), *self.cflags]
        stem = f"{source.stem}-{key_of(source, command, torch.__version__)[:16]}"
        output, rule, record = (self.folder / f"{stem}.{end}" for end in ("o", "d", "json"))
        with contextlib.suppress(OSError, ValueError):
            if output.exists() and are_unchanged(json.loads(record.read_bytes())):
                return str(output)

        record.unlink(missing_ok=True)
        before = fingerprints([str(source)])
        command += ["-MMD", "-MT", "object", "-MF", str(rule), "-c", str(source), "-o", str(output)]
        self._run(command)
        publish(record, json.dumps(fingerprints(_dependencies(rule)) | before).encode())
        return str(output)

    def _link(self, objects: list[str]) -> Path:
        libraries = ["c10", "torch", "torch_cpu", "torch_python", "weftrt", "weftblas"]
        libraries += ["c10_cuda", "torch_cuda"] if self.on_gpu else []
        command = [*self._host_compiler, "-shared", *objects, f"-L{PREFIX / 'toolkit/lib64'}"]
        for folder in (PREFIX / "lib", _TORCH / "lib"):
            command += [f"-L{folder}", "-Xlinker", f"--rpath={folder}"]
        command += [f"-Wl,--wrap=weft_{function}" for function in _LAUNCH_FUNCTIONS]
        command += [*(f"-l{library}" for library in libraries), *self.ldflags]

        inputs = fingerprints([*objects, *filter(os.path.isfile, self.ldflags)])
        library = self.folder / f"{self.name}-{key_of(command, inputs)[:16]}.so"
        if not library.exists():
            unfinished = library.with_suffix(".tmp")
            self._run([*command, "-o", str(unfinished)])
            unfinished.replace(library)
        self._remove_all_but({library.stem, *(Path(file).stem for file in objects)})
        return library

    def _remove_all_but(self, stems: set[str]) -> None:
        for file in self.folder.iterdir():
            if (
                re.fullmatch(r".+-[0-9a-f]{16}\.(o|d|json|so)", file.name)
                and file.stem not in stems
            ):
                file.unlink()

    def _run(self, command: list[str]) -> None:
        if self.verbose:
            print(shlex.join(command), file=sys.stderr)
        run_compiler(command, shows_warnings=self.verbose)
