"""What each library calls its memory, streams and devices. None of them is imported here."""

import re
import sys
from collections.abc import Callable
from operator import methodcaller
from typing import Any, NamedTuple


class Access(NamedTuple):
    """How the native module reaches one type of array. With nothing set, it is a buffer."""

    exchange_api: object = None
    # Returns a DLPack capsule.
    export: Callable[[Any], object] | None = None
    # From a GPU's ordinal. Without it, a launch has to wait for its kernel.
    current_stream: Callable[[int], object] | None = None
    is_immutable: bool = False
    is_cupy: bool = False


def _export(array: Any) -> object:
    try:
        return array.__dlpack__(max_version=(1, 0))
    except TypeError:  # The library is older than DLPack 1.0.
        return array.__dlpack__()


def access(array_type: type) -> Access:
    """Asked once for each type. Where the library's own stream is used, -1 skips all waiting."""
    libraries = {base.__module__.partition(".")[0] for base in array_type.__mro__}
    exchange_api = getattr(array_type, "__dlpack_c_exchange_api__", None)
    if "numpy" in libraries or not hasattr(array_type, "__dlpack__"):
        # A buffer also describes structured arrays.
        return Access()
    if "torch" in libraries:
        torch = sys.modules["torch"]
        return Access(
            exchange_api,
            lambda tensor: torch.utils.dlpack.to_dlpack(tensor.detach()),
            torch.cuda.current_stream,
        )
    if "cupy" in libraries:
        stream_of = sys.modules["cupy"].cuda.get_current_stream
        export = methodcaller("__dlpack__", stream=-1)
        return Access(exchange_api, export, stream_of, is_cupy=True)
    return Access(exchange_api, _export, is_immutable=bool(libraries & {"jax", "jaxlib"}))


def stream_handle(stream: Any) -> int | None:
    """The driver's handle, or None if `stream` is not one. A bare number could be anything."""
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    return getattr(stream, "cuda_stream", getattr(stream, "ptr", None))


def device_ordinal(device: Any) -> int:
    """A GPU's number, or -1 for the CPU, from "cpu", "cuda:1" or any array's `device`."""
    name = f"cuda:{device.id}" if type(device).__module__.startswith("cupy") else str(device)
    if re.fullmatch(r"cpu(:0)?", name):
        return -1
    if not (match := re.fullmatch(r"cuda(?::(\d{1,4}))?", name)):
        raise ValueError(f"'device' needs 'cpu', 'cuda' or 'cuda:N', but got {device!r}")
    if match[1]:
        return int(match[1])
    torch = sys.modules.get("torch")
    return int(torch.cuda.current_device()) if torch and torch.cuda.is_initialized() else 0
