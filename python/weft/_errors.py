"""The package's exceptions. A wrong argument raises one of Python's own instead."""

from typing import NoReturn


class Error(RuntimeError):
    """The base of Weft's exceptions."""

    __module__ = "weft"


class CompileError(Error):
    """Source does not compile, or a back end cannot run it. The text is the compiler's."""

    __module__ = "weft"


class LaunchError(Error):
    """A kernel could not start, failed an assertion or a check, or touched unmapped memory."""

    __module__ = "weft"


class UnknownNameError(KeyError):
    """A `KeyError` whose text is printed as it is, with its line breaks."""

    def __str__(self) -> str:
        return str(self.args[0])


_BY_CODE: dict[str, type[Exception]] = {
    "cudaErrorNoKernelImageForDevice": CompileError,
    "cudaErrorInvalidConfiguration": ValueError,
    "cudaErrorMemoryAllocation": MemoryError,
    "cudaErrorOperatingSystem": Error,
}


def raise_failure(code: str, subject: str, message: bytes) -> NoReturn:
    """Called by the native module with what the runtime would have printed."""
    text = message.decode(errors="replace").replace("weft: error: ", "").rstrip()
    raise _BY_CODE.get(code, LaunchError)(f"{subject}: {text}")
