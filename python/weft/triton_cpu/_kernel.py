"""A Triton function as a kernel for the CPU: picks its sizes, compiles it and launches it."""

import functools
import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._errors import LaunchError
from . import _native
from ._arguments import Grid, to_integer, to_word
from ._front_end import Function, Launch
from ._search import Search, Sizes


@dataclass(frozen=True)
class CompiledKernel:
    """The code for one launch, which include/weft/Format/CpuKernel.h says how to call."""

    # The constants that Weft picked.
    sizes: Mapping[str, Any]
    grid: tuple[int, int, int]
    # Triton's name for the type of each argument that the code takes, and the argument's word.
    types: Sequence[str]
    words: Sequence[int]
    ttir: str
    # A shared object.
    code: bytes


class Kernel:
    """Made by `jit`. Launch it as Triton would, with `kernel[grid](arguments)`."""

    def __init__(
        self, kernel: Any, target: str, flags: Sequence[str], threads: int | None, explain: bool
    ):
        self._function = Function(kernel)
        self._target = target
        self._flags = ["--target", target, *flags]
        self._threads = threads
        self._explain = explain
        self._choices: dict[str, Any] = {}
        self._loaded: dict[str, _native.LoadedKernel] = {}

    def __getitem__(self, grid: Grid) -> Callable[..., None]:
        return functools.partial(self._launch, grid)

    def compile(self, grid: Grid, /, *args: Any, **kwargs: Any) -> CompiledKernel:
        """Does all that a launch would but run it, so the target may be any processor."""
        given = self._function.name_arguments(args, kwargs)
        sizes, _ = self._pick(grid, given)
        launch = self._function.bind(grid, self._function.complete(given, sizes))
        return CompiledKernel(
            sizes={name: value for name, value in sizes.items() if name not in given},
            grid=launch.grid,
            types=[kind for kind, _ in launch.arguments],
            words=[to_word(*argument) for argument in launch.arguments],
            ttir=self._function.make_ir(launch).optimised,
            code=self._build(launch)[1],
        )

    def _launch(self, grid: Grid, /, *args: Any, **kwargs: Any) -> None:
        if self._target != "cpu":
            raise LaunchError(
                f"only the target 'cpu' runs here; use compile() for '{self._target}'"
            )
        given = self._function.name_arguments(args, kwargs)
        sizes, hook = self._pick(grid, given)
        arguments = self._function.complete(given, sizes)
        if hook:
            hook(arguments)
        launch = self._function.bind(grid, arguments)
        if launch.key not in self._loaded:
            self._loaded[launch.key] = _native.LoadedKernel(*self._build(launch))
        self._loaded[launch.key].run([to_word(*a) for a in launch.arguments], launch.grid)

    def _cached(self, parts: Sequence[Any], build: Callable[[], bytes]) -> tuple[str, bytes]:
        key = hashlib.sha256(repr((self._flags, parts)).encode()).hexdigest()
        return key, build() if self._explain else _native.cached(key, build)

    def _build(self, launch: Launch) -> tuple[str, bytes]:
        ttir = self._function.make_ir(launch).optimised
        flags = ["--emit", "so", *self._flags, *(["--explain"] if self._explain else [])]
        return self._cached([ttir], lambda: _native.run_weft("compile", "kernel.ttir", ttir, flags))

    def _pick(self, grid: Grid, given: Mapping[str, Any]) -> tuple[Sizes, Any]:
        """Returns the sizes, and the `pre_hook` of the configuration that they are from."""
        function = self._function

        def bind(sizes: Sizes) -> Launch:
            return function.bind(grid, function.complete(given, sizes))

        if function.is_tuned:
            configs = function.list_configs(given)
            listed = [config.kwargs for config in configs]
            number = self._recall(
                bind, listed[0], listed, lambda search: search.pick_listed(listed, self._explain)
            )
            return listed[number], configs[number].pre_hook
        names = function.find_open_sizes(given)
        if not names:
            return {}, None
        # The grid of the least sizes tells how much there is to cover.
        least = dict.fromkeys(names, 2)
        return self._recall(bind, least, names, lambda s: s.pick_open(names, self._explain)), None

    def _recall(
        self,
        bind: Callable[[Sizes], Launch],
        sample: Sizes,
        choices: object,
        pick: Callable[[Search], Any],
    ) -> Any:
        """Searches once for each set of integer arguments and the grid that `sample` has."""
        launch = bind(sample)
        key = repr((launch.key, launch.grid, [to_integer(*a) for a in launch.arguments], choices))
        if key not in self._choices:
            threads = self._threads or (_native.count_threads() if self._target == "cpu" else 1)
            search = Search(self._function, bind, [*self._flags, "--threads", str(threads)])
            _, text = self._cached(
                [self._function.identity(), key, threads], lambda: json.dumps(pick(search)).encode()
            )
            self._choices[key] = json.loads(text)
        return self._choices[key]


def jit(
    kernel: Any,
    *,
    target: str = "cpu",
    flags: Sequence[str] = (),
    threads: int | None = None,
    explain: bool = False,
) -> Kernel:
    """Makes a `@triton.jit` function a kernel for the CPU.

    Weft picks each `tl.constexpr` size that a launch leaves out, or else one of the configurations
    of a `@triton.autotune`. `target` and `flags` describe the processor as they do for
    `weft compile`. `threads` is the number to pick sizes for: by default those that launches use,
    or one for another target. `explain` prints each choice and its reasons.
    """
    return Kernel(kernel, target, flags, threads, explain)
