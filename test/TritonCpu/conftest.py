"""These tests need a Python with Triton, NumPy and pytest: see `make check-triton-cpu`."""

import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python"))
_cache = tempfile.TemporaryDirectory(prefix="weft-cache-")
os.environ["WEFT_CACHE_DIR"] = _cache.name
os.environ["WEFT_NUM_THREADS"] = "2"
