"""Runs two programs of a compiled kernel on a zeroed buffer and the integers given."""

import ctypes
import mmap
import sys

from tracer import launch

buffer = mmap.mmap(-1, 1 << 16)
address = ctypes.addressof(ctypes.c_char.from_buffer(buffer))
launch(sys.argv[1], [address, *map(int, sys.argv[2:])], grid=(2, 1, 1))
