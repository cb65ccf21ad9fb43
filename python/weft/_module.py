"""Modules and their kernels: the package's interface."""

import dataclasses
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from weft import _native
from weft._arrays import device_ordinal
from weft._errors import UnknownNameError
from weft._native import Launcher
from weft._source import Source

__all__ = ["Kernel", "Launcher", "Module", "compile", "load"]

StrPath = str | os.PathLike[str]

_native.start(os.fsencode(sys.executable or "python3"))


class Kernel(_native.Kernel):
    """A `__global__` function. Launch it with `kernel[grid, block](arguments...)`.

    As between CUDA's `<<<` and `>>>`, the bytes of dynamic shared memory and a stream may follow.
    """

    def __init__(self, module: object, description: dict[str, Any], source: Source) -> None:
        super().__init__(module, description, source.sanitize)
        self._symbol: str = description["symbol"]
        self._source = source

    def configure(
        self,
        grid: int | Sequence[int],
        block: int | Sequence[int],
        shared_bytes: int = 0,
        stream: object = None,
        *,
        device: object = None,
        cooperative: bool = False,
    ) -> Launcher:
        """Like `kernel[...]`, with two more choices.

        `device` is where a launch without arrays runs; by default, on the CPU. A kernel that calls
        `grid.sync()` needs `cooperative`.
        """
        ordinal = None if device is None else device_ordinal(device)
        return self._configure(grid, block, shared_bytes, stream, ordinal, cooperative)

    def ir(
        self,
        stage: str = "ttir",
        *,
        block: int | Sequence[int] | None = None,
        target: str | None = None,
        options: Sequence[str] = (),
    ) -> str:
        """The text of one stage: any that `weft compile --emit` prints, with its `options`."""
        flags = [f"--kernel={self._symbol}", f"--emit={stage}", *_listed("options", options)]
        if block is not None:
            extents = block if isinstance(block, Sequence) else [block]
            flags.append("--block=" + ",".join(map(str, extents)))
        if target is not None:
            flags.append(f"--target={target}")
        return self._source.run(flags)

    def __call__(self, *arguments: object, **named: object) -> None:
        raise TypeError(f"{self.name}: a launch needs its shape: kernel[grid, block](...)")

    def __repr__(self) -> str:
        return f"<weft.Kernel {self.signature}>"


class Module:
    """The kernels and variables of one source, from `load` or `compile`.

    A kernel is `module.name`, or `module["scope::name<float, 4>"]`.
    """

    def __init__(self, source: Source) -> None:
        interface, image = source.build()
        self._source = source
        self._handle = _native.add_module(image)
        self._variables: list[dict[str, Any]] = interface["variables"]
        self._kernels = tuple(Kernel(self._handle, each, source) for each in interface["kernels"])
        self._found = {
            source.instances[number]: kernel
            for kernel, description in zip(self._kernels, interface["kernels"], strict=True)
            for number in description["instances"]
        }

    @property
    def kernels(self) -> tuple[Kernel, ...]:
        return self._kernels

    def variable(self, name: str, device: object) -> Any:
        """A `__device__` or `__constant__` variable's own memory, as a DLPack array.

        Each device has its own copy. `device` is "cpu", "cuda:0" or any array's `device`.
        """
        found = [each for each in self._variables if _is_named(each["name"], name)]
        if len(found) != 1:
            names = ", ".join(sorted(each["name"] for each in self._variables)) or "none"
            raise UnknownNameError(f"{name!r} does not name one variable; the module has {names}")
        return _native.view_variable(self._handle, found[0], device_ordinal(device))

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._found:
            self._found[name] = self._find(name)
        return self._found[name]

    def __getattr__(self, name: str) -> Kernel:
        # `copy` and `pickle` ask for special names before the module has any attributes.
        if name.startswith("__") and name.endswith("__"):
            raise AttributeError(name)
        try:
            kernel = self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None
        setattr(self, name, kernel)
        return kernel

    def __dir__(self) -> list[str]:
        names = [kernel.name for kernel in self._kernels if kernel.name.isidentifier()]
        return sorted({*super().__dir__(), *names})

    def __repr__(self) -> str:
        return f"<weft.Module with {', '.join(k.name for k in self._kernels) or 'no kernels'}>"

    def _find(self, name: str) -> Kernel:
        found = [k for k in self._kernels if _compact(name) in map(_compact, _spellings(k))]
        found = found or [k for k in self._kernels if _is_named(k.name, name)]
        if len(found) == 1:
            return found[0]
        if not found and name.endswith(">"):
            return self._instantiate(name)
        choices = "".join(f"\n  {kernel.signature}" for kernel in found or self._kernels)
        if found:
            raise UnknownNameError(f"{name!r} could be any of{choices}")
        raise UnknownNameError(
            f"no kernel is named {name!r}; a template needs its arguments, as in"
            f' module["{name}<float>"]. The module has{choices or " no other kernels"}'
        )

    def _instantiate(self, name: str) -> Kernel:
        if self._variables:
            raise UnknownNameError(
                f"{name!r} was not instantiated, and a second compile would not share the"
                f" module's variables; pass instantiate=[{name!r}]"
            )
        return Module(dataclasses.replace(self._source, instances=(name,)))._found[name]


def _compact(name: str) -> str:
    return re.sub(r"\s", "", name)


def _spellings(kernel: Kernel) -> tuple[str, ...]:
    """The names that mean this kernel and, overloads apart, no other."""
    return kernel.name, kernel.signature, kernel._symbol


def _is_named(full: str, wanted: str) -> bool:
    """Whether `wanted` is `full` less any of its scopes or its template arguments."""
    names = [f"::{_compact(name)}" for name in (full, full.partition("<")[0])]
    return any(name.endswith(f"::{_compact(wanted)}") for name in names)


def _listed(parameter: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | os.PathLike):
        raise TypeError(f"{parameter!r} needs a list, but got {values!r}")
    return list(values)


def _build(
    origin: Path | str,
    defines: Mapping[str, object] | None,
    include_dirs: Iterable[StrPath],
    instantiate: Iterable[str],
    options: Iterable[str],
    sanitize: bool,
) -> Module:
    flags = [f"-I{Path(folder).absolute()}" for folder in _listed("include_dirs", include_dirs)]
    for name, value in (defines or {}).items():
        text = int(value) if isinstance(value, bool) else value
        flags.append(f"-D{name}" if value is None else f"-D{name}={text}")
    flags += _listed("options", options)
    instances = tuple(_listed("instantiate", instantiate))
    return Module(Source(origin, tuple(flags), instances, bool(sanitize)))


def load(
    path: StrPath,
    *,
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[StrPath] = (),
    instantiate: Iterable[str] = (),
    options: Iterable[str] = (),
    sanitize: bool = False,
) -> Module:
    """Compiles the kernels of a CUDA file. Its host code is parsed, but never run.

    `defines` are macros; a value of None only defines the name. `instantiate` lists kernel
    templates with their arguments. `options` go to `weft compile`, such as `--use_fast_math`,
    `--std=c++20` and `--fp-order=strict`. With `sanitize`, kernels run slowly and only on the CPU,
    and a bad access or a race raises `LaunchError`. Raises `CompileError` with Clang's message.
    """
    return _build(Path(path).absolute(), defines, include_dirs, instantiate, options, sanitize)


def compile(
    source: str,
    *,
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[StrPath] = (),
    instantiate: Iterable[str] = (),
    options: Iterable[str] = (),
    sanitize: bool = False,
) -> Module:
    """Like `load`, for the text of a CUDA file."""
    if not isinstance(source, str):
        raise TypeError(f"'source' needs a string, but got {type(source).__name__}; see weft.load")
    return _build(source, defines, include_dirs, instantiate, options, sanitize)


for _public in (Kernel, Module, load, compile):
    _public.__module__ = "weft"
