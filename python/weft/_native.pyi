"""The native module: python/native/Bindings.cpp."""

from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

_Extent: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

class Launcher:
    """A kernel and its launch's shape. Call it with the kernel's arguments."""

    def __call__(self, *arguments: object, **named: object) -> None: ...

class Kernel:
    def __init__(self, module: object, description: dict[str, Any], sanitized: bool, /) -> None: ...
    @property
    def name(self) -> str:
        """With its scopes and template arguments."""

    @property
    def signature(self) -> str:
        """The name and the parameters, as in the source."""

    def __getitem__(
        self,
        key: tuple[_Extent, _Extent]
        | tuple[_Extent, _Extent, SupportsIndex]
        | tuple[_Extent, _Extent, SupportsIndex, object],
        /,
    ) -> Launcher: ...
    def _configure(
        self,
        grid: _Extent,
        block: _Extent,
        shared_bytes: SupportsIndex,
        stream: object,
        device: int | None,
        cooperative: bool,
    ) -> Launcher: ...

def start(python: bytes, /) -> None:
    """Names the Python that runs Triton, unless WEFT_PYTHON does."""

def cache_folder() -> bytes: ...
def add_module(image: bytes, /) -> object: ...
def view_variable(module: object, description: dict[str, Any], device: int, /) -> Any: ...
def skip_launches(skips: bool, /) -> bool:
    """Turns this thread's launches off or on, and returns the earlier setting."""

def use_cpu() -> None:
    """Makes the CUDA API, as extensions call it, work on CPU tensors."""

def use_gpus() -> None:
    """Makes it work on PyTorch's current GPU."""
