"""Runs a cubin on the first GPU, through NVIDIA's driver alone."""

import ctypes
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p

from .process import StepError

CAPABILITY_MAJOR, CAPABILITY_MINOR = 75, 76


class Gpu:
    def __init__(self, buffer_bytes: int) -> None:
        try:
            self._driver = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            raise StepError(f"this needs NVIDIA's driver: {error}") from error
        self._call("cuInit", 0)
        context = c_void_p()
        self._call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self._call("cuCtxSetCurrent", context)
        self._buffer = c_uint64()
        self._call("cuMemAlloc_v2", byref(self._buffer), c_size_t(buffer_bytes))
        self.sm = 10 * self._attribute(CAPABILITY_MAJOR) + self._attribute(CAPABILITY_MINOR)

    def run(self, cubin: bytes, name: str, blocks: int, threads: int, result_bytes: int) -> bytes:
        """Gives the kernel a buffer of zeros as its one argument, and returns the start of that."""
        module, function = c_void_p(), c_void_p()
        self._call("cuModuleLoadData", byref(module), cubin)
        self._call("cuModuleGetFunction", byref(function), module, name.encode())
        self._call("cuMemsetD8_v2", self._buffer, 0, c_size_t(result_bytes))
        arguments = (c_void_p * 1)(ctypes.addressof(self._buffer))
        self._call(
            "cuLaunchKernel", function, blocks, 1, 1, threads, 1, 1, 0, None, arguments, None
        )
        result = ctypes.create_string_buffer(result_bytes)
        self._call("cuMemcpyDtoH_v2", result, self._buffer, c_size_t(result_bytes))
        self._call("cuModuleUnload", module)
        return result.raw

    def _attribute(self, number: int) -> int:
        value = c_int()
        self._call("cuDeviceGetAttribute", byref(value), number, 0)
        return value.value

    def _call(self, name: str, *arguments: object) -> None:
        if status := getattr(self._driver, name)(*arguments):
            raise StepError(f"{name} failed with error {status}")
