"""Stands in for Triton, in the ways that the FAKE_TRITON_* variables ask for."""

import os
import signal
from collections import namedtuple
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

print("fake triton: imported", flush=True)
if os.environ.get("FAKE_TRITON_MODE") == "missing":
    raise ImportError("No module named 'triton'")

__version__ = os.environ.get("FAKE_TRITON_VERSION", "3.6.0")
knobs = SimpleNamespace(cache=SimpleNamespace(scope=nullcontext))
runtime = SimpleNamespace(cache=SimpleNamespace())
Metadata = namedtuple("Metadata", ["name", "num_warps", "shared"])


def compile(path, target, options):
    print(f"fake triton: {target}, fusion {options['enable_fp_fusion']}", flush=True)
    if os.environ.get("FAKE_TRITON_MODE") == "refuse":
        raise RuntimeError("no thanks")
    if os.environ.get("FAKE_TRITON_MODE") == "crash":
        os._exit(3)
    if (marker := os.environ.get("FAKE_TRITON_KILL_ONCE")) and not Path(marker).exists():
        Path(marker).mkdir()
        signal.raise_signal(signal.SIGKILL)
    return SimpleNamespace(kernel=b"\x7fELF", metadata=Metadata("entry", 3, 0))
