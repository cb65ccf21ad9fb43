"""Calls the `weft` program, and the part of the runtime in runtime/Api/TritonKernels.cpp."""

import ctypes
import functools
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from .._errors import LaunchError
from .._installation import PREFIX, run_compiler

_FAILURES = {
    2: "there is not enough memory for the kernel's workspace",
    700: "the kernel touched memory that is not mapped, or failed an assertion",
}


def _check(code: int, *_: object) -> int:
    if code:
        raise LaunchError(_FAILURES.get(code, f"Weft's runtime failed with error {code}"))
    return code


@functools.cache
def _function(name: str) -> Callable[..., int]:
    function = getattr(ctypes.CDLL(str(PREFIX / "lib" / "libweftrt.so")), f"weft_{name}")
    function.errcheck = _check
    return function  # type: ignore[no-any-return]


def count_threads() -> int:
    threads = ctypes.c_uint()
    _function("countTritonThreads")(ctypes.byref(threads))
    return threads.value


def cached(key: str, build: Callable[[], bytes]) -> bytes:
    """The kernel cache adds the compiler's build and this processor to the key."""
    start, size = ctypes.c_void_p(), ctypes.c_size_t()
    _function("findTritonEntry")(key.encode(), ctypes.byref(start), ctypes.byref(size))
    if start:
        return ctypes.string_at(start, size.value)
    entry = build()
    _function("storeTritonEntry")(key.encode(), entry, ctypes.c_size_t(len(entry)))
    return entry


def run_weft(command: str, input_name: str, text: str, flags: Sequence[str]) -> bytes:
    """Runs a command on a file with that name and text, and returns its output."""
    with tempfile.TemporaryDirectory(prefix="weft-") as folder:
        source, output = Path(folder, input_name), Path(folder, "output")
        source.write_text(text, encoding="utf-8")
        run_compiler(["weft", command, source, "-o", output, *flags])
        return output.read_bytes()


class LoadedKernel:
    """The code in the cache's entry `key`, ready to run on the thread pool."""

    def __init__(self, key: str, code: bytes):
        self._handle = ctypes.c_void_p()
        size = ctypes.c_size_t(len(code))
        _function("loadTritonKernel")(key.encode(), code, size, ctypes.byref(self._handle))

    def run(self, words: Sequence[int], grid: Sequence[int]) -> None:
        _function("runTritonKernel")(
            self._handle, (ctypes.c_uint64 * len(words))(*words), (ctypes.c_uint32 * 3)(*grid)
        )
