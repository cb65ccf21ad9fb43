"""`load` and `load_inline`, with the arguments of those in `torch.utils.cpp_extension`."""

import fcntl
import importlib.util
import json
import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from weft import _native
from weft._errors import CompileError, Error
from weft._files import publish
from weft._module import StrPath
from weft.torch._build import Build

_imported: dict[Path, ModuleType] = {}
# The library that has defined each namespace of operators.
_namespaces: dict[str, Path] = {}


def _uses_gpu() -> bool:
    wants_cpu = os.environ.get("WEFT_BACKEND") == "cpu" or os.environ.get("WEFT_CHECK") == "1"
    return not wants_cpu and torch.cuda.is_available()


def _build_folder(name: str, given: StrPath | None) -> Path:
    if not (name.isidentifier() and name.isascii()):
        raise ValueError(f"'name' needs a C identifier, but got {name!r}")
    if given is not None:
        folder = Path(given, f"weft_{name}")
    else:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        root = os.environ.get("TORCH_EXTENSIONS_DIR") or cache / "torch_extensions"
        device = "gpu" if _uses_gpu() else "cpu"
        folder = Path(root, f"weft_{sys.implementation.cache_tag}_{device}", name)
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()


def _words(flags: Sequence[str] | None) -> list[str]:
    """PyTorch joins flags into a line for the shell, so one may hold several, or quotes."""
    return [word for flag in flags or () for word in shlex.split(flag)]


def _take_include_folders(flags: list[str]) -> list[str]:
    folders, rest, words = [], [], iter(flags)
    for word in words:
        if word.startswith("-I"):
            folders.append(word[2:] or next(words, "."))
        else:
            rest.append(word)
    flags[:] = rest
    return folders


def _defined_namespaces(name: str, sources: list[Path]) -> set[str]:
    definition = re.compile(r"^\s*(?:STABLE_)?TORCH_LIBRARY\s*\(\s*(\w+)", re.MULTILINE)
    texts = [
        source.read_text("latin-1").replace("TORCH_EXTENSION_NAME", name) for source in sources
    ]
    return {namespace for text in texts for namespace in definition.findall(text)}


def _import(name: str, library: Path) -> ModuleType:
    if library not in _imported:
        # pybind11 would hand back an earlier build that had the same full name.
        is_rebuilt = any(module.__name__ == name for module in _imported.values())
        full_name = f"_weft_{len(_imported)}.{name}" if is_rebuilt else name
        spec = importlib.util.spec_from_file_location(full_name, library)
        assert spec and spec.loader
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        _imported[library] = module
    return _imported[library]


def load(
    name: str,
    sources: StrPath | Sequence[StrPath],
    extra_cflags: Sequence[str] | None = None,
    extra_cuda_cflags: Sequence[str] | None = None,
    *,
    extra_ldflags: Sequence[str] | None = None,
    extra_include_paths: Sequence[StrPath] | None = None,
    build_directory: StrPath | None = None,
    verbose: bool = False,
    with_cuda: bool | None = None,
    is_python_module: bool = True,
    keep_intermediates: bool = True,
) -> Any:
    """Builds a PyTorch extension from `.cpp` and `.cu` files, and loads it.

    It runs on GPU tensors or, if PyTorch has no GPU or `WEFT_BACKEND` is `cpu`, on CPU tensors.
    Returns the module or, without `is_python_module`, the path of the library that has been loaded.
    `with_cuda` and `keep_intermediates` have no effect.
    """
    on_gpu = _uses_gpu()
    (_native.use_gpus if on_gpu else _native.use_cpu)()
    files = [sources] if isinstance(sources, str | os.PathLike) else sources
    cflags, cuda_cflags = _words(extra_cflags), _words(extra_cuda_cflags)
    if "--sanitize" in cuda_cflags:
        raise ValueError("'extra_cuda_cflags' has --sanitize, which cannot see PyTorch's memory")
    named = [*(extra_include_paths or ()), *_take_include_folders(cflags)]
    folders = [Path(folder).resolve() for folder in named + _take_include_folders(cuda_cflags)]
    torch_folder = Path(torch.__file__).resolve().parent
    build = Build(
        name=name,
        folder=_build_folder(name, build_directory),
        sources=[Path(file).resolve(strict=True) for file in files],
        include_folders=[folder for folder in folders if not folder.is_relative_to(torch_folder)],
        cflags=cflags,
        cuda_cflags=cuda_cflags,
        ldflags=_words(extra_ldflags),
        on_gpu=on_gpu,
        verbose=verbose,
    )
    # Of the ranks of one job, one builds and the others wait. The lock ends with its process.
    with (build.folder / "weft.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        library = build.run()
        # PyTorch would abort the process on loading a second definition.
        namespaces = _defined_namespaces(name, build.sources)
        if taken := [each for each in namespaces if _namespaces.get(each, library) != library]:
            raise Error(f"another build has defined torch.ops.{taken[0]}; restart Python")
        try:
            loaded = _import(name, library) if is_python_module else str(library)
            if not is_python_module:
                torch.ops.load_library(loaded)  # type: ignore[no-untyped-call, unused-ignore]
        except (ImportError, OSError) as error:
            raise CompileError(f"cannot load '{name}': {error.__cause__ or error}") from error
    _namespaces.update(dict.fromkeys(namespaces, library))
    return loaded


def _bindings(functions: str | Sequence[str] | Mapping[str, str], wraps_errors: bool) -> list[str]:
    names = [functions] if isinstance(functions, str) else functions
    lines = ["PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {"]
    for name in dict.fromkeys(names):
        function = f"torch::wrap_pybind_function({name})" if wraps_errors else name
        text = names[name] if isinstance(names, Mapping) else name
        lines.append(f'  m.def("{name}", {function}, {json.dumps(text, ensure_ascii=False)});')
    return [*lines, "}"]


def load_inline(
    name: str,
    cpp_sources: str | Sequence[str],
    cuda_sources: str | Sequence[str] | None = None,
    *,
    functions: str | Sequence[str] | Mapping[str, str] | None = None,
    build_directory: StrPath | None = None,
    with_pytorch_error_handling: bool = True,
    no_implicit_headers: bool = False,
    use_pch: bool = False,
    **options: Any,
) -> Any:
    """Like `load`, for strings. It adds PyTorch's headers, and bindings for `functions`.

    `options` are those of `load`. `use_pch` has no effect.
    """
    folder = _build_folder(name, build_directory)

    def write(file: str, headers: list[str], parts: str | Sequence[str], end: list[str]) -> Path:
        lines = [] if no_implicit_headers else [f"#include <{header}>" for header in headers]
        lines += [parts] if isinstance(parts, str) else parts
        publish(folder / file, "\n".join([*lines, *end, ""]).encode())
        return folder / file

    bindings = [] if functions is None else _bindings(functions, with_pytorch_error_handling)
    files = [write("main.cpp", ["torch/extension.h"], cpp_sources, bindings)]
    if cuda_sources:
        files.append(write("cuda.cu", ["torch/types.h", "cuda.h"], cuda_sources, []))
    return load(name, files, build_directory=build_directory, **options)
